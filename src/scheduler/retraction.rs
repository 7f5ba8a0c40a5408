//! Taking back what a run has posted to a channel. What it has sent to people, such as a reminder,
//! is theirs and stays.

use super::{RunId, ScheduleName, store::runs};
use crate::{
    db::{Commit, Conn},
    error::Result,
    outbox, refusal,
    workspace::{Ctx, audit::Actor},
};

/// Of the schedule's `latest` occurrences, those with a post that can be taken back, newest first.
pub async fn retractable(db: &Conn, name: &ScheduleName, latest: i64) -> Result<Vec<RunId>> {
    runs::with_channel_post(db, name, latest.unsigned_abs()).await
}

/// Cancels the occurrence's post if it still waits, and deletes it from Slack if it has arrived.
pub async fn retract(ctx: &Ctx, actor: &Actor, name: &ScheduleName, run: RunId) -> Result<()> {
    let commit = Commit::new(runs::lock_with_channel_post(name, run))
        .if_changed_all(outbox::retract_channel_posts(run))
        .if_changed(actor.did("schedule retract", format!("{name} run {run}")));
    if !outbox::commit(ctx, "retract a scheduled post", commit).await? {
        return Err(refusal!("schedule-nothing-to-retract"));
    }
    Ok(())
}
