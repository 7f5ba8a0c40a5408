//! Views and messages as they stood at one moment.

use std::{collections::BTreeSet, fmt};

use serde_json::Value;

use super::Channel;
use crate::sim::{
    LocalSlack, Upload,
    blocks::{self, controls, render::Renderer},
    ids::{BOT_USER_ID, MessageRef, Slot, Ts},
    json::Json,
    workspace::{OpenView, Post, State, Surface},
};

impl State {
    pub fn render<T>(&self, values: &Value, draw: impl FnOnce(&Renderer) -> T) -> T {
        draw(&Renderer {
            name_of: &|id| self.name_of(id),
            values,
        })
    }

    pub fn message_text(&self, message: &Value) -> String {
        let body = self.render(&Value::Null, |renderer| match message.list("blocks") {
            [] => renderer.mrkdwn(message.str("text")),
            blocks => renderer.blocks(blocks),
        });
        let files = message
            .list("files")
            .iter()
            .map(|file| format!("(file: {})", file.str("name")));
        [body]
            .into_iter()
            .filter(|body| !body.is_empty())
            .chain(files)
            .collect::<Vec<_>>()
            .join("\n")
    }
}

/// Home or a modal.
#[derive(Clone)]
pub struct View {
    json: Value,
    errors: Value,
    text: String,
}

impl View {
    pub(in crate::sim) fn of(state: &State, view: &OpenView) -> Self {
        let json = view.with_state();
        let mut lines = Vec::from_iter(
            json.get("title")
                .map(|title| format!("== {} ==", title.str("text"))),
        );
        for block in json.list("blocks") {
            lines.push(state.render(&json["state"]["values"], |renderer| renderer.block(block)));
            lines.extend(
                view.errors[block.str("block_id")]
                    .as_str()
                    .map(|error| format!("  ! {error}")),
            );
        }
        let buttons = ["close", "submit"]
            .into_iter()
            .filter_map(|key| json.get(key));
        let footer = buttons
            .map(|button| format!("[{}]", button.str("text")))
            .collect::<Vec<_>>()
            .join(" ");
        lines.extend(Some(footer).filter(|footer| !footer.is_empty()));
        Self {
            text: lines.join("\n"),
            errors: view.errors.clone(),
            json,
        }
    }

    /// A line for each block: buttons as `[Label]`, menus as `[⋯ A | B]`, selects as `[Chosen ▾]`.
    pub fn text(&self) -> String {
        self.text.clone()
    }

    pub fn json(&self) -> &Value {
        &self.json
    }

    /// The messages that the bot put under the inputs.
    pub fn errors(&self) -> Vec<&str> {
        self.json
            .list("blocks")
            .iter()
            .filter_map(|block| self.errors[block.str("block_id")].as_str())
            .collect()
    }

    /// The label of the primary button whose action id begins `home:tab:`, or "".
    pub fn selected_tab(&self) -> &str {
        let mut buttons = controls(self.json.list("blocks")).map(|control| control.element);
        let tab = buttons.find(|tab| {
            tab.str("action_id").starts_with("home:tab:") && tab.str("style") == "primary"
        });
        tab.map_or("", |tab| tab["text"].str("text"))
    }
}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\n{}", self.text)
    }
}

#[derive(Clone)]
pub struct Message {
    slack: LocalSlack,
    pub(super) at: MessageRef,
    pub(super) surface: Surface,
    json: Value,
    text: String,
    permalink: String,
}

impl Message {
    pub(in crate::sim) fn of(slack: &LocalSlack, state: &State, slot: Slot, post: &Post) -> Self {
        let at = MessageRef { slot, ts: post.ts };
        let json = state.post_json(slot, post);
        let text = state.message_text(&json);
        let permalink = state.permalink(slot, post);
        Self {
            slack: slack.clone(),
            at,
            surface: Surface::Message(at),
            json,
            text,
            permalink,
        }
    }

    /// Its blocks as [`View::text`] shows them or, without blocks, its text; then a line for each
    /// file.
    pub fn text(&self) -> String {
        self.text.clone()
    }

    pub fn json(&self) -> &Value {
        &self.json
    }

    pub fn ts(&self) -> Ts {
        self.at.ts
    }

    pub fn thread_ts(&self) -> Option<Ts> {
        Ts::parse(self.json.str("thread_ts"))
    }

    pub fn channel(&self) -> Channel {
        Channel {
            slack: self.slack.clone(),
            slot: self.at.slot,
        }
    }

    pub fn permalink(&self) -> &str {
        &self.permalink
    }

    pub fn is_from_bot(&self) -> bool {
        self.json.str("user") == BOT_USER_ID
    }

    /// Whom its mentions notify: user ids, `!here`, `!channel`, `!everyone` and `!subteam^ID`.
    pub fn notified(&self) -> BTreeSet<String> {
        let state = self.slack.lock();
        blocks::notified(&self.json, &|mention| state.id_of(mention))
    }

    pub fn files(&self) -> Vec<Upload> {
        let state = self.slack.lock();
        let files = self
            .json
            .list("files")
            .iter()
            .filter_map(|file| state.files.get(file.str("id")));
        files
            .filter(|file| !file.deleted)
            .map(|file| file.content.clone())
            .collect()
    }

    /// The message as it is now, unless it is gone.
    pub fn current(&self) -> Option<Self> {
        let state = self.slack.lock();
        Some(Self::of(
            &self.slack,
            &state,
            self.at.slot,
            state.find(self.at).ok()?,
        ))
    }

    /// Its thread as it is now, oldest first, without the message itself.
    pub fn replies(&self) -> Vec<Self> {
        self.channel()
            .select(|post| post.thread == Some(self.at.ts))
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", self.at.ts, self.json.str("user"), self.text)
    }
}
