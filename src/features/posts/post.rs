//! What a post is.

use serde::Serialize;

use super::chatter;
use crate::{
    clock::Time,
    column,
    db::{self, Json, Sql},
    features::til::{NoteId, Writing, share},
    ids::{ChannelId, Ts, UserId},
    outbox::Key,
    record,
    slack::{
        self,
        markup::{Markdown, Names},
    },
    sql,
    workspace::Ctx,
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
crate::column!(PostId wraps i64);

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, sea_orm::DeriveValueType,
)]
#[strum(serialize_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum State {
    Live,
    /// Found deleted by a reading, or kept no longer. History can lag, so a later reading may bring
    /// it back.
    Missing,
    Deleted,
    /// By an admin. The row stays for good, since the message is still in Slack.
    Removed,
}
column!(State as words);

/// Where a message is.
#[derive(Clone, Debug, PartialEq, Eq)]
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

    /// An expression for the [`PostId`] that the message has, or would get.
    pub fn id(&self) -> Sql {
        sql!(
            "coalesce((SELECT id FROM posts WHERE channel = $1 AND ts = $2 LIMIT 1), $3)",
            self.channel,
            self.ts,
            self.first_id()
        )
    }

    /// The id of a message that is first heard of here.
    pub(super) fn first_id(&self) -> PostId {
        PostId(db::id_from(format_args!("{} {}", self.channel, self.ts)))
    }

    pub(super) fn time(&self) -> Time {
        slack::time_of(&self.ts).unwrap_or(Time::UNIX_EPOCH)
    }
}

record! {
    /// A post as lists show it. A shared TIL has its note's text.
    #[derive(Clone, Debug, Serialize)]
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
}

/// A message on its way into the table.
pub(super) struct Arrival {
    pub place: Place,
    pub version: Ts,
    pub origin: Origin,
    /// Empty for a shared TIL.
    pub writing: Writing,
    pub counts: bool,
    pub named: bool,
}

#[derive(Clone)]
pub(super) enum Origin {
    Typed(UserId),
    /// The bot's copy of a note.
    Shared(NoteId),
}

impl Origin {
    /// `None` for what is no post: a reply, a join, a bot's message or the digest. Its author has
    /// been identified.
    pub fn of(ctx: &Ctx, message: &slack::Message) -> Option<Self> {
        let is_reply =
            *message.root() != message.ts && message.subtype.as_deref() != Some("thread_broadcast");
        if is_reply || message.unreadable {
            return None;
        }
        match Key::on(ctx, message) {
            Some(key) if key.kind() == share::KEY_KIND => key
                .to_string()
                .split(':')
                .nth(1)?
                .parse()
                .ok()
                .map(Self::Shared),
            _ => message.human_author().cloned().map(Self::Typed),
        }
    }
}

impl Arrival {
    /// Asks nobody anything, so mentions are left to be named later.
    pub fn new(channel: &ChannelId, message: &slack::Message, origin: Origin) -> Self {
        let shared = matches!(origin, Origin::Shared(_));
        let (body, files) = if shared {
            Default::default()
        } else {
            (message.public_markdown(), message.files.clone())
        };
        let mentioned = Markdown::mentions(&body);
        Self {
            place: Place::new(channel, &message.ts),
            version: message.version().clone(),
            counts: shared || !files.is_empty() || !chatter::is_chatter(&body, &mentioned),
            named: mentioned.is_empty(),
            writing: Writing::new(body, files, Names::new()),
            origin,
        }
    }
}
