//! The table `outbox`.

use sea_orm::entity::prelude::*;

use crate::{
    clock::Time,
    ids::{ChannelId, FileId, Ts},
    outbox::{Key, MessageId, Op, Recipient, State, Subject},
};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "outbox")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: MessageId,
    pub key: Key,
    pub op: Op,
    /// Rows of one lane go out in order. It is the conversation, except for sweeps, which hold
    /// nothing up.
    pub lane: String,
    /// A channel, or a person for a DM. `channel` is Slack's id for it, once known.
    pub conversation: Recipient,
    pub channel: Option<ChannelId>,
    pub thread_ts: Option<Ts>,
    /// The key of the message that this one replies to, changes or sweeps for.
    pub target: Option<Key>,
    /// Erased once delivered.
    pub payload: Option<String>,
    pub attachment: Option<Vec<u8>>,
    pub priority: i64,
    pub subject: Option<Subject>,
    pub run: Option<i64>,
    pub state: State,
    pub created_at: Time,
    pub due_at: Time,
    pub expires_at: Option<Time>,
    /// The fencing token: each claim counts it up.
    pub attempt: i64,
    pub failures: i64,
    /// Sends whose outcome was unknown and that reconciling then did not find.
    pub resends: i64,
    /// No copy in Slack can be older than this, so reconciling reads back no further.
    pub look_since: Option<Time>,
    pub error: Option<String>,
    pub file: Option<FileId>,
    pub ts: Option<Ts>,
    pub sent_at: Option<Time>,
    pub late_copies: i64,
    /// How often a lease ran out with no word from its pod.
    pub takeovers: i64,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
