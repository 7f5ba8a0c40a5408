//! What a post is.

use sea_orm::FromQueryResult;
use serde::Serialize;

use crate::{
    clock::Time,
    content::notes::NoteId,
    db::{self, Json},
    ids::{ChannelId, Ts, UserId},
    slack,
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
pub struct PostId(i64);

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, sea_orm::DeriveValueType,
)]
#[strum(serialize_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum State {
    Live,
    /// Absent from history, or past the retention period. History can lag, so a later reading may
    /// bring it back.
    Missing,
    /// An event said so, or its author was erased.
    Deleted,
    /// Taken out by an admin. The row stays for good, since the message is still in Slack.
    Removed,
}

/// Where a message is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, FromQueryResult)]
pub struct Place {
    pub channel: ChannelId,
    pub ts: Ts,
}

impl Place {
    pub fn new(channel: &ChannelId, ts: &Ts) -> Self {
        Self {
            channel: channel.clone(),
            ts: ts.clone(),
        }
    }

    /// The id of a post that is first heard of here. It keeps that id if its channel's id changes.
    pub(super) fn first_id(&self) -> PostId {
        PostId(db::id_from(format_args!("{} {}", self.channel, self.ts)))
    }

    pub(super) fn posted_at(&self) -> Time {
        slack::time_of(&self.ts).unwrap_or(Time::UNIX_EPOCH)
    }
}

/// A post as lists show it. The post of a shared note has that note's text.
#[derive(Clone, Debug, Serialize, FromQueryResult)]
pub struct Post {
    pub id: PostId,
    pub channel: ChannelId,
    pub ts: Ts,
    pub author: UserId,
    pub note: Option<NoteId>,
    pub posted_at: Time,
    pub title: String,
    pub excerpt: String,
    #[serde(skip)]
    pub tags: Json<Vec<String>>,
    pub reactions: i64,
    pub replies: i64,
    /// Changes with its text.
    #[serde(skip)]
    pub revision: String,
}
