//! Dropping the copies of messages that are older than the setting `post-retention` allows.

use super::{after_withdrawal, store};
use crate::{
    error::Result,
    features::archive,
    scheduler::{Done, Run},
    workspace::{Ctx, Settings, settings::Retention},
};

pub(super) async fn expire(ctx: Ctx, run: Run) -> Result<Done> {
    let retention = Settings::load(&ctx.db).await?.post_retention;
    if retention == Retention::Forever {
        return run.finish(&ctx, []).await;
    }
    let cutoff = retention.cutoff(ctx.now());
    for statement in store::expire(cutoff)
        .into_iter()
        .chain([archive::expire_copies(cutoff)])
    {
        while ctx.db.run(statement.clone()).await? > 0 {}
    }
    run.finish(&ctx, [after_withdrawal(&ctx)?]).await
}
