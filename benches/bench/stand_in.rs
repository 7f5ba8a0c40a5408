//! A Slack that checks nothing and answers at once, so that it is never the limit.

use std::{collections::HashMap, sync::Arc};

use axum::{
    body::Bytes,
    extract::{Path, RawQuery, State},
    http::header,
    serve::ListenerExt,
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use crate::requests::{CHANNEL, PERSON_PREFIX, TEAM, person};

/// Makes a page of `conversations.history` or `conversations.replies` from the query.
pub type History = Box<dyn Fn(&HashMap<String, String>) -> Value + Send>;

#[derive(Clone, Default)]
pub struct StandIn {
    pub api_url: String,
    /// Who waits for a view, by member id. They are told its size.
    watchers: Arc<Mutex<HashMap<String, oneshot::Sender<usize>>>>,
    pub history: Arc<Mutex<Option<History>>>,
}

impl StandIn {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let slack = Self {
            api_url: format!("http://{}/api/", listener.local_addr().unwrap()),
            ..Self::default()
        };
        let routes = axum::Router::new()
            .route("/api/{method}", axum::routing::any(answer))
            .with_state(slack.clone());
        tokio::spawn(
            axum::serve(
                listener.tap_io(|stream| _ = stream.set_nodelay(true)),
                routes,
            )
            .into_future(),
        );
        slack
    }

    /// Resolves with the size of the person's next Home view.
    pub fn next_view(&self, who: usize) -> oneshot::Receiver<usize> {
        let (tell, told) = oneshot::channel();
        self.watchers.lock().insert(person(who), tell);
        told
    }
}

async fn answer(
    State(slack): State<StandIn>,
    Path(method): Path<String>,
    RawQuery(query): RawQuery,
    body: Bytes,
) -> ([(header::HeaderName, &'static str); 1], String) {
    let query: HashMap<String, String> =
        serde_urlencoded::from_str(&query.unwrap_or_default()).unwrap();
    let mut reply = match method.as_str() {
        "views.publish" => {
            let body = str::from_utf8(&body).unwrap();
            let id = &body[body.find(PERSON_PREFIX).unwrap()..][..person(0).len()];
            slack
                .watchers
                .lock()
                .remove(id)
                .map(|watcher| watcher.send(body.len()));
            json!({})
        }
        "auth.test" => {
            json!({ "team_id": TEAM, "user_id": "UBOT", "bot_id": "BBOT", "url": "https://bench.example/" })
        }
        "users.info" => {
            json!({ "user": { "id": query["user"], "team_id": TEAM, "name": "someone", "locale": "en-US" } })
        }
        "users.list" => json!({ "members": [] }),
        "conversations.info" => {
            json!({ "channel": { "id": query["channel"], "name": "dev", "is_member": true } })
        }
        "conversations.history" | "conversations.replies" => slack
            .history
            .lock()
            .as_ref()
            .map_or_else(|| json!({ "messages": [] }), |page| page(&query)),
        _ => {
            json!({ "channel": CHANNEL, "ts": tilbot::slack::ts_at(tilbot::clock::Time(chrono::Utc::now())) })
        }
    };
    reply["ok"] = true.into();
    (
        [(header::CONTENT_TYPE, "application/json")],
        reply.to_string(),
    )
}
