//! Writing, editing, deleting and reacting.

use std::ops::Deref;

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use super::{Channel, Member, Message};
use crate::sim::{
    Ack, Upload,
    blocks::typed,
    ids::{MessageRef, Slot, Ts},
    json::Json,
    workspace::{Post, State},
};

/// What a person types. A `&str` or a `String` is one.
///
/// The text is read as Slack's composer reads it: `*bold*`, `_italic_`, `~strike~`, `` `code` ``,
/// fenced code, `> ` quotes, `- ` and `1. ` lists, URLs, `[label](url)`, `@name`, `#channel` and
/// emoji.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    text: String,
    rich_text: Option<Value>,
    files: Vec<Upload>,
    attachments: Vec<Value>,
    time: Option<DateTime<Utc>>,
    broadcast: bool,
    through_app: bool,
}

impl Draft {
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    /// Exactly this `rich_text` block.
    pub fn rich_text(block: Value) -> Self {
        Self {
            rich_text: Some(block),
            ..Self::default()
        }
    }

    pub fn file(mut self, file: Upload) -> Self {
        self.files.push(file);
        self
    }

    /// Forwards a message with it.
    pub fn forwarding(mut self, message: &Message) -> Self {
        let forward =
            json!({"is_share": true, "is_msg_unfurl": true, "from_url": message.permalink()});
        self.attachments
            .push(forward.with(json!({"text": message.json()["text"]})));
        self
    }

    /// Pastes cells from a spreadsheet into it.
    pub fn table(mut self, rows: &[&[&str]]) -> Self {
        let cells = |row: &&[&str]| {
            row.iter()
                .map(|text| json!({"type": "raw_text", "text": text}))
                .collect()
        };
        let table =
            json!({"type": "table", "rows": rows.iter().map(cells).collect::<Vec<Value>>()});
        self.attachments
            .push(json!({"fallback": "[no preview available]", "blocks": [table]}));
        self
    }

    /// Backdates it.
    pub fn at(self, time: impl Into<DateTime<Utc>>) -> Self {
        let time = time.into();
        Self {
            time: Some(time),
            ..self
        }
    }

    /// A reply that is also sent to the channel.
    pub fn broadcast(self) -> Self {
        Self {
            broadcast: true,
            ..self
        }
    }

    /// Posted for them by another app, with their own token.
    pub fn through_app(self) -> Self {
        Self {
            through_app: true,
            ..self
        }
    }

    pub(super) fn block(&self, state: &State) -> Value {
        self.rich_text
            .clone()
            .unwrap_or_else(|| typed::rich_text(self.text.trim(), &|mention| state.id_of(mention)))
    }

    fn body(&self, state: &State) -> Value {
        let block = self.block(state);
        let text = typed::mrkdwn(&block);
        let attachments = Some(&self.attachments).filter(|attachments| !attachments.is_empty());
        json!({"text": text}).with(
            json!({"blocks": (!text.is_empty()).then_some([block]), "attachments": attachments}),
        )
    }
}

impl<T: AsRef<str>> From<T> for Draft {
    fn from(text: T) -> Self {
        Self::new(text.as_ref())
    }
}

/// A message just written, and the bot's answer to its event. It dereferences to the message.
#[derive(Clone, Debug)]
pub struct Posted {
    pub message: Message,
    pub ack: Ack,
}

impl Deref for Posted {
    type Target = Message;
    fn deref(&self) -> &Message {
        &self.message
    }
}

impl Member {
    pub async fn say(&self, channel: &Channel, draft: impl Into<Draft>) -> Posted {
        self.slack
            .expect(self.write(channel.slot, None, draft.into()).await)
    }

    /// Writes to the bot.
    pub async fn dm(&self, draft: impl Into<Draft>) -> Posted {
        self.say(&self.dm_channel(), draft).await
    }

    /// Writes in the thread that `message` begins or belongs to.
    pub async fn reply(&self, message: &Message, draft: impl Into<Draft>) -> Posted {
        self.slack.expect(
            self.write(message.at.slot, Some(message.at.ts), draft.into())
                .await,
        )
    }

    pub async fn edit(&self, message: &Message, draft: impl Into<Draft>) -> Ack {
        self.slack
            .expect(self.rewrite(message.at, Some(draft.into())).await)
    }

    /// Deletes their own message; an admin can delete any.
    pub async fn delete(&self, message: &Message) -> Ack {
        self.slack.expect(self.rewrite(message.at, None).await)
    }

    /// Adds a reaction by its name, such as `bookmark`.
    pub async fn react(&self, message: &Message, name: &str) -> Ack {
        self.slack
            .expect(self.set_reaction(message.at, name, true).await)
    }

    pub async fn unreact(&self, message: &Message, name: &str) -> Ack {
        self.slack
            .expect(self.set_reaction(message.at, name, false).await)
    }

    pub(in crate::sim) async fn write(
        &self,
        slot: Slot,
        thread: Option<Ts>,
        draft: Draft,
    ) -> Result<Posted, String> {
        let write = |state: &mut State| {
            if state[slot].archived {
                return Err("The channel is archived.".to_owned());
            }
            state[slot].members.insert(self.id());
            let subtype = match thread {
                Some(_) if draft.broadcast => Some("thread_broadcast"),
                _ => (!draft.files.is_empty()).then_some("file_share"),
            };
            let mut body = draft
                .body(state)
                .with(json!({"subtype": subtype, "client_msg_id": state.next_id("m-")}));
            if draft.through_app {
                body = body.with(json!({"bot_id": "B0OTHERAPP", "app_id": "A0OTHERAPP"}));
            } else if state.people[&self.id].bot && draft.files.is_empty() {
                body["bot_id"] = self.id.replacen('U', "B", 1).into();
            }
            let files = draft
                .files
                .into_iter()
                .map(|file| state.add_file(&self.id, file, None))
                .collect();
            let ts = draft
                .time
                .map(|time| Ts(time.timestamp_micros()))
                .unwrap_or_default();
            let at = state.post(
                slot,
                Post {
                    ts,
                    thread,
                    files,
                    ..Post::new(&self.id, body)
                },
            );
            Ok(Message::of(
                &self.slack,
                state,
                slot,
                &state[slot].posts[&at.ts],
            ))
        };
        self.raise(write)
            .await
            .map(|(message, ack)| Posted { message, ack })
    }

    /// Edits a message or, without a draft, deletes it.
    pub(in crate::sim) async fn rewrite(
        &self,
        at: MessageRef,
        draft: Option<Draft>,
    ) -> Result<Ack, String> {
        let rewrite = |state: &mut State| {
            let own = state.find(at).map_err(|denial| denial.code)?.user == self.id;
            let outcome = match draft {
                Some(draft) if own => state.edit(at, json!({"blocks": []}).with(draft.body(state))),
                None if own || state.people[&self.id].admin => state.delete(at),
                _ => return Err("That message is someone else's.".to_owned()),
            };
            outcome.map_err(|denial| denial.code)
        };
        Ok(self.raise(rewrite).await?.1)
    }

    pub(in crate::sim) async fn set_reaction(
        &self,
        at: MessageRef,
        name: &str,
        add: bool,
    ) -> Result<Ack, String> {
        Ok(self
            .raise(|state| {
                state
                    .react(at, &self.id, name, add)
                    .map_err(|denial| denial.code)
            })
            .await?
            .1)
    }
}
