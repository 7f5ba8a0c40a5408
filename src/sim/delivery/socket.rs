//! Socket Mode.

use std::{collections::HashMap, time::Duration};

use axum::{
    Router,
    extract::{
        self, Path, WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::get,
};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use super::{Ack, Delivery, Request};
use crate::sim::{APP_ID, LocalSlack, json::Json, log::Denial, workspace::State};

const TOKEN_PREFIX: &str = "xapp-local-";
const MAX_SOCKETS: usize = 10;
const PING_EVERY: Duration = Duration::from_secs(10);
/// How long a socket stays open for late acknowledgements after being told to reconnect.
const CLOSING_TIME: Duration = Duration::from_secs(10);

enum Order {
    Send(Value, oneshot::Sender<Value>),
    Refresh,
    GoSilent,
}

#[derive(Default)]
pub(super) struct Sockets {
    pub enabled: bool,
    /// The pod that each unused ticket was given to.
    tickets: HashMap<String, String>,
    /// Those whose other end has died, and that Slack has yet to notice.
    dead: usize,
    open: Vec<(String, mpsc::UnboundedSender<Order>)>,
}

pub(in crate::sim) fn routes() -> Router<LocalSlack> {
    Router::new().route("/link/{ticket}", get(connect))
}

impl State {
    pub fn open_socket(&mut self, args: &Value) -> Result<Value, Denial> {
        let token = args.str("token");
        let refusal = if token == self.bot_token {
            "not_allowed_token_type"
        } else {
            "invalid_auth"
        };
        let pod = token.strip_prefix(TOKEN_PREFIX).ok_or(refusal)?;
        let ticket = self.next_id("ticket");
        let url = format!(
            "{}/link/{ticket}?app_id={APP_ID}",
            self.url.replacen("http", "ws", 1)
        );
        self.delivery.sockets.tickets.insert(ticket, pod.to_owned());
        Ok(json!({"url": url}))
    }
}

async fn connect(
    extract::State(slack): extract::State<LocalSlack>,
    Path(ticket): Path<String>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let pod = slack.lock().delivery.sockets.tickets.remove(&ticket);
    let Some(pod) = pod else {
        return StatusCode::UNAUTHORIZED.into_response();
    };
    upgrade.on_upgrade(move |socket| async move {
        let (sender, orders) = mpsc::unbounded_channel();
        let count = {
            let sockets = &mut slack.lock().delivery.sockets;
            sockets.enabled = true;
            sockets.open.push((pod, sender));
            sockets.open.len() + sockets.dead
        };
        // An error means that the other end is gone, which ends the socket like a close.
        let _ = converse(socket, orders, count).await;
        slack
            .lock()
            .delivery
            .sockets
            .open
            .retain(|(_, sender)| !sender.is_closed());
    })
}

fn frame(value: &Value) -> Message {
    Message::text(value.to_string())
}

async fn converse(
    mut socket: WebSocket,
    mut orders: mpsc::UnboundedReceiver<Order>,
    count: usize,
) -> Result<(), axum::Error> {
    let disconnect = |reason| {
        frame(&json!({"type": "disconnect", "reason": reason, "debug_info": {"host": "local"}}))
    };
    if count > MAX_SOCKETS {
        return socket.send(disconnect("too_many_websockets")).await;
    }
    let hello = json!({
        "type": "hello", "num_connections": count, "connection_info": {"app_id": APP_ID},
        "debug_info": {"host": "local", "build_number": 1, "approximate_connection_time": 18060},
    });
    socket.send(frame(&hello)).await?;
    let mut unacknowledged = HashMap::new();
    let mut closing = false;
    loop {
        tokio::select! {
            order = orders.recv(), if !closing => match order {
                Some(Order::Send(envelope, reply)) => {
                    unacknowledged.retain(|_, waiting: &mut oneshot::Sender<Value>| !waiting.is_closed());
                    unacknowledged.insert(envelope.str("envelope_id").to_owned(), reply);
                    socket.send(frame(&envelope)).await?;
                }
                Some(Order::Refresh) | None => {
                    closing = true;
                    socket.send(disconnect("refresh_requested")).await?;
                }
                Some(Order::GoSilent) => break,
            },
            incoming = socket.recv() => match incoming.transpose()? {
                Some(Message::Text(text)) => {
                    let mut ack: Value = serde_json::from_str(&text).unwrap_or_default();
                    if let Some(reply) = unacknowledged.remove(ack.str("envelope_id")) {
                        let _ = reply.send(ack["payload"].take());
                    }
                }
                Some(_) => {}
                None => return Ok(()),
            },
            () = tokio::time::sleep(if closing { CLOSING_TIME } else { PING_EVERY }) => {
                if closing {
                    return socket.send(Message::Close(None)).await;
                }
                socket.send(Message::Ping(Default::default())).await?;
            }
        }
    }
    // Half-open: the connection stays, and nothing is read or written, not even a pong.
    std::future::pending().await
}

impl LocalSlack {
    /// The app token for a pod. Its name is what [`Member::via`](crate::sim::Member::via) takes.
    pub fn app_token(&self, pod: &str) -> String {
        format!("{TOKEN_PREFIX}{pod}")
    }

    /// The pod behind each working socket.
    pub fn sockets(&self) -> Vec<String> {
        self.lock()
            .delivery
            .sockets
            .open
            .iter()
            .map(|(pod, _)| pod.clone())
            .collect()
    }

    /// Tells every socket to reconnect, and sends no more envelopes on it.
    pub fn refresh_sockets(&self) {
        self.retire_sockets(|| Order::Refresh);
    }

    /// Leaves every socket half-open. Requests fail until the bot notices and connects again.
    pub fn silence_sockets(&self) {
        self.retire_sockets(|| Order::GoSilent);
    }

    /// Has `hello` count this many sockets beside the working ones, as Slack does with dead ones.
    pub fn count_dead_sockets(&self, count: usize) {
        self.lock().delivery.sockets.dead = count;
    }

    fn retire_sockets(&self, order: fn() -> Order) {
        for (_, socket) in self.lock().delivery.sockets.open.drain(..) {
            let _ = socket.send(order());
        }
    }

    pub(super) async fn send_envelope(&self, request: Request<'_>, pod: Option<&str>) -> Ack {
        let mut envelope = match request {
            Request::Event(payload, retry) => {
                let (attempt, reason) = retry.unwrap_or((0, ""));
                json!({"type": "events_api", "payload": payload, "accepts_response_payload": false,
                       "retry_attempt": attempt, "retry_reason": reason})
            }
            Request::Interaction(payload) => json!({"type": "interactive", "payload": payload,
                                                    "accepts_response_payload": payload.kind() == "view_submission"}),
            Request::Command(payload) => {
                json!({"type": "slash_commands", "payload": payload, "accepts_response_payload": true})
            }
        };
        let takes_payload = envelope.flag("accepts_response_payload");
        let (reply, answer) = oneshot::channel();
        {
            let mut state = self.lock();
            envelope["envelope_id"] = state.next_id("envelope-").into();
            let Delivery {
                pods,
                sockets,
                turn,
                ..
            } = &mut state.delivery;
            // Two names for one address are one pod, whose socket goes by the first.
            let address = pods
                .iter()
                .find(|(name, _)| Some(name.as_str()) == pod)
                .map(|(_, address)| address);
            let pod = pods
                .iter()
                .find(|(_, other)| Some(other) == address)
                .map(|(name, _)| name.as_str())
                .or(pod);
            let order = Order::Send(envelope, reply);
            if let Some(socket) = Delivery::choose(turn, &sockets.open, pod) {
                let _ = socket.send(order);
            }
        }
        let Ok(payload) = answer.await else {
            return Ack::failed("connection_failed");
        };
        let body = if takes_payload && !payload.is_null() {
            payload.to_string()
        } else {
            String::new()
        };
        Ack {
            status: 200,
            body,
            ..Ack::default()
        }
    }
}
