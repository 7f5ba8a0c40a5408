//! What a post is.

use super::chatter;
use crate::{
    clock::Time,
    db::Sql,
    features::til::{NoteId, Writing, share},
    ids::{ChannelId, Ts, UserId},
    outbox::Key,
    slack::{
        self,
        markup::{Markdown, Names},
    },
    sql,
    workspace::Ctx,
};

pub use crate::content::posts::{Place, Post, PostId, State};

impl Place {
    pub fn id(&self) -> Sql {
        sql!(
            "coalesce((SELECT id FROM posts WHERE channel = $1 AND ts = $2 LIMIT 1), $3)",
            self.channel,
            self.ts,
            self.first_id()
        )
    }
    pub(super) fn time(&self) -> Time {
        self.posted_at()
    }
}

impl crate::db::Row for Post {
    fn from_row(row: &sea_orm::QueryResult) -> anyhow::Result<Self> {
        Ok(sea_orm::FromQueryResult::from_query_result(row, "")?)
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
