//! From Slack's payloads to a [`Request`]. Only the fields that we use are read: slack-morphism's
//! models require a `team`, which may be null, and lose rich text and a click's form.

use serde::{Deserialize, de::Error as _};
use serde_json::{Value, value::RawValue};
use slack_morphism::prelude::*;

use super::{
    Caller, Click, ClickedMessage, Command, Event, Form, OpenModal, Request, Shortcut, Submission,
    form,
};
use crate::{
    ids::{ChannelId, TeamId, Ts, UserId},
    slack::lenient::{self, Unreadable},
};

#[derive(Deserialize)]
struct EventWrapper {
    challenge: Option<String>,
    team_id: Option<TeamId>,
    enterprise_id: Option<TeamId>,
    #[serde(default)]
    authorizations: Vec<Authorization>,
    #[serde(default)]
    event: Value,
}

#[derive(Deserialize)]
struct Authorization {
    team_id: Option<TeamId>,
}

/// A slash command's fields, which are the same in a form body and in a socket's JSON.
#[derive(Deserialize)]
pub(super) struct CommandFields {
    user_id: UserId,
    team_id: Option<TeamId>,
    enterprise_id: Option<TeamId>,
    #[serde(default)]
    text: String,
    trigger_id: SlackTriggerId,
    response_url: Option<String>,
}

#[derive(Deserialize)]
struct Interaction<'a> {
    r#type: &'a str,
    user: InteractionUser,
    team: Option<Named<TeamId>>,
    enterprise: Option<Named<TeamId>>,
    channel: Option<Named<ChannelId>>,
    trigger_id: Option<SlackTriggerId>,
    response_url: Option<String>,
    callback_id: Option<String>,
    container: Option<Container>,
    #[serde(default)]
    actions: Vec<Value>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    #[serde(borrow)]
    view: Option<View<'a>>,
}

#[derive(Deserialize)]
struct InteractionUser {
    id: UserId,
    team_id: Option<TeamId>,
}

#[derive(Deserialize)]
struct Named<Id> {
    id: Id,
    #[serde(default)]
    name: String,
}

#[derive(Deserialize)]
struct Container {
    channel_id: Option<ChannelId>,
    message_ts: Option<Ts>,
    thread_ts: Option<Ts>,
    #[serde(default)]
    is_ephemeral: bool,
}

#[derive(Deserialize)]
struct View<'a> {
    id: Option<SlackViewId>,
    #[serde(default)]
    r#type: String,
    #[serde(default)]
    callback_id: String,
    #[serde(default)]
    private_metadata: String,
    #[serde(default)]
    state: Form,
    /// Most of a click's bytes, and wanted only for a submission.
    #[serde(borrow)]
    blocks: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Block {
    r#type: String,
    block_id: Option<String>,
}

impl Request {
    pub(super) fn from_event(json: &str) -> Result<Self, Unreadable> {
        Self::read_event(json)
            .inspect_err(|error| tracing::warn!(field = error.path, "cannot read an event"))
    }

    fn read_event(json: &str) -> Result<Self, Unreadable> {
        let wrapper: EventWrapper = lenient::read(json)?;
        if let Some(challenge) = wrapper.challenge {
            return Ok(Self::Challenge(challenge));
        }
        let authorized = wrapper
            .authorizations
            .into_iter()
            .map(|authorization| authorization.team_id);
        let teams = [wrapper.team_id, wrapper.enterprise_id]
            .into_iter()
            .chain(authorized)
            .flatten()
            .collect();
        Ok(Event::read(&wrapper.event)?.map_or(Self::Other, |event| Self::Event(teams, event)))
    }

    pub(super) fn from_command(fields: CommandFields) -> Self {
        let teams = [fields.team_id, fields.enterprise_id]
            .into_iter()
            .flatten()
            .collect();
        let response_url = response_url(fields.response_url);
        let command = Command {
            text: fields.text,
            trigger: fields.trigger_id,
            response_url,
        };
        Self::Command(
            Caller {
                user: fields.user_id,
                home_team: None,
                teams,
            },
            command,
        )
    }

    pub(super) fn from_interaction(json: &str) -> serde_json::Result<Self> {
        let json = lenient::whole_characters(json);
        let payload: Interaction<'_> = serde_json::from_str(&json)?;
        let caller = payload.caller();
        Ok(match payload.r#type {
            "block_actions" => Self::Click(caller, payload.into_click()?),
            "view_submission" => Self::Submission(caller, payload.into_submission()?),
            "message_action" => Self::Shortcut(caller, payload.into_shortcut()?),
            _ => Self::Other,
        })
    }
}

impl Interaction<'_> {
    fn caller(&self) -> Caller {
        let teams = self.team.iter().chain(&self.enterprise);
        Caller {
            user: self.user.id.clone(),
            home_team: self.user.team_id.clone(),
            teams: teams.map(|team| team.id.clone()).collect(),
        }
    }

    fn into_click(self) -> serde_json::Result<Click> {
        let action = required(self.actions.first(), "actions")?;
        let text = |key| action[key].as_str().unwrap_or_default().to_owned();
        let modal = self.view.filter(|view| view.r#type == "modal");
        Ok(Click {
            action: text("action_id"),
            value: form::single_value(action).to_owned(),
            at: text("action_ts").into(),
            message: self.container.and_then(Container::into_message),
            modal: modal.and_then(View::into_modal),
            trigger: self.trigger_id.unwrap_or_else(|| "".into()),
            response_url: response_url(self.response_url),
        })
    }

    fn into_submission(self) -> serde_json::Result<Submission> {
        let view = required(self.view, "view")?;
        let blocks: Vec<Block> = serde_json::from_str(view.blocks.map_or("[]", RawValue::get))?;
        let inputs = blocks.into_iter().filter(|block| block.r#type == "input");
        Ok(Submission {
            callback: view.callback_id.clone(),
            fields: inputs.filter_map(|block| block.block_id).collect(),
            modal: required(view.into_modal(), "id")?,
        })
    }

    fn into_shortcut(self) -> serde_json::Result<Shortcut> {
        let channel = required(self.channel, "channel")?;
        let message = required(self.message, "message")?;
        Ok(Shortcut {
            callback: self.callback_id.unwrap_or_default(),
            channel: channel.id,
            channel_name: channel.name,
            message: serde_json::from_str(message.get())?,
            trigger: self.trigger_id.unwrap_or_else(|| "".into()),
            response_url: response_url(self.response_url),
        })
    }
}

fn required<T>(value: Option<T>, field: &'static str) -> serde_json::Result<T> {
    value.ok_or_else(|| serde_json::Error::missing_field(field))
}

impl Container {
    fn into_message(self) -> Option<ClickedMessage> {
        Some(ClickedMessage {
            channel: self.channel_id?,
            ts: self.message_ts?,
            thread_ts: self.thread_ts,
            ephemeral: self.is_ephemeral,
        })
    }
}

impl View<'_> {
    fn into_modal(self) -> Option<OpenModal> {
        Some(OpenModal {
            id: self.id?,
            metadata: self.private_metadata,
            form: self.state,
        })
    }
}

fn response_url(url: Option<String>) -> Option<SlackResponseUrl> {
    url?.parse().ok().map(SlackResponseUrl)
}
