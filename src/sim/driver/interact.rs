//! The payloads of commands, shortcuts and block actions.

use std::time::Instant;

use serde_json::{Value, json};

use super::{Draft, Member, Message};
use crate::sim::{
    Ack, Upload,
    blocks::{self, Control, inputs, typed},
    delivery::Request,
    ids::{APP_ID, MessageRef, Slot, TEAM_ID},
    json::{Json, length},
    workspace::{OpenView, ResponseUrl, State, Surface, Trigger},
};

const DOMAIN: &str = "local";

/// What a person gives to an element.
pub(in crate::sim) enum Entry {
    /// Texts, ids or option values. A button takes none.
    Values(Vec<String>),
    Files(Vec<Upload>),
}

impl Member {
    fn trigger(&self, state: &mut State) -> String {
        let id = state.next_id("trigger.");
        state.triggers.insert(
            id.clone(),
            Trigger {
                user: self.id(),
                issued: Instant::now(),
                used: false,
            },
        );
        id
    }

    fn response_url(&self, state: &mut State, slot: Slot, source: Option<Surface>) -> String {
        let id = state.next_id("r");
        let url = format!("{}/respond/{id}", state.url);
        state.response_urls.insert(
            id,
            ResponseUrl {
                user: self.id(),
                slot,
                source,
                issued: state.clock.now(),
                uses: 0,
            },
        );
        url
    }

    /// The fields that every interaction has.
    pub(super) fn payload(&self, state: &mut State, kind: &str) -> Value {
        let trigger = self.trigger(state);
        let person = &state.people[&self.id];
        json!({
            "type": kind, "token": "unused", "api_app_id": APP_ID, "trigger_id": trigger,
            "team": {"id": TEAM_ID, "domain": DOMAIN}, "enterprise": null, "is_enterprise_install": false,
            "user": {"id": self.id, "username": person.name, "name": person.name, "team_id": person.team()},
        })
    }

    pub(super) async fn interact(&self, payload: &Value) -> Ack {
        self.slack
            .send(Request::Interaction(payload), self.pod.as_deref())
            .await
    }

    /// Types a slash command, such as `/til help`. A reply in the acknowledgement is shown like any
    /// other.
    pub async fn command(&self, line: &str) -> Ack {
        self.command_in(self.place.unwrap_or_else(|| self.dm_channel().slot), line)
            .await
    }

    pub(in crate::sim) async fn command_in(&self, slot: Slot, line: &str) -> Ack {
        let (command, text) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let fields = self.slack.change(|state| {
            state[slot].members.insert(self.id());
let trigger = self.trigger(state);
let url = self.response_url(state, slot, None);
            let person = &state.people[&self.id];
            json!({
                "token": "unused", "api_app_id": APP_ID, "team_id": person.team(), "team_domain": DOMAIN,
                "channel_id": state[slot].id, "channel_name": state[slot].name, "user_id": self.id,
                "user_name": person.name, "command": command, "text": typed::mrkdwn(&Draft::new(text).block(state)),
                "is_enterprise_install": "false", "response_url": url, "trigger_id": trigger,
            })
        });
        let ack = self
            .slack
            .send(Request::Command(&fields), self.pod.as_deref())
            .await;
        let reply = Some(ack.json())
            .filter(Value::is_object)
            .unwrap_or_else(|| json!({"text": ack.body}));
        if ack.is_ok() && (!reply.str("text").is_empty() || reply.has("blocks")) {
            self.slack.change(|state| {
                if let Err(denial) = state.respond(&self.id, slot, None, &reply) {
                    state.log.note("command", &denial);
                }
            });
        }
        ack
    }

    /// Runs a message shortcut.
    pub async fn shortcut(&self, callback_id: &str, message: &Message) -> Ack {
        self.slack
            .expect(self.shortcut_at(callback_id, message.at).await)
    }

    pub(in crate::sim) async fn shortcut_at(
        &self,
        callback_id: &str,
        at: MessageRef,
    ) -> Result<Ack, String> {
        let payload = self.slack.change(|state| {
            let message = state.message_json(at).map_err(|denial| denial.code)?;
            Ok::<_, String>(self.payload(state, "message_action").with(json!({
                "callback_id": callback_id, "action_ts": state.clock.tick(), "message_ts": at.ts, "message": message,
                "channel": channel(state, at.slot), "response_url": self.response_url(state, at.slot, None),
            })))
        })?;
        Ok(self.interact(&payload).await)
    }

    /// Gives an entry to an element, and sends `block_actions` if the element dispatches and
    /// `dispatch` is set.
    pub(in crate::sim) async fn operate(
        &self,
        surface: Surface,
        key: &(String, String),
        entry: Entry,
        dispatch: bool,
    ) -> Result<Ack, String> {
        let action = self.slack.change(|state| {
            let blocks = state.blocks_on(&self.id, surface);
            let control = blocks::controls(&blocks).find(|control| control.key() == *key);
            self.enter(
                state,
                surface,
                control.ok_or("That is no longer on screen.")?,
                entry,
            )
        })?;
        Ok(match action.filter(|_| dispatch) {
            Some(action) => self.send_action(surface, action).await,
            None => Ack::not_sent(),
        })
    }

    /// Records an entry, and returns the action that it makes, if any.
    pub(super) fn enter(
        &self,
        state: &mut State,
        surface: Surface,
        control: Control,
        entry: Entry,
    ) -> Result<Option<Value>, String> {
        let element = control.element;
        let items = match entry {
            Entry::Files(files) => self.submit_files(state, element, files)?,
            Entry::Values(values) => {
                let given = values.iter().filter(|value| !value.is_empty());
                given
                    .map(|value| item(state, element, value))
                    .collect::<Result<_, _>>()?
            }
        };
        if element
            .number("max_selected_items")
            .is_some_and(|most| items.len() > most)
        {
            return Err("That is more than can be selected.".to_owned());
        }
        let detail = match element.kind() {
            "button" => Value::from_iter(
                ["text", "value", "style", "url"].map(|key| (key, element[key].clone())),
            ),
            "overflow" => json!({"selected_option": items.first()}),
            _ => {
                let value = inputs::state(element, items).unwrap_or_default();
                if let Some(view) = state.view_on(&self.id, surface) {
                    view.entered.insert(control.key(), value.clone());
                    view.errors[control.block.str("block_id")] = Value::Null;
                }
                value
            }
        };
        let (block_id, action_id) = control.key();
        let action = json!({"type": element.kind(), "block_id": block_id, "action_id": action_id})
            .with(detail);
        Ok(control.dispatches().then_some(action))
    }

    fn submit_files(
        &self,
        state: &mut State,
        element: &Value,
        files: Vec<Upload>,
    ) -> Result<Vec<Value>, String> {
        if files.len() > element.number("max_files").unwrap_or(10) {
            return Err("That is more files than this field takes.".to_owned());
        }
        let submit = |file: Upload| {
            let types = element.list("filetypes");
            if !types.is_empty() && !types.contains(&file.extension().into()) {
                return Err(format!(
                    "This field does not take files like {}.",
                    file.name
                ));
            }
            let id = state.add_file(&self.id, file, None);
            state
                .files
                .entry(id.clone())
                .and_modify(|file| file.submitted = true);
            Ok(state.file_json(&id))
        };
        files.into_iter().map(submit).collect()
    }

    pub(super) async fn send_action(&self, surface: Surface, action: Value) -> Ack {
        let payload = self.slack.change(|state| {
            let mut payload = self.payload(state, "block_actions");
            payload["actions"] = json!([json!({"action_ts": state.clock.tick()}).with(action)]);
            let Some((slot, post)) = state.post_on(&self.id, surface) else {
                let view = state.view_on(&self.id, surface).map(|view| OpenView::with_state(view));
                let view = view.unwrap_or_else(|| self.invented_view(state, surface));
                payload["container"] = json!({"type": "view", "view_id": view["id"]});
                payload["view"] = view;
                return payload;
            };
            // An ephemeral message's content is not sent back.
            let message = matches!(surface, Surface::Message(_)).then(|| state.post_json(slot, post));
            let container = json!({"type": "message", "message_ts": post.ts, "channel_id": state[slot].id})
                .with(json!({"is_ephemeral": message.is_none(), "thread_ts": post.thread}));
            payload.with(json!({
                "container": container, "channel": channel(state, slot), "message": message, "state": {"values": {}},
                "response_url": self.response_url(state, slot, Some(surface)),
            }))
        });
        self.interact(&payload).await
    }

    /// An empty view, for a forged request from someone who has none on screen.
    pub(super) fn invented_view(&self, state: &mut State, surface: Surface) -> Value {
        let view = match surface {
            Surface::Modal => {
                json!({"type": "modal", "title": {"type": "plain_text", "text": "Forged"}, "blocks": []})
            }
            _ => json!({"type": "home", "blocks": []}),
        };
        state
            .accept_view(&view, view.kind())
            .map(|view| view.json)
            .unwrap_or(view)
    }
}

fn channel(state: &State, slot: Slot) -> Value {
    json!({"id": state[slot].id, "name": if state[slot].private { "privategroup" } else { &state[slot].name }})
}

/// One given value, as the element's state holds it.
fn item(state: &State, element: &Value, value: &str) -> Result<Value, String> {
    let refuse = || format!("This field does not take {value:?}.");
    let fits = match element.kind() {
        "rich_text_input" => return Ok(Draft::new(value).block(state)),
        "datetimepicker" => return value.parse::<i64>().map(Value::from).map_err(|_| refuse()),
        "overflow" | "checkboxes" | "radio_buttons" | "static_select" | "multi_static_select" => {
            return blocks::options(element)
                .find(|option| option["value"] == value)
                .cloned()
                .ok_or_else(refuse);
        }
        "plain_text_input" => length(value) <= element.number("max_length").unwrap_or(3000),
        "number_input" => value.parse::<f64>().is_ok_and(|number| {
            let bound = |key| element.str(key).parse::<f64>().unwrap_or(number);
            (bound("min_value")..=bound("max_value")).contains(&number)
                && (element.flag("is_decimal_allowed") || number.fract() == 0.0)
        }),
        "datepicker" => chrono::NaiveDate::parse_from_str(value, "%F").is_ok(),
        "timepicker" => chrono::NaiveTime::parse_from_str(value, "%R").is_ok(),
        _ => true,
    };
    fits.then(|| value.into()).ok_or_else(refuse)
}
