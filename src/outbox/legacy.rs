// SHIM: the whole file.

use std::{sync::Weak, time::Instant};

use parking_lot::Mutex;

use super::{Hooks, Message, Sender, message::Payload};
use crate::{
    db::{Json, Sql},
    sql,
};
use crate::{error::Result, ids::ChannelId, workspace::Ctx};

/// The same for any condition on the outbox's columns. Both statements are guarded by `:changed`.
pub fn retract_where(condition: Sql) -> [Sql; 2] {
    // The deletion is queued for waiting messages too: one may be claimed between the two
    // statements.
    let delete = sql!(
        "INSERT INTO outbox (key, op, lane, conversation, target, payload, priority, state, created_at, due_at)
         SELECT 'delete:' || key, 'delete', lane, conversation, key, $2, 0, 'queued', :now, :now FROM outbox
         WHERE $1 AND op IN ('post', 'upload') AND state IN ('queued', 'sending', 'unsure', 'sent') AND :changed
         ORDER BY id DESC
         ON CONFLICT (key) DO NOTHING",
        condition,
        Json(Payload::Nothing)
    );
    // An update that is on its way is cancelled too, or Slack's refusal of it would park its text.
    let cancel = sql!(
        "UPDATE outbox SET state = 'cancelled', payload = NULL, attachment = NULL
         WHERE id IN (
                 SELECT id FROM outbox WHERE $1
                 UNION ALL SELECT id FROM outbox WHERE op = 'update' AND target IN (SELECT key FROM outbox WHERE $1))
             AND op IN ('post', 'upload', 'update') AND :changed
             AND (state IN ('queued', 'parked') OR (op = 'update' AND state IN ('sending', 'unsure')))",
        condition
    );
    [delete, cancel]
}

pub mod doubt {
    pub use crate::outbox::recovery::{
        park_files, reconcile_before_sending as look_before_sending,
    };
}

pub fn enqueue_legacy(messages: impl IntoIterator<Item = Message>) -> Option<Sql> {
    Some(super::enqueue(messages)).filter(|write| !write.is_empty())
}

pub async fn commit_legacy(
    ctx: &Ctx,
    change: Sql,
    consequences: impl IntoIterator<Item = Sql>,
) -> Result<bool> {
    let changed = ctx.db.atomically(change, consequences).await?;
    super::wake(ctx);
    Ok(changed)
}

pub async fn send_at_once(ctx: &Ctx, post: Message) -> Result<()> {
    super::send(ctx, [post]).await
}

#[derive(Default)]
struct Installed(Mutex<Hooks>, Mutex<Weak<Sender>>);

pub fn install(ctx: &Ctx, hooks: Hooks) {
    *ctx.part::<Installed>().0.lock() = hooks;
}

pub fn run(ctx: Ctx) -> impl Future<Output = ()> {
    let installed = ctx.part::<Installed>();
    let sender = Sender::new(&ctx, std::mem::take(&mut *installed.0.lock())).unwrap();
    *installed.1.lock() = std::sync::Arc::downgrade(&sender);
    sender.run()
}

pub fn last_turn(ctx: &Ctx) -> Option<Instant> {
    let sender = ctx.part::<Installed>().1.lock().upgrade();
    sender?.last_progress()
}

pub async fn observe(
    ctx: &Ctx,
    channel: &ChannelId,
    message: &crate::slack::Message,
) -> Result<()> {
    let sender = ctx.part::<Installed>().1.lock().upgrade();
    match sender {
        Some(sender) => sender.observe(channel, message).await,
        None => Ok(()),
    }
}
