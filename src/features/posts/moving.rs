//! Following a channel's change of id, in batches. A job does it, so that it goes on after an
//! interruption.

use super::{after_withdrawal, read_in_soon};
use crate::{
    db::Sql,
    error::Result,
    features::archive,
    ids::ChannelId,
    outbox,
    scheduler::{self, Done, Run, edit::defer},
    sql,
    workspace::Ctx,
};

pub(super) const JOB: &str = "move-channel";

/// Moves the channel's own row, and leaves the rest to the job.
pub(super) async fn begin(ctx: &Ctx, old: &ChannelId, new: &ChannelId) -> Result<()> {
    if old == new {
        return Ok(());
    }
    let statements = [
        sql!(
            "DELETE FROM tech_channels WHERE channel = $2 AND EXISTS (SELECT 1 FROM tech_channels WHERE channel = $1)",
            old,
            new
        ),
        sql!(
            "UPDATE tech_channels SET channel = $2 WHERE channel = $1",
            old,
            new
        ),
        defer(&format!("{JOB}:{old}").into(), JOB, &(old, new), ctx.now())?,
    ];
    let tx = ctx.db.begin().await?;
    for statement in statements {
        tx.run(statement).await?;
    }
    tx.commit().await?;
    scheduler::wake(ctx);
    Ok(())
}

pub(super) async fn job(ctx: Ctx, run: Run) -> Result<Done> {
    let (old, new): (ChannelId, ChannelId) = run.payload()?;
    loop {
        let mut moved = 0;
        for statement in batch(&old, &new) {
            moved += ctx.db.run(statement).await?;
        }
        if moved == 0 {
            break;
        }
    }
    // An edit or deletion that arrived meanwhile went to a twin, so the channel is read again.
    let unread = sql!(
        "UPDATE tech_channels SET read_at = NULL WHERE channel = $1 AND :changed",
        new
    );
    run.finish(&ctx, [unread, read_in_soon(&ctx)?, after_withdrawal(&ctx)?])
        .await
}

fn batch(old: &ChannelId, new: &ChannelId) -> [Sql; 5] {
    // The posts keep their ids. What has already arrived under the new channel id would be there
    // twice.
    let twins = sql!(
        "channel = $2 AND ts IN (SELECT ts FROM posts WHERE channel = $1)",
        old,
        new
    );
    // Newest first, since the next digest wants those.
    let posts = sql!(
        "UPDATE posts SET channel = $2 WHERE channel = $1 AND id IN (
             SELECT id FROM posts moved WHERE channel = $1
                 AND NOT EXISTS (SELECT 1 FROM posts twin WHERE twin.channel = $2 AND twin.ts = moved.ts)
             ORDER BY ts DESC LIMIT 5000)",
        old,
        new
    );
    let shared = Sql::batch_of("notes", sql!("share_channel = $1", old));
    [
        outbox::review::follow_channel(old, new),
        sql!("DELETE FROM posts WHERE $1", Sql::batch_of("posts", twins)),
        posts,
        sql!("UPDATE notes SET share_channel = $1 WHERE $2", new, shared),
        archive::move_channel(old, new),
    ]
}
