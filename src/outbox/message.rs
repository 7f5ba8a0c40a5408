//! A message as a feature builds it, before it is queued.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::Op;
use crate::{
    clock::Time,
    ids::{ChannelId, FileId, Ts, UserId},
    slack::Content,
};

/// Made from the message's cause, so that the same cause never yields two. Anyone in the
/// conversation can read it.
#[derive(
    Clone, Debug, PartialEq, Eq, Hash, Serialize, derive_more::Display, sea_orm::DeriveValueType,
)]
pub struct Key(pub(super) String);

impl Key {
    pub fn new(kind: &'static str, cause: impl Display) -> Self {
        Self(format!("{kind}:{cause}"))
    }

    /// The key of something that belongs to this message, such as a page in its thread.
    pub fn part(&self, part: impl Display) -> Self {
        Self::new("part", format_args!("{self}:{part}"))
    }

    pub fn kind(&self) -> &str {
        self.0.split(':').next().unwrap_or_default()
    }
}

/// What a message is about, such as `note:17`. All messages on one subject can be retracted
/// together.
#[derive(Clone, Debug, PartialEq, Eq, sea_orm::DeriveValueType)]
pub struct Subject(pub(super) String);

impl Subject {
    pub fn new(kind: &'static str, id: impl Display) -> Self {
        Self(format!("{kind}:{id}"))
    }

    pub fn id(&self) -> &str {
        self.0.split_once(':').map_or("", |(_, id)| id)
    }
}

#[derive(
    Clone, Debug, PartialEq, Eq, Serialize, derive_more::Display, sea_orm::DeriveValueType,
)]
#[sea_orm(value_type = "String")]
#[serde(untagged)]
pub enum Recipient {
    Channel(ChannelId),
    /// Their DM with the bot.
    Person(UserId),
}

impl std::str::FromStr for Recipient {
    type Err = std::convert::Infallible;

    fn from_str(id: &str) -> Result<Self, Self::Err> {
        Ok(if id.starts_with(['U', 'W']) {
            Self::Person(id.into())
        } else {
            Self::Channel(id.into())
        })
    }
}

impl From<&ChannelId> for Recipient {
    fn from(channel: &ChannelId) -> Self {
        Self::Channel(channel.clone())
    }
}

impl From<&UserId> for Recipient {
    fn from(person: &UserId) -> Self {
        Self::Person(person.clone())
    }
}

/// Which conversation is served first. Within one, messages always keep their order. The numbers
/// are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Priority {
    /// Someone is waiting for it.
    Reply = 0,
    Scheduled = 1,
    /// One of very many.
    Bulk = 2,
    Housekeeping = 3,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Payload {
    Content(Content),
    File(Upload),
    Nothing,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Upload {
    pub name: String,
    pub comment: Option<String>,
    /// The Slack file to copy. Without one, the bytes are the row's attachment.
    pub source: Option<FileId>,
}

#[derive(Clone, Debug)]
#[must_use]
pub struct Message {
    pub(super) key: Key,
    pub(super) op: Op,
    pub(super) to: Recipient,
    pub(super) payload: Payload,
    pub(super) attachment: Option<Vec<u8>>,
    pub(super) channel: Option<ChannelId>,
    pub(super) thread: Option<Ts>,
    pub(super) target: Option<Key>,
    pub(super) priority: Priority,
    pub(super) subject: Option<Subject>,
    pub(super) run: Option<i64>,
    pub(super) expires_at: Option<Time>,
    pub(super) maybe_sent_since: Option<Time>,
    pub(super) unless_erased_since: Option<Time>,
}

impl Message {
    pub fn post(key: Key, to: impl Into<Recipient>, content: Content) -> Self {
        Self::new(key, Op::Post, to.into(), Payload::Content(content))
    }

    /// New content for the message with the key `target`. Of several that wait, only the last is
    /// sent.
    pub fn update(target: &Key, to: impl Into<Recipient>, content: Content) -> Self {
        let key = Key::new(
            "update",
            format_args!("{target}:{:x}", rand::random::<u64>()),
        );
        Self::new(key, Op::Update, to.into(), Payload::Content(content)).under(target)
    }

    /// `comment` is mrkdwn.
    pub fn file(
        key: Key,
        to: impl Into<Recipient>,
        name: &str,
        bytes: Vec<u8>,
        comment: Option<String>,
    ) -> Self {
        let payload = Payload::File(Upload {
            name: name.to_owned(),
            comment,
            source: None,
        });
        Self {
            attachment: Some(bytes),
            ..Self::new(key, Op::Upload, to.into(), payload)
        }
    }

    /// Uploads again a file that the bot can read and the recipient cannot.
    pub fn copy_of_file(key: Key, to: impl Into<Recipient>, name: &str, source: &FileId) -> Self {
        let payload = Payload::File(Upload {
            name: name.to_owned(),
            comment: None,
            source: Some(source.clone()),
        });
        Self::new(key, Op::Upload, to.into(), payload)
    }

    /// A search for late copies of `target`. There is one for each `occasion`.
    pub(super) fn sweep(
        target: &Key,
        occasion: impl Display,
        to: Recipient,
        thread: Option<Ts>,
    ) -> Self {
        let sweep = Self::new(
            Key::new("sweep", format_args!("{target}:{occasion}")),
            Op::Sweep,
            to,
            Payload::Nothing,
        );
        Self { thread, ..sweep }
            .under(target)
            .priority(Priority::Housekeeping)
    }

    fn new(key: Key, op: Op, to: Recipient, payload: Payload) -> Self {
        let channel = match &to {
            Recipient::Channel(channel) => Some(channel.clone()),
            Recipient::Person(_) => None,
        };
        Self {
            channel,
            key,
            op,
            to,
            payload,
            attachment: None,
            thread: None,
            target: None,
            priority: Priority::Reply,
            subject: None,
            run: None,
            expires_at: None,
            maybe_sent_since: None,
            unless_erased_since: None,
        }
    }

    /// The DM's own id, when it is known, saves a call if the message has to be reconciled.
    pub fn in_dm(self, dm: &ChannelId) -> Self {
        Self {
            channel: Some(dm.clone()),
            ..self
        }
    }

    pub fn in_thread(self, root: &Ts) -> Self {
        Self {
            thread: Some(root.clone()),
            ..self
        }
    }

    /// In the thread of another outbox message, queued before this one for the same recipient.
    pub fn under(self, parent: &Key) -> Self {
        Self {
            target: Some(parent.clone()),
            ..self
        }
    }

    pub fn priority(self, priority: Priority) -> Self {
        Self { priority, ..self }
    }

    pub fn about(self, subject: &Subject) -> Self {
        Self {
            subject: Some(subject.clone()),
            ..self
        }
    }

    pub fn expires_at(self, time: Time) -> Self {
        Self {
            expires_at: Some(time),
            ..self
        }
    }

    /// For a DM from work that `began` then: it is not queued if its recipient has been erased
    /// since.
    pub fn unless_erased_since(self, began: Time) -> Self {
        Self {
            unless_erased_since: Some(began),
            ..self
        }
    }

    /// For the scheduler. With `maybe_sent_since`, the message is reconciled before its first
    /// send.
    pub fn of_run(self, run: i64, maybe_sent_since: Option<Time>) -> Self {
        Self {
            run: Some(run),
            maybe_sent_since,
            ..self
        }
    }

    /// Messages of one lane go out in order. A sweep has a lane of its own, so that it holds
    /// nothing up.
    pub(super) fn lane(&self) -> String {
        if self.op == Op::Sweep {
            self.key.to_string()
        } else {
            self.to.to_string()
        }
    }
}
