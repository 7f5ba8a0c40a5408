//! `til-cleanup`: moves to the trash the drafts whose authors were warned in time and did nothing.

use chrono::TimeDelta;

use super::{NoteId, store, thread};
use crate::{
    clock::Time,
    db::{Sql, erasure},
    error::Result,
    home,
    ids::{ChannelId, Ts, UserId},
    outbox, record,
    scheduler::{Done, Run},
    slack::{Message, SlackError, Stretch, time_of},
    sql,
    workspace::Ctx,
};

pub const NAME: &str = "til-cleanup";
/// How long before a deletion its reminder must have been delivered.
pub const NOTICE: TimeDelta = TimeDelta::hours(3);

record! {
    struct Warned {
        id: NoteId,
        author: UserId,
        dm: ChannelId,
        thread_ts: Ts,
        reminded_at: Time,
    }
}

fn warned() -> Sql {
    sql!(
        "state = 'draft' AND delete_at <= :now AND $1 AND EXISTS (
             SELECT 1 FROM outbox WHERE key = notes.reminder AND outbox.state = 'sent' AND sent_at <= :now - $2)",
        sql!(store::REMINDERS_ON),
        NOTICE
    )
}

pub async fn job(ctx: Ctx, run: Run) -> Result<Done> {
    let drafts = sql!(
        "SELECT id, author, dm, thread_ts, reminded_at FROM notes WHERE $1 AND $2",
        sql!(store::UNFINISHED),
        warned()
    );
    for draft in ctx.db.all::<Warned>(drafts).await? {
        judge(&ctx, &run, &draft).await?;
    }
    run.finish(&ctx, []).await
}

async fn judge(ctx: &Ctx, run: &Run, draft: &Warned) -> Result<()> {
    let messages =
        match outbox::read_paced(ctx, &Stretch::of_thread(&draft.dm, &draft.thread_ts)).await {
            Ok(messages) if messages.iter().any(|message| message.unreadable) => {
                return run.commit(ctx, [spare(draft)]).await;
            }
            Ok(messages) => thread::by_author(messages, &draft.author),
            Err(error) if error.cause::<SlackError>().is_some() => {
                tracing::warn!(%error, "spared a draft whose thread cannot be read");
                return run.commit(ctx, [spare(draft)]).await;
            }
            Err(error) => return Err(error),
        };
    let tx = run.begin(ctx).await?;
    // Before any row is locked, since an erasure that is beginning makes this wait.
    if !tx
        .value::<bool>(sql!(
            "SELECT $1",
            erasure::none_since(&draft.author, draft.reminded_at)
        ))
        .await?
    {
        return Ok(());
    }
    // Brings our copy up to date with whatever events were missed. A deletion found here counts as
    // new.
    let present = Sql::list(
        messages
            .iter()
            .map(|message| &message.ts)
            .chain([&Ts::from("")]),
    );
    tx.run(sql!(
        "UPDATE draft_parts SET gone_at = :now, excerpt = '', body = '' WHERE note = $1 AND gone_at IS NULL AND ts NOT IN $2",
        draft.id,
        present
    ))
    .await?;
    for message in &messages {
        tx.run(thread::store_part(
            draft.id,
            &draft.author,
            &draft.dm,
            message,
        ))
        .await?;
    }
    let is_newer =
        |message: &Message| time_of(message.version()).is_none_or(|time| time >= draft.reminded_at);
    let trashed = !messages.iter().any(is_newer) && tx.run(trash(draft)).await? > 0;
    tx.run(spare(draft)).await?;
    tx.commit().await?;
    if trashed {
        home::refresh(ctx, &draft.author);
    }
    Ok(())
}

/// Checks again what may have changed while the thread was being read.
fn trash(draft: &Warned) -> Sql {
    sql!(
        "UPDATE notes SET state = 'trashed', dropped_at = :now, revision = revision + 1
         WHERE id = $1 AND reminded_at = $2 AND $3
             AND NOT EXISTS (SELECT 1 FROM draft_parts WHERE note = $1 AND (gone_at >= $2 OR version >= $4))",
        draft.id,
        draft.reminded_at,
        warned(),
        crate::slack::ts_at(draft.reminded_at)
    )
}

/// It takes a new reminder to delete the draft.
fn spare(draft: &Warned) -> Sql {
    sql!(
        "UPDATE notes SET delete_at = NULL WHERE id = $1 AND reminded_at = $2 AND :changed",
        draft.id,
        draft.reminded_at
    )
}

/// A restored database has forgotten who pressed Keep. The next cleanup is skipped too, since a
/// reminder that Slack already has would be taken to name drafts that it does not.
pub fn spare_after_restore() -> [Sql; 2] {
    [
        sql!(
            "UPDATE notes SET delete_at = NULL WHERE $1 AND delete_at IS NOT NULL",
            sql!(store::UNFINISHED)
        ),
        sql!(
            "UPDATE schedules SET skip_at = next_at, revision = revision + 1 WHERE name = $1",
            NAME
        ),
    ]
}
