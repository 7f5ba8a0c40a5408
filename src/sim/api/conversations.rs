//! `conversations.*`.

use std::ops::RangeInclusive;

use serde_json::{Value, json};

use super::{Answer, paging};
use crate::sim::{
    ids::{BOT_USER_ID, Slot, Ts},
    json::Json,
    log::Denial,
    workspace::{Post, State},
};

fn readable(state: &mut State, args: &Value) -> Result<Slot, Denial> {
    let slot = state.joined(args.str("channel"))?;
    state.require_scope(state[slot].by_kind([
        "channels:history",
        "groups:history",
        "im:history",
    ]))?;
    Ok(slot)
}

/// The timestamps that `oldest`, `latest` and `inclusive` let through.
fn window(args: &Value) -> Result<RangeInclusive<Ts>, Denial> {
    let margin = i64::from(!args.flag("inclusive"));
    let bound = |key: &str| {
        let text = args[key]
            .as_number()
            .map_or_else(|| args.str(key).to_owned(), ToString::to_string);
        let invalid = || Denial::mistake(&format!("invalid_ts_{key}"), &text);
        (!text.is_empty())
            .then(|| Ts::parse(&text).ok_or_else(invalid))
            .transpose()
    };
    let oldest = bound("oldest")?.map_or(0, |ts| ts.0.saturating_add(margin));
    let latest = bound("latest")?
        .filter(|ts| ts.0 > 0)
        .map_or(i64::MAX, |ts| ts.0 - margin);
    Ok(Ts(oldest)..=Ts(latest))
}

fn messages<'a>(
    state: &State,
    args: &Value,
    slot: Slot,
    posts: impl Iterator<Item = &'a Post>,
) -> Value {
    paging::page(
        state,
        args,
        "messages",
        posts.map(|post| (post.ts.0, post)),
        |post| {
            let mut json = state.post_json(slot, post);
            if !args.flag("include_all_metadata")
                && let Some(metadata) = json.get_mut("metadata").and_then(Value::as_object_mut)
            {
                metadata.remove("event_payload");
            }
            json
        },
    )
}

pub(super) fn history(state: &mut State, args: &Value) -> Answer {
    let slot = readable(state, args)?;
    let asked = window(args)?;
    let window = state.horizon().max(*asked.start())..=*asked.end();
    let is_limited = state.config.says_is_limited && window != asked;
    // With `oldest` alone the pages go forward in time, though each is still newest first.
    if *asked.start() > Ts(1) && !args.has("latest") {
        let from = paging::cursor(args)?.map_or(*window.start(), Ts);
        let posts = state[slot]
            .posts
            .range(from..)
            .map(|(_, post)| post)
            .filter(|post| post.is_top_level());
        let mut answer = messages(state, args, slot, posts);
        answer["messages"]
            .as_array_mut()
            .into_iter()
            .for_each(|page| page.reverse());
        return Ok(answer.with(json!({"is_limited": is_limited.then_some(true)})));
    }
    let from = paging::cursor(args)?
        .map_or(*window.end(), Ts)
        .min(*window.end());
    let posts = state[slot].posts.range(..=from).rev().map(|(_, post)| post);
    let posts = posts
        .take_while(|post| window.contains(&post.ts))
        .filter(|post| post.is_top_level());
    Ok(messages(state, args, slot, posts).with(json!({"is_limited": is_limited.then_some(true)})))
}

/// Every page begins with the parent, whatever the window and the cursor.
pub(super) fn replies(state: &mut State, args: &Value) -> Answer {
    let slot = readable(state, args)?;
    let window = window(args)?;
    let posts = &state[slot].posts;
    let parent = Ts::parse(args.str("ts"))
        .filter(|ts| *ts >= state.horizon())
        .and_then(|ts| posts.get(&ts));
    let parent = parent.ok_or("thread_not_found")?;
    let replies = parent
        .replies
        .range(Ts(paging::cursor(args)?.unwrap_or(0))..)
        .filter(|ts| window.contains(ts));
    let mut answer = messages(state, args, slot, replies.filter_map(|ts| posts.get(ts)));
    let head = messages(state, args, slot, std::iter::once(parent));
    answer["messages"] = [head.list("messages"), answer.list("messages")]
        .concat()
        .into();
    Ok(answer)
}

pub(super) fn info(state: &mut State, args: &Value) -> Answer {
    let slot = state.visible(args.str("channel"))?;
    state.require_scope(state[slot].by_kind(["channels:read", "groups:read", "im:read"]))?;
    let count = args
        .flag("include_num_members")
        .then(|| state[slot].members.len());
    Ok(json!({"channel": state[slot].json().with(json!({"num_members": count}))}))
}

pub(super) fn join(state: &mut State, args: &Value) -> Answer {
    state.require_scope("channels:join")?;
    let slot = state.visible(args.str("channel"))?;
    if !state[slot].is_public() {
        return Err("method_not_supported_for_channel_type".into());
    }
    if state[slot].archived {
        return Err("is_archived".into());
    }
    let warning = state[slot].has_bot().then_some("already_in_channel");
    state.join(slot, &BOT_USER_ID.into());
    Ok(json!({"channel": state[slot].json(), "warning": warning}))
}

pub(super) fn open(state: &mut State, args: &Value) -> Answer {
    state.require_scope("im:write")?;
    let user = args
        .list("users")
        .first()
        .and_then(Value::as_str)
        .unwrap_or(args.str("users"));
    if state.people.get(user).ok_or("user_not_found")?.external {
        return Err("user_not_visible".into());
    }
    let slot = state.destination(user)?;
    Ok(
        json!({"channel": if args.flag("return_im") { state[slot].json() } else { json!({"id": state[slot].id}) }}),
    )
}
