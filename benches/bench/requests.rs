//! Signed requests as Slack sends them, the same for both bots.

use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use tilbot::sim::SIGNING_SECRET;

use crate::client;

pub const TEAM: &str = "TBENCH";
pub const CHANNEL: &str = "CBENCH";
pub const PERSON_PREFIX: &str = "UPERSON";
const FORM: &str = "application/x-www-form-urlencoded";

pub fn person(number: usize) -> String {
    format!("{PERSON_PREFIX}{number:06}")
}

fn now() -> String {
    tilbot::slack::ts_at(tilbot::clock::Time(chrono::Utc::now())).0
}

fn signed(content_type: &str, body: &str) -> Vec<u8> {
    let time = tilbot::clock::Time(chrono::Utc::now()).timestamp();
    let mac = Hmac::<sha2::Sha256>::new_from_slice(SIGNING_SECRET.as_bytes()).unwrap();
    let signature = hex::encode(
        mac.chain_update(format!("v0:{time}:{body}"))
            .finalize()
            .into_bytes(),
    );
    let headers = format!(
        "content-type: {content_type}\r\nx-slack-request-timestamp: {time}\r\nx-slack-signature: v0={signature}\r\n"
    );
    client::request("POST /slack/events", &headers, body)
}

pub fn click(who: usize, action: &str) -> Vec<u8> {
    let payload = json!({
        "type": "block_actions",
        "user": { "id": person(who), "team_id": TEAM },
        "team": { "id": TEAM },
        "trigger_id": now(),
        "container": { "type": "view", "view_id": "V1" },
        "view": { "id": "V1", "type": "home", "state": { "values": {} } },
        "actions": [{ "type": "button", "action_id": action, "block_id": "tabs", "action_ts": now() }],
    });
    signed(
        FORM,
        &serde_urlencoded::to_string([("payload", payload.to_string())]).unwrap(),
    )
}

pub fn command(who: usize, text: &str) -> Vec<u8> {
    let user = person(who);
    let trigger = format!("{}.{:x}", now(), rand::random::<u32>());
    let fields = [
        ("command", "/til"),
        ("text", text),
        ("user_id", &user),
        ("team_id", TEAM),
        ("channel_id", CHANNEL),
        ("trigger_id", &trigger),
    ];
    signed(FORM, &serde_urlencoded::to_string(fields).unwrap())
}

/// A post as history and events both show it.
pub fn post(who: usize, ts: &str, text: &str) -> Value {
    json!({ "type": "message", "channel": CHANNEL, "channel_type": "channel", "user": person(who), "ts": ts, "text": text })
}

pub fn event(event: &Value) -> Vec<u8> {
    signed(
        "application/json",
        &json!({ "type": "event_callback", "team_id": TEAM, "event_id": now(), "event": event })
            .to_string(),
    )
}
