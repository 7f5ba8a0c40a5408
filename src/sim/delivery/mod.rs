//! Getting requests to the bot: signed HTTP to named pods, or Socket Mode.

mod events;
mod http;
mod socket;

use std::time::{Duration, Instant};

use serde_json::Value;

pub(super) use self::{events::Event, http::client, socket::routes};
pub use self::{events::Events, http::Signature};
use super::LocalSlack;

/// How the bot answered a request.
#[derive(Clone, Debug, Default)]
pub struct Ack {
    /// The HTTP status, 200 for an acknowledged envelope, or 0 when no answer came.
    pub status: u16,
    pub body: String,
    pub latency: Duration,
    /// Why no answer came, in the words of `x-slack-retry-reason`, or `not_sent`.
    pub failure: Option<&'static str>,
    no_retry: bool,
}

impl Ack {
    pub fn is_ok(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// The body as JSON, or null.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }

    pub(super) fn not_sent() -> Self {
        Self::failed("not_sent")
    }

    fn failed(reason: &'static str) -> Self {
        Self {
            failure: Some(reason),
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Request<'a> {
    /// With the number and the reason of a retry.
    Event(&'a Value, Option<(usize, &'static str)>),
    Interaction(&'a Value),
    Command(&'a Value),
}

#[derive(Default)]
pub(super) struct Delivery {
    /// Names and base URLs.
    pods: Vec<(String, String)>,
    sockets: socket::Sockets,
    events: events::Backlog,
    turn: usize,
}

impl Delivery {
    /// The next in turn among the ways in that belong to `pod`, or among all.
    fn choose<'a, T>(
        turn: &mut usize,
        ways: &'a [(String, T)],
        pod: Option<&str>,
    ) -> Option<&'a T> {
        let fitting: Vec<_> = ways
            .iter()
            .filter(|(name, _)| pod.is_none_or(|pod| pod == name))
            .collect();
        let chosen = fitting.get(turn.checked_rem(fitting.len())?)?;
        *turn += 1;
        Some(&chosen.1)
    }
}

impl LocalSlack {
    /// Sends requests to `{base_url}/slack/events`. Adding a name again changes its address.
    pub fn add_pod(&self, name: &str, base_url: &str) {
        self.remove_pod(name);
        self.lock()
            .delivery
            .pods
            .push((name.to_owned(), base_url.trim_end_matches('/').to_owned()));
    }

    pub fn remove_pod(&self, name: &str) {
        self.lock()
            .delivery
            .pods
            .retain(|(existing, _)| existing != name);
    }

    /// One attempt. Once the app has opened a socket it gets nothing over HTTP, as in Slack.
    pub(super) async fn send(&self, request: Request<'_>, pod: Option<&str>) -> Ack {
        let over_socket = self.lock().delivery.sockets.enabled;
        if over_socket {
            self.timed(self.send_envelope(request, pod)).await
        } else {
            self.timed(self.send_http(request, pod)).await
        }
    }

    async fn timed(&self, attempt: impl Future<Output = Ack>) -> Ack {
        let _busy = self.busy();
        let deadline = self.lock().config.deadline;
        let started = Instant::now();
        let ack = tokio::time::timeout(deadline, attempt)
            .await
            .unwrap_or_else(|_| Ack::failed("http_timeout"));
        Ack {
            latency: started.elapsed(),
            ..ack
        }
    }
}
