//! Every message that must arrive exactly once goes through here.
//!
//! A message is a row, written with the change that makes it true and sent afterwards by whichever
//! pod claims it. `docs/guarantees.md` has the states and the reasoning.

mod claim;
mod deliver;
pub mod doubt;
mod entities;
mod legacy;
mod look;
mod message;
mod outcome;
mod pace;
pub mod review;
mod sender;
mod store;
mod upload;

use std::{collections::HashMap, sync::OnceLock, time::Instant};

use futures::future::BoxFuture;
pub use legacy::retract_where; // SHIM
pub use look::observe;
pub use message::{Key, Message, Priority, Recipient, Subject, enqueue_all, enqueue_legacy};
pub use pace::{Budget, paced, read_paced};
use parking_lot::Mutex;
pub use sender::{run, send_at_once};
pub use store::{queries::*, retention::*, retraction::*};

use crate::{
    column,
    db::Sql,
    error::Result,
    slack::Posted,
    workspace::{Ctx, set_aside::Item},
};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
    derive_more::Display,
    derive_more::FromStr,
    sea_orm::DeriveValueType,
)]
pub struct MessageId(pub i64);
crate::column!(MessageId wraps i64);

impl MessageId {
    /// How `doctor` names a message that was set aside.
    fn as_item(self) -> Item {
        Item::new("sending", format_args!("outbox message {self}"))
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    serde::Serialize,
    strum::Display,
    strum::EnumString,
    sea_orm::DeriveValueType,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum State {
    /// Slack does not have it.
    Queued,
    /// A pod holds the lease.
    Sending,
    /// Slack may have it: look before sending again.
    Unsure,
    Sent,
    /// It cannot be sent until an admin acts.
    Parked,
    Expired,
    Cancelled,
    Retracted,
}
column!(State as words);

impl State {
    /// The states of a message that the sender still works on. The partial indexes list them in
    /// this order.
    const PENDING: [Self; 3] = [Self::Queued, Self::Sending, Self::Unsure];
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    serde::Serialize,
    strum::Display,
    strum::EnumString,
    sea_orm::DeriveValueType,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum Op {
    Post,
    Upload,
    Update,
    Delete,
    /// Looks for late copies of a message that was sent again, and deletes them.
    Sweep,
}
column!(Op as words);

/// A message that has just arrived in Slack.
pub struct Sent {
    pub key: Key,
    pub to: Recipient,
    pub subject: Option<Subject>,
    pub at: Posted,
}

/// How a feature learns where its message landed.
#[derive(Clone, Copy)]
pub struct SentHook {
    /// Committed together with the message's state, so it must be guarded by `:changed`.
    pub record: fn(&Sent) -> Option<Sql>,
    pub afterwards: fn(&Ctx, &Sent),
}

/// A message that is about to be parked.
pub struct Parked {
    pub id: MessageId,
    pub key: Key,
    pub to: Recipient,
    pub reason: String,
}

/// Returns the notices to queue together with the parking.
pub type ParkedHook = fn(Ctx, Parked) -> BoxFuture<'static, Result<Vec<Message>>>;

#[derive(Default)]
pub struct Hooks {
    /// By the kind of the message's key.
    pub sent: HashMap<&'static str, SentHook>,
    pub parked: Option<ParkedHook>,
}

#[derive(Default)]
struct Shared {
    hooks: OnceLock<Hooks>,
    turned_at: Mutex<Option<Instant>>,
}

pub fn install(ctx: &Ctx, hooks: Hooks) {
    ctx.part::<Shared>().hooks.get_or_init(|| hooks);
}

/// Makes this pod look at the outbox now rather than at its next tick.
pub fn wake(ctx: &Ctx) {
    ctx.signals.outbox.notify_one();
}

/// When this pod last read the outbox without a failure. Readiness goes by it.
pub fn last_turn(ctx: &Ctx) -> Option<Instant> {
    *ctx.part::<Shared>().turned_at.lock()
}

/// [`Db::atomically`](crate::db::Db::atomically), for consequences that include messages.
pub async fn commit_legacy(
    ctx: &Ctx,
    change: Sql,
    consequences: impl IntoIterator<Item = Sql>,
) -> Result<bool> {
    let changed = ctx.db.atomically(change, consequences).await?;
    wake(ctx);
    Ok(changed)
}

/// Queues messages that go with no other change.
pub async fn send(ctx: &Ctx, messages: impl IntoIterator<Item = Message>) -> Result<()> {
    enqueue_all(&ctx.db, messages.into_iter().collect()).await?;
    wake(ctx);
    Ok(())
}

/// [`Db::commit`](crate::db::Db::commit), for a commit that may queue messages. It also wakes the
/// sender.
pub async fn commit(ctx: &Ctx, doing: &'static str, commit: crate::db::Commit) -> Result<bool> {
    let changed = ctx.db.commit(doing, commit).await?;
    wake(ctx);
    Ok(changed)
}

pub use store::enqueue::enqueue;
