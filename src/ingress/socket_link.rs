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

use super::{Answer, Request, Router, dispatch, http::MAX_BODY_BYTES, server::MAX_CONNECTIONS};
use crate::{
    error::{Error, Result},
    workspace::Ctx,
};

const PING_EVERY: Duration = Duration::from_secs(2);
/// A half-open connection swallows its share of everyone's clicks until it is found.
const LONGEST_SILENCE: Duration = Duration::from_secs(7);
/// Slack warns about ten seconds before it closes a connection, and may use it until then.
const LINGER: Duration = Duration::from_secs(15);
/// How long a closing connection waits for a moment with nothing in hand.
const WAIT_FOR_A_LULL: Duration = Duration::from_secs(2);
const CLOSING_HANDSHAKE: Duration = Duration::from_secs(1);
/// As many as over HTTP.
const MAX_ENVELOPES_IN_HAND: usize = MAX_CONNECTIONS;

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

pub(super) struct Link {
    /// How many sockets Slack said that the app has, this one included.
    pub counted: i64,
    ctx: Ctx,
    router: Arc<Router>,
    socket: WebSocketStream<Upgraded>,
    /// Each yields the acknowledgement to send, if one is safe.
    in_hand: JoinSet<Option<Value>>,
}

impl Link {
    /// Returns once Slack has said hello.
    pub async fn open(ctx: &Ctx, router: &Arc<Router>, app_token: &SecretString) -> Result<Self> {
        let stream = ctx.slack.open_socket(app_token).await?;
        let limits = WebSocketConfig::default().max_message_size(Some(MAX_BODY_BYTES));
        let mut socket = WebSocketStream::from_raw_socket(stream, Role::Client, Some(limits)).await;
        let greeting = async {
            loop {
                if let Message::Text(text) = socket.next().await?.ok()? {
                    let frame: Frame<'_> = serde_json::from_str(&text).ok()?;
                    return Some((
                        frame.r#type,
                        frame.reason,
                        frame.num_connections.unwrap_or(1),
                    ));
                }
            }
        };
        match timeout(LONGEST_SILENCE, greeting).await.ok().flatten() {
            Some((kind, _, counted)) if kind == "hello" => Ok(Self {
                counted,
                ctx: ctx.clone(),
                router: router.clone(),
                socket,
                in_hand: JoinSet::new(),
            }),
            Some((_, Some(reason), _)) => Err(Error::fault(format!("Slack answered {reason}"))),
            _ => Err(Error::fault("Slack did not say hello")),
        }
    }

    /// Serves until Slack is done with it, it breaks, or `close`. Drops `ask_for_next` as soon as
    /// another is needed.
    pub async fn serve(mut self, ask_for_next: oneshot::Sender<()>, close: CancellationToken) {
        match self.converse(Some(ask_for_next), &close).await {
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

    async fn converse(
        &mut self,
        mut ask_for_next: Option<oneshot::Sender<()>>,
        close: &CancellationToken,
    ) -> Result<()> {
        let mut pings = tokio::time::interval(PING_EVERY);
        pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut heard = Instant::now();
        let (mut replaced, mut closing) = (None::<Instant>, None::<Instant>);
        while closing.is_none() || !self.in_hand.is_empty() {
            tokio::select! {
                biased;
                () = close.cancelled(), if closing.is_none() => closing = Some(Instant::now()),
                Some(handled) = self.in_hand.join_next() => {
                    if let Ok(Some(ack)) = handled {
                        self.send(Message::text(ack.to_string())).await?;
                    }
                }
                incoming = self.socket.next() => {
                    heard = Instant::now();
                    match incoming.transpose()? {
                        Some(Message::Text(text)) => {
                            let has_time = closing.is_none_or(|since| since.elapsed() < WAIT_FOR_A_LULL);
                            if let Some(reason) = self.receive(&text, has_time) {
                                tracing::info!(reason, "Slack asks for a new socket");
                                ask_for_next.take();
                                replaced.get_or_insert(heard);
                            }
                        }
                        Some(Message::Close(_)) | None => break,
                        Some(_) => {}
                    }
                }
                _ = pings.tick() => {
                    if heard.elapsed() > LONGEST_SILENCE {
                        return Err(Error::fault("no answer to pings"));
                    }
                    if replaced.is_some_and(|since| since.elapsed() > LINGER) {
                        closing.get_or_insert_with(Instant::now);
                    }
                    self.send(Message::Ping(Default::default())).await?;
                }
            }
        }
        Ok(())
    }

    async fn send(&mut self, message: Message) -> Result<()> {
        let sent = timeout(LONGEST_SILENCE, self.socket.send(message)).await;
        Ok(sent.map_err(|_| Error::fault("Slack has stopped reading"))??)
    }

    /// Returns Slack's reason if it is giving the connection up.
    fn receive(&mut self, text: &str, has_time: bool) -> Option<String> {
        match serde_json::from_str::<Frame<'_>>(text) {
            Ok(frame) if frame.r#type == "disconnect" => {
                return Some(frame.reason.unwrap_or_default());
            }
            Ok(_) if !has_time || self.in_hand.len() >= MAX_ENVELOPES_IN_HAND => {
                leave_unacknowledged("busy")
            }
            Ok(frame) => match frame.request().zip(frame.envelope_id) {
                Some((request, id)) => self.take(id, request),
                None => leave_unacknowledged("unreadable"),
            },
            Err(_) => leave_unacknowledged("unreadable"),
        }
        None
    }

    fn take(&mut self, envelope_id: String, request: Request) {
        let (ctx, router) = (self.ctx.clone(), self.router.clone());
        self.in_hand.spawn(async move {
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

/// Slack then sends an event again, or shows the person that their request failed.
fn leave_unacknowledged(reason: &'static str) {
    tracing::warn!(reason, "left an envelope unacknowledged");
    metrics::counter!("tilbot_socket_refused_total", "reason" => reason).increment(1);
}
