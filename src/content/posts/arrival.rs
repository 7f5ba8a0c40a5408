//! Turning a Slack message into a post.

use super::{Place, chatter};
use crate::{
    content::notes::{NoteId, Writing, shared_copy},
    ids::{ChannelId, Ts, UserId},
    outbox::Key,
    slack::{
        Message,
        markup::{Markdown, Names},
    },
    workspace::Ctx,
};

/// Why a message is a post.
#[derive(Clone)]
pub enum Origin {
    /// This person wrote it.
    Typed(UserId),
    /// It is the bot's copy of this note.
    Shared(NoteId),
}

impl Origin {
    /// `None` for what is no post: a reply, a join, a bot's message or the digest. The message's
    /// author must have been [identified](crate::ingress::authors::identify).
    pub fn of(ctx: &Ctx, message: &Message) -> Option<Self> {
        let is_reply = *message.root() != message.ts;
        let is_broadcast = message.subtype.as_deref() == Some("thread_broadcast");
        if (is_reply && !is_broadcast) || message.unreadable {
            return None;
        }
        match Key::on(ctx, message).and_then(|key| shared_copy::note_of(&key)) {
            Some(note) => Some(Self::Shared(note)),
            None => message.human_author().cloned().map(Self::Typed),
        }
    }
}

/// A post on its way into the table.
pub struct Arrival {
    pub(super) place: Place,
    pub(super) version: Ts,
    pub(super) origin: Origin,
    /// Empty for a shared note, whose text stays in `notes` alone.
    pub(super) writing: Writing,
    /// One on each line.
    pub(super) file_names: String,
    /// False for chatter.
    pub(super) counts: bool,
    /// False while its title and excerpt show mentions by id.
    pub(super) named: bool,
}

impl Arrival {
    /// Makes no call to Slack or the database. Mentions get their names later, from
    /// [`name_mentions`](super::history::name_mentions).
    pub fn new(channel: &ChannelId, message: &Message, origin: Origin) -> Self {
        let is_shared = matches!(origin, Origin::Shared(_));
        let mut body = Markdown::default();
        let mut files = Vec::new();
        if !is_shared {
            body = message.public_markdown();
            files.clone_from(&message.files);
        }
        let mentioned = body.mentions();
        let file_names: Vec<&str> = files.iter().map(|file| file.name.as_str()).collect();
        Self {
            place: Place::new(channel, &message.ts),
            version: message.version().clone(),
            origin,
            file_names: file_names.join("\n"),
            counts: is_shared || !files.is_empty() || !chatter::is_chatter(&body, &mentioned),
            named: mentioned.is_empty(),
            writing: Writing::new(body, files, Names::new()),
        }
    }
}
