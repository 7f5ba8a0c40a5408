//! Dropping the copies of messages that are older than the setting `post-retention` allows.

use serde::{Deserialize, Serialize};

use crate::{
    content::{
        bookmarks,
        posts::{ContentWithdrawn, ExpirePosts, store::tombstones},
    },
    error::Result,
    scheduler::{Done, Job, Run},
    workspace::{Ctx, Settings, settings::Retention},
};

#[derive(Serialize, Deserialize)]
pub(super) struct ExpirePostsHourly;

impl Job for ExpirePostsHourly {
    const NAME: &'static str = "expire-posts";
}

pub(super) async fn expire_hourly(ctx: Ctx, run: Run, _: ExpirePostsHourly) -> Result<Done> {
    expire_now(ctx, run, ExpirePosts).await
}

pub(super) async fn expire_now(ctx: Ctx, run: Run, _: ExpirePosts) -> Result<Done> {
    let retention = Settings::load(&ctx.db).await?.post_retention;
    if retention == Retention::Forever {
        return run.finish(&ctx, []).await;
    }
    let cutoff = retention.cutoff(ctx.now());
    let posts = tombstones::expire(cutoff);
    ctx.db.execute_until_done("expire posts", posts).await?;
    let copies = bookmarks::store::expire_copies(cutoff);
    ctx.db
        .execute_until_done("expire bookmarked messages", copies)
        .await?;
    run.finish(&ctx, [ContentWithdrawn::soon(&ctx)]).await
}
