//! What the bot asked of Slack, and what came of it.

use std::{collections::BTreeSet, sync::Arc, time::Instant};

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::{Fault, LocalSlack, Message, ids::Slot, workspace::Post};

/// Why Slack says no.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Denial {
    pub code: String,
    /// Present when the bot's own payload is at fault.
    pub mistake: Option<String>,
}

impl Denial {
    pub fn mistake(code: &str, detail: impl Into<String>) -> Self {
        Self {
            code: code.to_owned(),
            mistake: Some(detail.into()),
        }
    }
}

impl From<&str> for Denial {
    fn from(code: &str) -> Self {
        Self {
            code: code.to_owned(),
            mistake: None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Call {
    /// A Web API method, or `response_url`, `upload` or `download`.
    pub method: String,
    pub args: Arc<Value>,
    /// `None` when the call took effect, even if a fault then lost the reply.
    pub error: Option<String>,
    pub fault: Option<Fault>,
    /// On the workspace's clock.
    pub time: DateTime<Utc>,
    pub instant: Instant,
}

/// Something that the bot sent and Slack would not have taken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub method: String,
    pub code: String,
    pub detail: String,
}

#[derive(Default)]
pub(super) struct Log {
    pub calls: Vec<Call>,
    pub refusals: Vec<Refusal>,
    pub deleted: Vec<(Slot, Post)>,
    pub scopes_needed: BTreeSet<&'static str>,
}

impl Log {
    pub fn note(&mut self, method: &str, denial: &Denial) {
        if let Some(detail) = denial.mistake.clone() {
            self.refusals.push(Refusal {
                method: method.to_owned(),
                code: denial.code.clone(),
                detail,
            });
        }
    }
}

impl LocalSlack {
    /// Every call so far, in the order in which they took effect or failed.
    pub fn calls(&self) -> Vec<Call> {
        self.lock().log.calls.clone()
    }

    pub fn calls_to(&self, method: &str) -> Vec<Call> {
        self.lock()
            .log
            .calls
            .iter()
            .filter(|call| call.method == method)
            .cloned()
            .collect()
    }

    /// Returns the calls so far and forgets them, to count those of one interaction.
    pub fn take_calls(&self) -> Vec<Call> {
        std::mem::take(&mut self.lock().log.calls)
    }

    /// The bot's mistakes: bad blocks or arguments, a missing scope, a spent trigger or
    /// `response_url`.
    pub fn refusals(&self) -> Vec<Refusal> {
        self.lock().log.refusals.clone()
    }

    /// The scopes that calls and delivered events have relied on.
    pub fn scopes_needed(&self) -> BTreeSet<&'static str> {
        self.lock().log.scopes_needed.clone()
    }

    pub fn deleted_messages(&self) -> Vec<Message> {
        let state = self.lock();
        state
            .log
            .deleted
            .iter()
            .map(|(slot, post)| Message::of(self, &state, *slot, post))
            .collect()
    }
}
