//! What a member does on the page, carried out by the driver that the tests use.

use axum::{Json, extract, http::StatusCode};
use serde::Deserialize;

use super::Page;
use crate::sim::{
    Ack, Draft, LocalSlack, Upload,
    driver::Entry,
    ids::{MessageRef, Ts},
    workspace::Surface,
};

#[derive(Deserialize)]
pub(super) struct Act {
    member: String,
    channel: String,
    /// The message acted on, or the thread written in.
    ts: Option<String>,
    #[serde(default)]
    files: Vec<Attachment>,
    #[serde(flatten)]
    deed: Deed,
}

#[derive(Deserialize)]
struct Attachment {
    name: String,
    hex: String,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Deed {
    OpenTab {
        tab: String,
    },
    Say {
        text: String,
    },
    Command {
        text: String,
    },
    Edit {
        text: String,
    },
    Delete,
    React {
        name: String,
        add: bool,
    },
    Shortcut {
        callback_id: String,
    },
    Operate {
        surface: Place,
        block_id: String,
        action_id: String,
        values: Option<Vec<String>>,
        dispatch: bool,
    },
    Submit,
    Close {
        all: bool,
    },
    Clock {
        button: usize,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Place {
    Home,
    Modal,
    Message,
    Ephemeral,
}

/// Answers 204, or 422 with words for the member.
pub(super) async fn act(
    extract::State(slack): extract::State<LocalSlack>,
    Json(act): Json<Act>,
) -> Result<StatusCode, (StatusCode, String)> {
    let page = slack.page().map_err(|status| (status, String::new()))?;
    let problem = match carry_out(&slack, &page, act).await {
        Ok(ack) if ack.is_ok() || ack.failure == Ack::not_sent().failure => {
            return Ok(StatusCode::NO_CONTENT);
        }
        Ok(ack) => format!(
            "tilbot did not respond ({}).",
            ack.failure.map_or(ack.status.to_string(), str::to_owned)
        ),
        Err(problem) => problem,
    };
    Err((StatusCode::UNPROCESSABLE_ENTITY, problem))
}

async fn carry_out(slack: &LocalSlack, page: &Page, act: Act) -> Result<Ack, String> {
    let (member, slot) = {
        let state = slack.lock();
        let (id, _) = state
            .people
            .get_key_value(act.member.as_str())
            .ok_or("There is no such member.")?;
        let slot = state
            .slots
            .get(act.channel.as_str())
            .filter(|slot| state.can_see(id, &state[**slot]));
        (
            slack.acting_as(id.clone()),
            *slot.ok_or("There is no such channel.")?,
        )
    };
    let ts = act.ts.as_deref().and_then(Ts::parse);
    let message = ts
        .map(|ts| MessageRef { slot, ts })
        .ok_or("No message was named.");
    let decode =
        |file: &Attachment| hex::decode(&file.hex).map(|bytes| Upload::new(&file.name, bytes));
    let files: Vec<_> = act
        .files
        .iter()
        .map(decode)
        .collect::<Result<_, _>>()
        .map_err(|error| error.to_string())?;
    match act.deed {
        Deed::OpenTab { tab } => Ok(member.open_tab(&tab).await),
        // The message is posted whatever the bot answers, and Slack retries its event.
        Deed::Say { text } => {
            let draft = files.into_iter().fold(Draft::new(text), Draft::file);
            member.write(slot, ts, draft).await.map(|_| Ack::not_sent())
        }
        Deed::Command { .. } if ts.is_some() => {
            Err("Slash commands do not work in threads.".to_owned())
        }
        Deed::Command { text } => Ok(member.command_in(slot, &text).await),
        Deed::Edit { text } => member.rewrite(message?, Some(text.into())).await,
        Deed::Delete => member.rewrite(message?, None).await,
        Deed::React { name, add } => member.set_reaction(message?, &name, add).await,
        Deed::Shortcut { callback_id } => member.shortcut_at(&callback_id, message?).await,
        Deed::Operate {
            surface,
            block_id,
            action_id,
            values,
            dispatch,
        } => {
            let surface = match surface {
                Place::Home => Surface::Home,
                Place::Modal => Surface::Modal,
                Place::Message => Surface::Message(message?),
                Place::Ephemeral => Surface::Ephemeral(message?.ts),
            };
            let entry = values.map_or(Entry::Files(files), Entry::Values);
            member
                .operate(surface, &(block_id, action_id), entry, dispatch)
                .await
        }
        Deed::Submit => member.submit_modal().await,
        Deed::Close { all } => member.dismiss_modal(all).await,
        Deed::Clock { button } => {
            let (_, press) = page
                .clock_buttons
                .get(button)
                .ok_or("There is no such button.")?;
            // Closing the page must not stop the clock halfway through a move.
            tokio::spawn(press())
                .await
                .map(|()| Ack::not_sent())
                .map_err(|error| error.to_string())
        }
    }
}
