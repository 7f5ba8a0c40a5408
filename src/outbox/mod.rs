//! Every message that must arrive exactly once goes through here.
//!
//! A message is a row, written with the change that makes it true and sent afterwards by whichever
//! pod claims it. `docs/guarantees.md` has the states and the reasoning.
//!
//! | Step | Where |
//! |---|---|
//! | A feature builds a [`Message`], and commits [`enqueue`] with its own change | `message` |
//! | Each pod's [`Sender`] claims the first message of each conversation, under a lease | `claim` |
//! | It calls Slack | `deliver`, `upload` |
//! | If an earlier call may have worked, it reads the conversation instead | `reconcile` |
//! | It records what happened, provided that the claim is still its own | `outcome` |

mod claim;
mod deliver;
mod entities;
mod hooks;
mod message;
mod outcome;
mod pace;
mod reconcile;
pub mod review;
mod sender;
mod state;
mod store;
mod upload;

pub use hooks::{Hooks, Parked, ParkedHook, Sent, SentHook};
pub use message::{Key, Message, Priority, Recipient, Subject};
pub use pace::{Budget, paced, read_paced};
pub use sender::Sender;
pub use state::{MessageId, Op, State};
pub use store::{
    enqueue::{enqueue, enqueue_all},
    parkings,
    queries::*,
    recovery,
    retention::*,
    retraction::*,
    revival::follow_channel,
};

use crate::{db::Commit, error::Result, workspace::Ctx};

/// Makes this pod's sender read the outbox now rather than at its next tick.
pub fn wake(ctx: &Ctx) {
    ctx.signals.outbox.notify_one();
}

/// Queues messages that go with no other change.
pub async fn send(ctx: &Ctx, messages: impl IntoIterator<Item = Message>) -> Result<()> {
    let gap = pace::gap_between_posts(ctx);
    let added = store::heads::enqueue_and_find_ready(&ctx.db, enqueue(messages), gap).await?;
    match added[..] {
        // The sender need not read the outbox to find it, which saves a round trip. Without a
        // sender, as in a command, some pod's next round takes it.
        [(id, true)] => _ = ctx.signals.ready_posts.send(id.0),
        _ => wake(ctx),
    }
    Ok(())
}

/// [`Db::commit`](crate::db::Db::commit), for a commit that may queue messages. It also wakes the
/// sender.
pub async fn commit(ctx: &Ctx, doing: &'static str, commit: Commit) -> Result<bool> {
    let changed = ctx.db.commit(doing, commit).await?;
    wake(ctx);
    Ok(changed)
}
