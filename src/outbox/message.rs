//! Putting messages in, and taking them back.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::{Op, State};
use crate::{
    clock::Time,
    column,
    db::{Conn, Json, Sql, erasure},
    error::Result,
    ids::{ChannelId, FileId, Ts, UserId},
    slack::Content,
    sql,
};

/// Made from the message's cause, so that the same cause never yields two. Anyone in the
/// conversation can read it.
#[derive(
    Clone, Debug, PartialEq, Eq, Hash, Serialize, derive_more::Display, sea_orm::DeriveValueType,
)]
pub struct Key(pub(super) String);
column!(Key wraps String);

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
column!(Subject wraps String);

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
column!(Recipient as String, ToString::to_string, |id| {
    Ok(if id.starts_with(['U', 'W']) {
        Self::Person(id.into())
    } else {
        Self::Channel(id.into())
    })
});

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

/// Between conversations. Within one, messages always keep their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Priority {
    /// Someone is waiting for it.
    Reply,
    Scheduled,
    /// One of very many.
    Bulk,
    Housekeeping,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Payload {
    Content(Content),
    /// A copy of the Slack file `source`, or else of the row's attachment.
    File {
        name: String,
        comment: Option<String>,
        source: Option<FileId>,
    },
    Nothing,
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
        let payload = Payload::File {
            name: name.to_owned(),
            comment,
            source: None,
        };
        Self {
            attachment: Some(bytes),
            ..Self::new(key, Op::Upload, to.into(), payload)
        }
    }

    /// Uploads again a file that the bot can read and the recipient cannot.
    pub fn copy_of_file(key: Key, to: impl Into<Recipient>, name: &str, source: &FileId) -> Self {
        let payload = Payload::File {
            name: name.to_owned(),
            comment: None,
            source: Some(source.clone()),
        };
        Self::new(key, Op::Upload, to.into(), payload)
    }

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
        Self {
            channel: if let Recipient::Channel(channel) = &to {
                Some(channel.clone())
            } else {
                None
            },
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

    /// The DM's own id, when it is known, saves a call if the outbox has to look there.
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

    /// For the scheduler. With `maybe_sent_since`, the outbox looks in the conversation before the
    /// first send.
    pub fn of_run(self, run: i64, maybe_sent_since: Option<Time>) -> Self {
        Self {
            run: Some(run),
            maybe_sent_since,
            ..self
        }
    }

    pub(super) fn lane(&self) -> String {
        if self.op == Op::Sweep {
            self.key.to_string()
        } else {
            self.to.to_string()
        }
    }

    fn waiting_row(self) -> Sql {
        let since = self.maybe_sent_since;
        self.row(
            if since.is_some() {
                State::Unsure
            } else {
                State::Queued
            },
            sql!("$1", since),
        )
    }

    fn row(self, state: State, look_since: Sql) -> Sql {
        sql!(
            "($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)",
            self.key,
            self.op,
            self.lane(),
            self.to,
            self.channel,
            self.thread,
            self.target,
            Json(self.payload),
            self.attachment,
            self.priority as i64,
            self.subject,
            self.run,
            state,
            self.expires_at,
            look_since,
            self.unless_erased_since
        )
    }
}

/// The statement that queues up to a few hundred messages in order, guarded by `:changed`; none for
/// no messages. A key that is already there is left alone.
pub fn enqueue_legacy(messages: impl IntoIterator<Item = Message>) -> Option<Sql> {
    let rows: Vec<Sql> = messages.into_iter().map(Message::waiting_row).collect();
    (!rows.is_empty()).then(|| insert(rows, sql!(":now, 0"), sql!(":changed")))
}

/// The same for a message that is in its first attempt from the start, and only if `condition`
/// holds.
pub(super) fn enqueue_leased(message: Message, until: Sql, condition: Sql) -> Sql {
    insert(
        vec![message.row(State::Sending, sql!(":now"))],
        sql!("$1, 1", until),
        condition,
    )
}

fn insert(rows: Vec<Sql>, due_at_and_attempt: Sql, condition: Sql) -> Sql {
    sql!(
        "INSERT INTO outbox (key, op, lane, conversation, channel, thread_ts, target, payload, attachment, priority,
             subject, run, state, expires_at, look_since, created_at, due_at, attempt)
         SELECT column1, column2, column3, column4, column5, column6, column7, column8, column9, column10, column11,
             column12, column13, column14, column15, :now, $2
         FROM ($1) AS message WHERE $3 AND CASE WHEN column16 IS NULL THEN TRUE ELSE $4 END
         ON CONFLICT (key) DO NOTHING",
        Sql::rows(rows),
        due_at_and_attempt,
        condition,
        erasure::none_since(sql!("column4"), sql!("column16"))
    )
}

/// Any number of messages, usually inside a transaction.
pub async fn enqueue_all(db: &Conn, messages: Vec<Message>) -> Result<()> {
    let mut messages = messages.into_iter();
    while let Some(statement) = enqueue_legacy(messages.by_ref().take(256)) {
        db.run(statement).await?;
    }
    Ok(())
}
