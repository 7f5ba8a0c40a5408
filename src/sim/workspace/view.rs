//! What one member alone sees: Home, modals and ephemeral messages.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{Post, State};
use crate::sim::{
    blocks::{self, controls, inputs},
    ids::{APP_ID, BOT_ID, MessageRef, Slot, TEAM_ID, Ts, UserId},
    json::Json,
    log::Denial,
};

/// A place where blocks are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::sim) enum Surface {
    Home,
    /// The top of the modal stack.
    Modal,
    Message(MessageRef),
    Ephemeral(Ts),
}

#[derive(Default)]
pub(in crate::sim) struct Screen {
    pub home: Option<OpenView>,
    pub publishes: usize,
    pub modals: Vec<OpenView>,
    pub ephemerals: Vec<Ephemeral>,
}

pub(in crate::sim) struct Ephemeral {
    pub slot: Slot,
    pub post: Post,
}

#[derive(Clone)]
pub(in crate::sim) struct OpenView {
    pub json: Value,
    /// What the member has entered, by block id and action id.
    pub entered: HashMap<(String, String), Value>,
    /// Messages under inputs, by block id.
    pub errors: Value,
}

impl OpenView {
    /// Slack keeps what was entered in inputs whose ids stay the same, whatever their new initial
    /// value.
    pub fn replace(&mut self, mut next: OpenView) {
        for key in ["id", "root_view_id", "previous_view_id"] {
            next.json[key] = self.json[key].take();
        }
        if !self.entered.is_empty() {
            for control in
                controls(next.json.list("blocks")).filter(|control| control.block.kind() == "input")
            {
                next.entered
                    .extend(self.entered.remove_entry(&control.key()));
            }
        }
        *self = next;
    }

    /// The view as payloads carry it, with `state.values`.
    pub fn with_state(&self) -> Value {
        let mut values = json!({});
        for control in controls(self.json.list("blocks")) {
            let key = control.key();
            if let Some(value) = self
                .entered
                .get(&key)
                .cloned()
                .or_else(|| inputs::initial(control.element))
            {
                values[key.0][key.1] = value;
            }
        }
        let mut view = self.json.clone();
        view["state"]["values"] = values;
        view
    }
}

impl State {
    /// Checks a view from the bot and gives it the fields that Slack adds.
    pub fn accept_view(&mut self, view: &Value, kind: &str) -> Result<OpenView, Denial> {
        blocks::check_view(view, kind)?;
        let id = self.next_id("V");
        let mut json =
            json!({"private_metadata": "", "callback_id": "", "external_id": ""}).with(view.clone()).with(json!({
                "id": id, "root_view_id": id, "team_id": TEAM_ID, "app_id": APP_ID, "bot_id": BOT_ID,
                "hash": self.clock.tick(), "state": {"values": {}},
            }));
        blocks::assign_ids(&mut json["blocks"], &id);
        Ok(OpenView {
            json,
            entered: HashMap::new(),
            errors: json!({}),
        })
    }

    pub fn push_modal(&mut self, user: &UserId, mut view: OpenView) -> Result<(), Denial> {
        let stack = &mut self.screen(user).modals;
        let below = stack.last().ok_or("not_found")?;
        if stack.len() == 3 {
            return Err(Denial::mistake(
                "push_limit_reached",
                "a modal holds three views at most",
            ));
        }
        view.json["root_view_id"] = below.json["root_view_id"].clone();
        view.json["previous_view_id"] = below.json["id"].clone();
        stack.push(view);
        Ok(())
    }

    pub fn view_on(&mut self, user: &UserId, surface: Surface) -> Option<&mut OpenView> {
        match surface {
            Surface::Home => self.screen(user).home.as_mut(),
            Surface::Modal => self.screen(user).modals.last_mut(),
            Surface::Message(_) | Surface::Ephemeral(_) => None,
        }
    }

    pub fn post_on(&self, user: &UserId, surface: Surface) -> Option<(Slot, &Post)> {
        match surface {
            Surface::Message(at) => Some((at.slot, self.find(at).ok()?)),
            Surface::Ephemeral(ts) => {
                let found = self
                    .screens
                    .get(user)?
                    .ephemerals
                    .iter()
                    .find(|ephemeral| ephemeral.post.ts == ts)?;
                Some((found.slot, &found.post))
            }
            Surface::Home | Surface::Modal => None,
        }
    }

    pub fn blocks_on(&mut self, user: &UserId, surface: Surface) -> Vec<Value> {
        match self.post_on(user, surface) {
            Some((_, post)) => post.body.list("blocks").to_vec(),
            None => self
                .view_on(user, surface)
                .map(|view| view.json.list("blocks").to_vec())
                .unwrap_or_default(),
        }
    }

    pub fn whisper(&mut self, user: &UserId, slot: Slot, mut post: Post) -> Ts {
        let ts = self.clock.tick();
        post.ts = ts;
        self.screen(user).ephemerals.push(Ephemeral { slot, post });
        ts
    }
}
