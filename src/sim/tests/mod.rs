//! The local Slack's own tests, against a bot that records requests and answers as it is told.

mod delivery;
mod driver;
mod faults;
mod page;
mod sdk;
mod strictness;
mod web_api;

use std::{collections::VecDeque, sync::Arc, time::Duration};

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{json::Json, *};

#[derive(Clone)]
struct Received {
    headers: HeaderMap,
    body: String,
}

impl Received {
    fn payload(&self) -> Value {
        let form =
            || Value::from_iter(url::form_urlencoded::parse(self.body.as_bytes()).into_owned());
        serde_json::from_str(&self.body)
            .or_else(|_| serde_json::from_str(form().str("payload")))
            .unwrap_or_else(|_| form())
    }
}

#[derive(Clone, Default)]
struct Bot {
    received: Arc<Mutex<Vec<Received>>>,
    answers: Arc<Mutex<VecDeque<(StatusCode, String)>>>,
}

impl Bot {
    async fn join(slack: &LocalSlack, name: &str) -> Self {
        let bot = Self::default();
        let shared = bot.clone();
        let record = move |headers, body| async move {
            shared.received.lock().push(Received { headers, body });
            shared.answers.lock().pop_front().unwrap_or_default()
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        slack.add_pod(name, &format!("http://{}", listener.local_addr().unwrap()));
        tokio::spawn(
            axum::serve(listener, Router::new().route("/slack/events", post(record))).into_future(),
        );
        bot
    }

    fn will_answer(&self, body: &Value) {
        self.answers
            .lock()
            .push_back((StatusCode::OK, body.to_string()));
    }

    fn payloads(&self) -> Vec<Value> {
        self.received.lock().iter().map(Received::payload).collect()
    }

    fn last(&self) -> Value {
        self.payloads().pop().unwrap()
    }
}

impl LocalSlack {
    fn request(&self, method: &str) -> reqwest::RequestBuilder {
        self.0
            .http
            .post(format!("{}/{method}", self.api_url()))
            .bearer_auth(self.bot_token())
    }

    async fn json_call(&self, method: &str, args: Value) -> Value {
        self.request(method)
            .json(&args)
            .send()
            .await
            .unwrap()
            .json()
            .await
            .unwrap()
    }

    async fn form_call(&self, method: &str, args: Value) -> Value {
        self.request(method)
            .form(&args)
            .send()
            .await
            .unwrap()
            .json()
            .await
            .unwrap()
    }

    async fn bot_says(&self, channel: &str, fields: Value) -> Value {
        self.json_call(
            "chat.postMessage",
            json!({"channel": channel, "text": "hi"}).with(fields),
        )
        .await
    }
}

fn plain(text: &str) -> Value {
    json!({"type": "plain_text", "text": text})
}

fn section(text: &str) -> Value {
    json!({"type": "section", "text": {"type": "mrkdwn", "text": text}})
}

fn button(label: &str, value: &str) -> Value {
    json!({"type": "button", "action_id": label, "text": plain(label), "value": value})
}

fn actions(elements: &[Value]) -> Value {
    json!({"type": "actions", "elements": elements})
}

fn option(label: &str) -> Value {
    json!({"text": plain(label), "value": label.to_lowercase()})
}

fn input(label: &str, element: Value) -> Value {
    json!({"type": "input", "block_id": label, "label": plain(label), "element": element.with(json!({"action_id": "a"}))})
}

fn modal(blocks: &[Value]) -> Value {
    json!({"type": "modal", "title": plain("Form"), "submit": plain("Save"), "blocks": blocks})
}

fn texts(messages: &[Value]) -> Vec<&str> {
    messages.iter().map(|message| message.str("text")).collect()
}
