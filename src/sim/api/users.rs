//! `users.*`.

use serde_json::{Value, json};

use super::{Answer, paging};
use crate::sim::{ids::BOT_USER_ID, json::Json, log::Denial, workspace::State};

pub(super) fn info(state: &mut State, args: &Value) -> Answer {
    state.require_scope("users:read")?;
    let (id, person) = state
        .people
        .get_key_value(args.str("user"))
        .ok_or("user_not_found")?;
    Ok(json!({"user": person.json(id, args.flag("include_locale"))}))
}

pub(super) fn list(state: &mut State, args: &Value) -> Answer {
    state.require_scope("users:read")?;
    let from = paging::cursor(args)?.unwrap_or(0);
    let people = (0..)
        .zip(&state.people)
        .filter(|(position, (_, person))| *position >= from && !person.external);
    Ok(paging::page(
        state,
        args,
        "members",
        people,
        |(id, person)| person.json(id, args.flag("include_locale")),
    ))
}

/// Of another member's private conversations, only those shared with the bot are listed.
pub(super) fn conversations(state: &mut State, args: &Value) -> Answer {
    let types: Vec<_> = args["types"]
        .as_str()
        .unwrap_or("public_channel")
        .split(',')
        .collect();
    for kind in &types {
        state.require_scope(match *kind {
            "public_channel" => "channels:read",
            "private_channel" => "groups:read",
            "im" => "im:read",
            "mpim" => "mpim:read",
            other => return Err(Denial::mistake("invalid_types", other)),
        })?;
    }
    let user = args["user"].as_str().unwrap_or(BOT_USER_ID);
    state.people.get(user).ok_or("user_not_found")?;
    let from = paging::cursor(args)?.unwrap_or(0);
    let listed = (0..)
        .zip(&state.conversations)
        .filter(|(position, conversation)| {
            *position >= from
                && conversation.members.contains(user)
                && (conversation.is_public() || conversation.has_bot())
                && types.contains(&conversation.by_kind([
                    "public_channel",
                    "private_channel",
                    "im",
                ]))
                && !(conversation.archived && args.flag("exclude_archived"))
        });
    Ok(paging::page(
        state,
        args,
        "channels",
        listed,
        |conversation| conversation.json(),
    ))
}
