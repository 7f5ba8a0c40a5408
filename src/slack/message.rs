//! A message, read one field at a time: other apps' messages can hold nearly anything.

use std::collections::HashMap;

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, Error as _},
};
use serde_json::{Value, value::RawValue};

use super::{
    File, lenient,
    markup::{Forwards, Markdown},
    time_of,
};
use crate::ids::{BotId, Ts, UserId};

/// The users that Slack's own notices come from.
const SLACK_ITSELF: [&str; 2] = ["USLACKBOT", "USLACK"];

#[derive(Clone, Debug)]
pub struct Message {
    pub ts: Ts,
    pub thread_ts: Option<Ts>,
    pub user: Option<UserId>,
    /// Also on what a person posts through an app, and absent from a bot's upload.
    pub bot_id: Option<BotId>,
    pub subtype: Option<String>,
    pub edited_at: Option<Ts>,
    pub text: String,
    pub blocks: Vec<Value>,
    /// Previews of links, but also forwarded messages and pasted tables.
    pub attachments: Vec<Value>,
    pub files: Vec<File>,
    pub reactions: Vec<Reaction>,
    pub reply_count: i64,
    pub metadata: Value,
    /// The size of its JSON.
    pub bytes: usize,
    /// It is there, but who wrote it or what it says could not be read. Leave whatever is known of
    /// it as it is.
    pub unreadable: bool,
    /// Its `user` is a bot, which a message alone cannot tell. It is false until
    /// `ingress::authors` has found out.
    pub by_bot: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Edited {
    ts: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Reaction {
    pub name: String,
    pub count: i64,
    pub users: Vec<UserId>,
}

struct Fields {
    ts: Ts,
    raw: HashMap<String, Box<RawValue>>,
    lacks_content: bool,
}

impl Fields {
    /// The default if the field is absent or null, and `None` if it is of an unexpected type.
    fn get<T: DeserializeOwned + Default>(&self, name: &str) -> Option<T> {
        let read = self
            .raw
            .get(name)
            .map_or(Ok(None), |raw| lenient::read::<Option<T>>(raw.get()));
        let log = |error: &lenient::Unreadable| {
            tracing::warn!(ts = %self.ts, field = name, within = error.path, "cannot read a field of a message");
        };
        read.inspect_err(log).ok().map(Option::unwrap_or_default)
    }

    /// A field without which the message would be misread.
    fn content<T: DeserializeOwned + Default>(&mut self, name: &str) -> T {
        let value = self.get(name);
        self.lacks_content |= value.is_none();
        value.unwrap_or_default()
    }
}

fn unless_empty<T: From<String>>(text: String) -> Option<T> {
    (!text.is_empty()).then(|| text.into())
}

/// Fails only for a message without a timestamp, which is its id.
impl<'de> Deserialize<'de> for Message {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = HashMap::<String, Box<RawValue>>::deserialize(deserializer)?;
        let ts = raw
            .get("ts")
            .and_then(|ts| lenient::read(ts.get()).ok())
            .filter(|ts| time_of(ts).is_some());
        let Some(ts) = ts else {
            tracing::warn!(field = "ts", "cannot read a field of a message");
            return Err(D::Error::missing_field("ts"));
        };
        let mut fields = Fields {
            ts,
            raw,
            lacks_content: false,
        };
        Ok(Self {
            thread_ts: unless_empty(fields.content("thread_ts")),
            user: unless_empty(fields.content("user")),
            bot_id: unless_empty(fields.content("bot_id")),
            subtype: unless_empty(fields.content("subtype")),
            edited_at: unless_empty(fields.content::<Edited>("edited").ts),
            text: fields.content("text"),
            blocks: fields.content("blocks"),
            attachments: fields.content("attachments"),
            files: fields.content("files"),
            reactions: fields.get("reactions").unwrap_or_default(),
            reply_count: fields.get("reply_count").unwrap_or_default(),
            metadata: fields.get("metadata").unwrap_or_default(),
            bytes: fields.raw.values().map(|raw| raw.get().len()).sum(),
            unreadable: fields.lacks_content,
            by_bot: false,
            ts: fields.ts,
        })
    }
}

impl Message {
    /// Who wrote it, by hand or through an app, unless a bot did or it is a notice such as a join.
    pub fn human_author(&self) -> Option<&UserId> {
        let typed = matches!(
            self.subtype.as_deref(),
            None | Some("file_share" | "thread_broadcast" | "me_message")
        );
        self.user.as_ref().filter(|user| {
            typed && !self.by_bot && !self.unreadable && !SLACK_ITSELF.contains(&&*user.0)
        })
    }

    /// What stands in for a deleted message while its thread lasts.
    pub fn is_tombstone(&self) -> bool {
        self.subtype.as_deref() == Some("tombstone")
    }

    /// The first message of its thread, which is itself when it is no reply.
    pub fn root(&self) -> &Ts {
        self.thread_ts.as_ref().unwrap_or(&self.ts)
    }

    /// When its text last changed.
    pub fn version(&self) -> &Ts {
        self.edited_at.as_ref().unwrap_or(&self.ts)
    }

    pub fn markdown(&self) -> Markdown {
        self.with_attachments(Forwards::Quoted)
    }

    /// For other people's eyes: what it forwards may be from a private conversation, so only the
    /// link is kept.
    pub fn public_markdown(&self) -> Markdown {
        self.with_attachments(Forwards::Linked)
    }

    fn with_attachments(&self, forwards: Forwards) -> Markdown {
        let typed = Markdown::from_message(&self.text, &self.blocks);
        match Markdown::from_attachments(&self.blocks, &self.attachments, forwards) {
            attached if attached.is_empty() => typed,
            attached => Markdown::join([typed, attached]),
        }
    }
}
