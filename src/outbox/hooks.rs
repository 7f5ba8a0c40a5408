//! How features learn what became of a message.

use std::collections::HashMap;

use futures::future::BoxFuture;

use super::{Key, Message, MessageId, Recipient, Subject};
use crate::{db::Write, error::Result, slack::Posted, workspace::Ctx};

/// What the features register, and the [`Sender`](super::Sender) is built with.
#[derive(Default)]
pub struct Hooks {
    /// By the kind of the message's key.
    pub sent: HashMap<&'static str, SentHook>,
    /// A sender cannot be built without it.
    pub parked: Option<ParkedHook>,
}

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
    /// Returns a write that is committed together with the message's state, exactly once.
    pub record: fn(&Sent) -> Option<Write>,
    /// Runs after that commit, unless the pod dies first.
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
