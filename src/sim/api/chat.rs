//! `chat.*` and `reactions.get`.

use serde_json::{Value, json};

use super::Answer;
use crate::sim::{
    blocks,
    ids::{MessageRef, Ts},
    json::{Json, length},
    log::Denial,
    workspace::{Post, State},
};

const POSTED_TEXT: usize = 40_000;
const UPDATED_TEXT: usize = 4_000;

impl State {
    /// Checks the content of a message from the bot, and makes a post of it.
    pub fn accept_message(&mut self, args: &Value) -> Result<Post, Denial> {
        let text: String = args.str("text").chars().take(POSTED_TEXT).collect();
        if args.has("blocks") {
            blocks::check_message_blocks(args)?;
        }
        if text.is_empty() && args.list("blocks").is_empty() {
            return Err(Denial::mistake("no_text", "a message needs text or blocks"));
        }
        let mut blocks = args["blocks"].clone();
        blocks::assign_ids(&mut blocks, &self.next_id("b"));
        let body = json!({"text": text}).with(json!({
            "blocks": blocks, "metadata": self.accept_metadata(args)?, "link_names": args["link_names"],
            "subtype": (args.flag("reply_broadcast") && args.has("thread_ts")).then_some("thread_broadcast"),
        }));
        Ok(Post {
            thread: thread(args)?,
            ..Post::from_bot(body)
        })
    }

    fn accept_metadata(&mut self, args: &Value) -> Result<Option<Value>, Denial> {
        let Some(metadata) = args.get("metadata") else {
            return Ok(None);
        };
        if metadata.str("event_type").is_empty() || !metadata["event_payload"].is_object() {
            return Err(Denial::mistake(
                "invalid_metadata_format",
                "metadata needs event_type and event_payload",
            ));
        }
        if is_discarded(metadata) {
            let detail = format!(
                "metadata of type \"{}\" was discarded",
                metadata.str("event_type")
            );
            self.log.note(
                "chat.postMessage",
                &Denial::mistake("invalid_metadata_schema", detail),
            );
            return Ok(None);
        }
        Ok(Some(metadata.clone()))
    }
}

fn is_discarded(metadata: &Value) -> bool {
    !metadata
        .str("event_type")
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

pub(super) fn thread(args: &Value) -> Result<Option<Ts>, Denial> {
    let invalid = || Denial::mistake("invalid_thread_ts", args["thread_ts"].to_string());
    args.has("thread_ts")
        .then(|| Ts::parse(args.str("thread_ts")).ok_or_else(invalid))
        .transpose()
}

fn target(state: &State, args: &Value, key: &str) -> Result<MessageRef, Denial> {
    let slot = state.visible(args.str("channel"))?;
    Ok(MessageRef {
        slot,
        ts: Ts::parse(args.str(key)).ok_or("message_not_found")?,
    })
}

pub(super) fn post_message(state: &mut State, args: &Value) -> Answer {
    state.require_scope("chat:write")?;
    let post = state.accept_message(args)?;
    let slot = state.destination(args.str("channel"))?;
    let at = state.post(slot, post);
    let warning = is_discarded(&args["metadata"]).then_some("invalid_metadata_schema");
    Ok(
        json!({"channel": state[slot].id, "ts": at.ts, "message": state.message_json(at)?, "warning": warning}),
    )
}

pub(super) fn post_ephemeral(state: &mut State, args: &Value) -> Answer {
    state.require_scope("chat:write")?;
    let post = state.accept_message(args)?;
    let slot = state.destination(args.str("channel"))?;
    let user = state[slot]
        .members
        .get(args.str("user"))
        .ok_or("user_not_in_channel")?
        .clone();
    Ok(json!({"message_ts": state.whisper(&user, slot, post)}))
}

pub(super) fn update(state: &mut State, args: &Value) -> Answer {
    state.require_scope("chat:write")?;
    if length(args.str("text")) > UPDATED_TEXT {
        return Err(Denial::mistake(
            "msg_too_long",
            "the text of an update is 4,000 characters at most",
        ));
    }
    let mut body = state.accept_message(args)?.body;
    let at = target(state, args, "ts")?;
    if !state.find(at)?.is_from_bot() {
        return Err("cant_update_message".into());
    }
    if state[at.slot].archived {
        return Err("is_inactive".into());
    }
    let is_rich = |body: &Value| {
        body.list("blocks")
            .iter()
            .any(|block| block.kind() == "rich_text")
    };
    if is_rich(&state.find(at)?.body) && body.has("blocks") && !is_rich(&body) {
        return Err(Denial::mistake(
            "block_mismatch",
            "rich text can be replaced only with rich text",
        ));
    }
    // Text without blocks removes the blocks that were there.
    if !body.has("blocks") {
        body["blocks"] = json!([]);
    }
    state.edit(at, body)?;
    Ok(
        json!({"channel": state[at.slot].id, "ts": at.ts, "text": args.str("text"), "message": state.message_json(at)?}),
    )
}

pub(super) fn delete(state: &mut State, args: &Value) -> Answer {
    state.require_scope("chat:write")?;
    let at = target(state, args, "ts")?;
    match state.find(at)? {
        post if post.body.str("subtype") == "tombstone" => return Err("message_not_found".into()),
        post if !post.is_from_bot() || state[at.slot].archived => {
            return Err("cant_delete_message".into());
        }
        _ => state.delete(at)?,
    }
    Ok(json!({"channel": state[at.slot].id, "ts": at.ts}))
}

pub(super) fn permalink(state: &mut State, args: &Value) -> Answer {
    let at = target(state, args, "message_ts")?;
    Ok(
        json!({"channel": state[at.slot].id, "permalink": state.permalink(at.slot, state.find(at)?)}),
    )
}

pub(super) fn reactions(state: &mut State, args: &Value) -> Answer {
    state.require_scope("reactions:read")?;
    state.joined(args.str("channel"))?;
    let at = target(state, args, "timestamp")?;
    let message = state
        .message_json(at)?
        .with(json!({"permalink": state.permalink(at.slot, state.find(at)?)}));
    Ok(json!({"type": "message", "channel": state[at.slot].id, "message": message}))
}
