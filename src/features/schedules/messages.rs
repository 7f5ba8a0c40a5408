//! Taking back what a schedule posted, and sending a parked message after all.

use super::edits::field;
use crate::{
    db::{Conn, Sql},
    error::Result,
    ids::ChannelId,
    outbox::{self, MessageId, review},
    refusal,
    scheduler::{RunId, ScheduleName},
    sql,
    workspace::{Ctx, audit::Actor, channels},
};

/// What a run has sent to people, such as a reminder, is theirs and stays.
fn to_a_channel() -> Sql {
    sql!("substr(conversation, 1, 1) IN ('C', 'G')")
}

/// Of the schedule's `latest` occurrences, those with a post that can be taken back, newest first.
pub async fn retractable(db: &Conn, name: &ScheduleName, latest: i64) -> Result<Vec<RunId>> {
    db.values(sql!(
        "SELECT id FROM (
             SELECT id, scheduled_for FROM runs WHERE schedule = (SELECT id FROM schedules WHERE name = $1)
             ORDER BY scheduled_for DESC LIMIT $2
         ) AS latest WHERE $3 ORDER BY scheduled_for DESC",
        name,
        latest,
        has_post(sql!("latest.id"))
    ))
    .await
}

fn has_post(run: Sql) -> Sql {
    sql!(
        "EXISTS (SELECT 1 FROM outbox WHERE run = $1 AND $2 AND state NOT IN ('expired', 'cancelled', 'retracted'))",
        run,
        to_a_channel()
    )
}

/// Cancels the occurrence's post if it still waits, and deletes it from Slack if it has arrived.
pub async fn retract(ctx: &Ctx, actor: &Actor, name: &ScheduleName, run: RunId) -> Result<()> {
    let found = sql!(
        "UPDATE runs SET status = status WHERE id = $1 AND schedule = (SELECT id FROM schedules WHERE name = $2) AND $3",
        run,
        name,
        has_post(sql!("runs.id"))
    );
    let retraction = outbox::retract_where(sql!("run = $1 AND $2", run, to_a_channel()));
    let audit = actor.did("schedule retract", format!("{name} run {run}"));
    let retracted =
        outbox::commit_legacy(ctx, found, retraction.into_iter().chain([audit])).await?;
    if retracted {
        Ok(())
    } else {
        Err(refusal!("schedule-nothing-to-retract"))
    }
}

/// The other channel is checked and joined first, which takes a token. It must be ours alone, since
/// the message may be a digest or a shared note.
pub async fn retry(
    ctx: &Ctx,
    actor: &Actor,
    id: MessageId,
    elsewhere: Option<&ChannelId>,
) -> Result<()> {
    if let Some(channel) = elsewhere {
        channels::require_internal(ctx, channel)
            .await
            .map_err(|error| error.in_field(field::CHANNEL))?;
    }
    review::retry(ctx, actor, id, elsewhere).await
}
