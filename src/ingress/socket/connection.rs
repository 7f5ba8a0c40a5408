//! One Socket Mode connection: envelopes in, acknowledgements out.

use std::{sync::Arc, time::Duration};

use futures::{SinkExt, StreamExt};
use reqwest::Upgraded;
use secrecy::SecretString;
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use tokio::{
    sync::oneshot,
    task::JoinSet,
    time::{Instant, MissedTickBehavior, timeout},
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Message,
        protocol::{Role, WebSocketConfig},
    },
};
use tokio_util::sync::CancellationToken;

use crate::{
    error::{Error, Result},
    ingress::{Answer, Request, Router, dispatch, http::MAX_BODY_BYTES, server::MAX_CONNECTIONS},
    workspace::Ctx,
};

const PING_EVERY: Duration = Duration::from_secs(2);
/// A half-open connection swallows its share of everyone's clicks until it is found.
const MAX_SILENCE: Duration = Duration::from_secs(7);
/// Slack warns about ten seconds before it closes a connection, and may use it until then.
const LINGER: Duration = Duration::from_secs(15);
/// A closing connection ends once no request is in flight, and accepts new ones for this long.
const ACCEPT_WHILE_CLOSING: Duration = Duration::from_secs(2);
const CLOSING_HANDSHAKE: Duration = Duration::from_secs(1);
/// As many as over HTTP.
const MAX_ENVELOPES_IN_FLIGHT: usize = MAX_CONNECTIONS;

#[derive(Deserialize)]
struct Frame<'a> {
    r#type: String,
    reason: Option<String>,
    num_connections: Option<i64>,
    envelope_id: Option<String>,
    #[serde(borrow)]
    payload: Option<&'a RawValue>,
}

impl Frame<'_> {
    fn request(&self) -> Option<Request> {
        let payload = self.payload?.get();
        match self.r#type.as_str() {
            "events_api" => Request::from_event(payload).ok(),
            "interactive" => Request::from_interaction(payload).ok(),
            "slash_commands" => serde_json::from_str(payload)
                .ok()
                .map(Request::from_command),
            _ => None,
        }
    }
}

pub(super) struct Connection {
    /// How many sockets Slack said that the app has, this one included.
    pub counted_by_slack: i64,
    ctx: Ctx,
    router: Arc<Router>,
    socket: WebSocketStream<Upgraded>,
    /// Each yields the acknowledgement to send, if one is safe.
    in_flight: JoinSet<Option<Value>>,
}

impl Connection {
    /// Returns once Slack has said hello.
    pub async fn open(ctx: &Ctx, router: &Arc<Router>, app_token: &SecretString) -> Result<Self> {
        let stream = ctx.slack.open_socket(app_token).await?;
        let limits = WebSocketConfig::default().max_message_size(Some(MAX_BODY_BYTES));
        let mut socket = WebSocketStream::from_raw_socket(stream, Role::Client, Some(limits)).await;
        let greeting = timeout(MAX_SILENCE, read_greeting(&mut socket)).await;
        let counted_by_slack = greeting.unwrap_or_else(|_| Err(no_hello()))?;
        Ok(Self {
            counted_by_slack,
            ctx: ctx.clone(),
            router: router.clone(),
            socket,
            in_flight: JoinSet::new(),
        })
    }

    /// Serves until Slack is done with it, it breaks, or `close`. Drops `request_successor` as soon
    /// as another connection is needed.
    pub async fn serve(mut self, request_successor: oneshot::Sender<()>, close: CancellationToken) {
        match self.exchange_frames(Some(request_successor), &close).await {
            Ok(()) => {
                let handshake = async {
                    self.socket.close(None).await.ok();
                    // Hanging up on unread bytes resets the connection, which could take the last
                    // acks with it.
                    while let Some(Ok(_)) = self.socket.next().await {}
                };
                timeout(CLOSING_HANDSHAKE, handshake).await.ok();
            }
            Err(error) => tracing::warn!(%error, "the socket to Slack broke"),
        }
    }

    async fn exchange_frames(
        &mut self,
        mut request_successor: Option<oneshot::Sender<()>>,
        close: &CancellationToken,
    ) -> Result<()> {
        let mut pings = tokio::time::interval(PING_EVERY);
        pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut last_heard = Instant::now();
        let mut warned_at: Option<Instant> = None;
        let mut closing_since: Option<Instant> = None;
        while closing_since.is_none() || !self.in_flight.is_empty() {
            tokio::select! {
                biased;
                () = close.cancelled(), if closing_since.is_none() => {
                    closing_since = Some(Instant::now());
                }
                Some(handled) = self.in_flight.join_next() => {
                    if let Ok(Some(ack)) = handled {
                        self.send(Message::text(ack.to_string())).await?;
                    }
                }
                incoming = self.socket.next() => {
                    last_heard = Instant::now();
                    let text = match incoming.transpose()? {
                        Some(Message::Text(text)) => text,
                        Some(Message::Close(_)) | None => break,
                        Some(_) => continue,
                    };
                    if let Some(reason) = self.receive(&text, closing_since) {
                        tracing::info!(reason, "Slack asks for a new socket");
                        request_successor.take();
                        warned_at.get_or_insert(last_heard);
                    }
                }
                _ = pings.tick() => {
                    if last_heard.elapsed() > MAX_SILENCE {
                        return Err(Error::fault("no answer to pings"));
                    }
                    if warned_at.is_some_and(|time| time.elapsed() > LINGER) {
                        closing_since.get_or_insert_with(Instant::now);
                    }
                    self.send(Message::Ping(Default::default())).await?;
                }
            }
        }
        Ok(())
    }

    async fn send(&mut self, message: Message) -> Result<()> {
        let sent = timeout(MAX_SILENCE, self.socket.send(message)).await;
        Ok(sent.map_err(|_| Error::fault("Slack has stopped reading"))??)
    }

    /// Returns Slack's reason if it is giving the connection up.
    fn receive(&mut self, text: &str, closing_since: Option<Instant>) -> Option<String> {
        let is_accepting = closing_since.is_none_or(|since| since.elapsed() < ACCEPT_WHILE_CLOSING);
        match serde_json::from_str::<Frame<'_>>(text) {
            Ok(frame) if frame.r#type == "disconnect" => {
                return Some(frame.reason.unwrap_or_default());
            }
            Ok(_) if !is_accepting || self.in_flight.len() >= MAX_ENVELOPES_IN_FLIGHT => {
                leave_unacknowledged("busy")
            }
            Ok(frame) => match frame.request().zip(frame.envelope_id) {
                Some((request, id)) => self.start_request(id, request),
                None => leave_unacknowledged("unreadable"),
            },
            Err(_) => leave_unacknowledged("unreadable"),
        }
        None
    }

    fn start_request(&mut self, envelope_id: String, request: Request) {
        let ctx = self.ctx.clone();
        let router = self.router.clone();
        self.in_flight.spawn(async move {
            match dispatch(&ctx, &router, request).await {
                Answer::Ack(Some(payload)) => {
                    Some(json!({ "envelope_id": envelope_id, "payload": payload }))
                }
                Answer::Ack(None) => Some(json!({ "envelope_id": envelope_id })),
                Answer::NoAck => None,
            }
        });
    }
}

/// Waits for the first frame, which must be `hello`, and returns its count of sockets.
async fn read_greeting(socket: &mut WebSocketStream<Upgraded>) -> Result<i64> {
    while let Some(Ok(message)) = socket.next().await {
        let Message::Text(text) = message else {
            continue;
        };
        let frame: Frame<'_> = serde_json::from_str(&text).map_err(|_| no_hello())?;
        return match frame.reason {
            _ if frame.r#type == "hello" => Ok(frame.num_connections.unwrap_or(1)),
            Some(reason) => Err(Error::fault(format!("Slack answered {reason}"))),
            None => Err(no_hello()),
        };
    }
    Err(no_hello())
}

fn no_hello() -> Error {
    Error::fault("Slack did not say hello")
}

/// Slack then sends an event again, or shows the person that their request failed.
fn leave_unacknowledged(reason: &'static str) {
    tracing::warn!(reason, "left an envelope unacknowledged");
    metrics::counter!("tilbot_socket_refused_total", "reason" => reason).increment(1);
}
