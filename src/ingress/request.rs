//! What a person can ask of the bot, and what a handler can answer.

use std::str::FromStr;

use slack_morphism::prelude::*;

use super::{Event, Form};
use crate::{
    error::Result,
    ids::{ChannelId, TeamId, Ts, UserId},
    refusal,
    slack::{Content, Message, Posted},
};

pub enum Request {
    Command(Caller, Command),
    Click(Caller, Click),
    Submission(Caller, Submission),
    Shortcut(Caller, Shortcut),
    /// With the workspaces and organisations that Slack says it concerns.
    Event(Vec<TeamId>, Event),
    /// Slack's test of the request URL.
    Challenge(String),
    /// A kind that we do not handle.
    Other,
}

/// Who asks, as far as the payload says.
pub struct Caller {
    pub user: UserId,
    /// Their own workspace, which in a shared channel may be another company's.
    pub home_team: Option<TeamId>,
    /// The workspace and organisation where it happened.
    pub teams: Vec<TeamId>,
}

#[derive(Clone)]
pub struct Command {
    /// Everything after `/til`, as mrkdwn.
    pub text: String,
    pub trigger: SlackTriggerId,
    pub response_url: Option<SlackResponseUrl>,
}

impl Command {
    /// The first word and the rest.
    pub fn split(&self) -> (&str, &str) {
        let text = self.text.trim();
        text.split_once(char::is_whitespace)
            .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
    }
}

#[derive(Clone)]
pub struct Click {
    pub action: String,
    /// A button's value, the chosen option's, or what was typed or picked.
    pub value: String,
    /// Orders clicks, whichever pod gets them.
    pub at: Ts,
    pub trigger: SlackTriggerId,
    /// Only for clicks on messages.
    pub response_url: Option<SlackResponseUrl>,
    pub message: Option<ClickedMessage>,
    pub modal: Option<OpenModal>,
}

impl Click {
    /// The value as an id or the like. It comes from the client: authorise whatever it names.
    pub fn parse<T: FromStr>(&self) -> Result<T> {
        self.value.parse().map_err(|_| refusal!("error-stale"))
    }
}

#[derive(Clone)]
pub struct ClickedMessage {
    pub channel: ChannelId,
    pub ts: Ts,
    pub thread_ts: Option<Ts>,
    pub ephemeral: bool,
}

#[derive(Clone)]
pub struct OpenModal {
    pub id: SlackViewId,
    /// Its `private_metadata`.
    pub metadata: String,
    pub form: Form,
}

impl OpenModal {
    /// The metadata as an id or the like. Authorise whatever it names.
    pub fn parse<T: FromStr>(&self) -> Result<T> {
        self.metadata.parse().map_err(|_| refusal!("error-stale"))
    }
}

pub struct Submission {
    pub callback: String,
    pub modal: OpenModal,
    /// The block ids of its inputs, under which an error can be shown.
    pub fields: Vec<String>,
}

pub struct Shortcut {
    pub callback: String,
    pub channel: ChannelId,
    pub channel_name: String,
    pub message: Message,
    pub trigger: SlackTriggerId,
    pub response_url: Option<SlackResponseUrl>,
}

/// A handler's answer, given once its changes are committed.
pub enum Ack {
    /// Nothing to say. A submitted modal closes.
    Done,
    /// Shown to this person alone.
    Tell(Content),
    /// Like `Tell`, but in place of the ephemeral message or modal that was clicked.
    Replace(Content),
    /// Opens on top of whatever was clicked or submitted.
    Open(SlackModalView),
    /// Takes the place of the modal that was clicked or submitted.
    Redraw(SlackModalView),
    /// Closes every open modal after a submission.
    CloseAll,
}

impl Ack {
    pub fn words(text: impl AsRef<str>) -> Self {
        Self::Tell(Content::words(text.as_ref()))
    }
}

impl ClickedMessage {
    /// The first message of the thread that this is a reply in.
    pub(super) fn thread(&self) -> Option<Posted> {
        let root = self.thread_ts.clone().filter(|root| *root != self.ts)?;
        Some(Posted {
            channel: self.channel.clone(),
            ts: root,
        })
    }
}
