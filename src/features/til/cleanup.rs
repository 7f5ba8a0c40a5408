//! `til-cleanup`: moves to the trash the drafts whose authors were warned in time and did nothing.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::{
    store::{self, reminders::Warned},
    thread,
};
use crate::{
    db::{Tx, Write},
    error::Result,
    home, outbox,
    scheduler::{self, Done, Job, Run},
    slack::{HistoryRange, Message, SlackError, time_of},
    workspace::Ctx,
};

/// How long before a deletion its reminder must have been delivered.
pub const NOTICE: TimeDelta = TimeDelta::hours(3);

#[derive(Serialize, Deserialize)]
pub struct Cleanup;

impl Job for Cleanup {
    const NAME: &'static str = "til-cleanup";
}

pub async fn clean_up(ctx: Ctx, run: Run, _: Cleanup) -> Result<Done> {
    for draft in &store::reminders::warned(&ctx.db, NOTICE).await? {
        let Some(messages) = &read_thread(&ctx, draft).await? else {
            run.commit(&ctx, [store::reminders::spare(draft)]).await?;
            continue;
        };
        let decide = |tx| async move { trash_or_spare(&tx, draft, messages).await };
        if run.transaction(&ctx, "clean up a draft", decide).await? {
            home::refresh(&ctx, &draft.author);
        }
    }
    run.finish(&ctx, []).await
}

/// The author's messages as Slack has them now. `None` if Slack cannot show all of them, so that
/// nobody can tell whether the author has written since.
async fn read_thread(ctx: &Ctx, draft: &Warned) -> Result<Option<Vec<Message>>> {
    let thread = HistoryRange::of_thread(&draft.dm, &draft.thread_ts);
    match outbox::read_paced(ctx, &thread).await {
        Ok(messages) if messages.iter().any(|message| message.unreadable) => Ok(None),
        Ok(messages) => Ok(Some(thread::by_author(messages, &draft.author))),
        Err(error) if error.cause::<SlackError>().is_some() => {
            tracing::warn!(%error, "spared a draft whose thread cannot be read");
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

/// Trashes the draft unless it has changed since its reminder, and tells whether it did.
async fn trash_or_spare(tx: &Tx, draft: &Warned, messages: &[Message]) -> Result<bool> {
    // This comes before any note is locked, since it waits for an erasure that is beginning.
    if store::reminders::is_author_erased(tx, draft).await? {
        return Ok(false);
    }
    // Events may have been missed. A deletion that is found only now counts as a new change.
    store::parts::reconcile(tx, draft.id, &draft.author, &draft.dm, messages).await?;

    let is_new =
        |message: &Message| time_of(message.version()).is_none_or(|time| time >= draft.reminded_at);
    let trashed =
        !messages.iter().any(is_new) && store::reminders::trash(tx, draft, NOTICE).await?;
    // Even a trashed draft is spared, so that restoring it does not leave it due for deletion.
    tx.execute("spare a draft", store::reminders::spare(draft))
        .await?;
    Ok(trashed)
}

/// The writes that spare every draft after the database was restored, since it has forgotten who
/// pressed Keep.
///
/// The next cleanup is skipped too. A reminder that Slack already has is not sent again, so it
/// would be taken to name drafts that it does not.
pub fn spare_after_restore() -> [Write; 2] {
    [
        store::reminders::spare_all(),
        scheduler::skip_next::<Cleanup>(),
    ]
}
