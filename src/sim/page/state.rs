//! Everything that one member's page shows, as JSON.

use axum::{
    extract::{self, Query},
    http::StatusCode,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::sim::{
    LocalSlack,
    blocks::emoji,
    ids::{BOT_USER_ID, Slot, UserId},
    json::Json,
    workspace::{Conversation, OpenView, State},
};

#[derive(Deserialize)]
pub(super) struct Wanted {
    member: Option<String>,
    channel: Option<String>,
}

impl State {
    /// Guests and people from other companies see only the channels that they are in.
    pub fn can_see(&self, user: &UserId, conversation: &Conversation) -> bool {
        let person = &self.people[user];
        conversation.members.contains(user)
            || (conversation.is_public() && !person.guest && !person.external)
    }
}

pub(super) async fn state(
    extract::State(slack): extract::State<LocalSlack>,
    Query(wanted): Query<Wanted>,
) -> Result<axum::Json<Value>, StatusCode> {
    let page = slack.page()?;
    let mut state = slack.lock();
    let first = state
        .people
        .iter()
        .find(|(_, person)| !person.bot)
        .map(|(id, _)| id);
    let named = wanted
        .member
        .and_then(|name| state.people_by_name.get(&name));
    let me = named.or(first).ok_or(StatusCode::NOT_FOUND)?.clone();
    let dm = state.dm(&me);
    let asked = wanted
        .channel
        .and_then(|id| state.slots.get(id.as_str()).copied());
    let open = asked
        .filter(|slot| state.can_see(&me, &state[*slot]))
        .unwrap_or(dm);
    state.screen(&me);
    let screen = &state.screens[&me];
    let view = |view: &OpenView| view.with_state().with(json!({"errors": view.errors}));
    Ok(axum::Json(json!({
        "team": state.config.team_name, "me": me, "bot": BOT_USER_ID, "dm": state[dm].id, "channel": state[open].id,
        "now": state.clock.now().timestamp(), "utc_offset": page.utc_offset,
        "clock_buttons": page.clock_buttons.iter().map(|(label, _)| label).collect::<Vec<_>>(),
        "shortcuts": page.shortcuts, "commands": page.commands, "emoji": Value::from_iter(emoji::all()),
        "people": state.people.iter().map(|(id, person)| person.json(id, true)).collect::<Value>(),
        "channels": channels(&state, &me), "messages": messages(&state, &me, open),
        "home": screen.home.as_ref().map(view),
        "modal": screen.modals.last().map(view),
        "refusals": state.log.refusals.iter().map(|refusal| format!("{}: {}", refusal.method, refusal.detail)).collect::<Value>(),
    })))
}

fn channels(state: &State, me: &UserId) -> Value {
    let summary = |conversation: &Conversation| {
        let posts = conversation.posts.values();
        let heard = posts
            .filter(|post| post.user != *me && post.body.str("subtype") != "channel_join")
            .count();
        conversation.json().with(json!({"heard": heard}))
    };
    state
        .conversations
        .iter()
        .filter(|conversation| state.can_see(me, conversation))
        .map(summary)
        .collect()
}

/// Thread replies and the member's ephemeral messages included, oldest first.
fn messages(state: &State, me: &UserId, slot: Slot) -> Value {
    let whispers = state.screens[me]
        .ephemerals
        .iter()
        .filter(|shown| shown.slot == slot);
    let posts = state[slot].posts.values().map(|post| (post, false));
    let mut all: Vec<_> = posts
        .chain(whispers.map(|shown| (&shown.post, true)))
        .collect();
    all.sort_by_key(|(post, _)| post.ts);
    let shown = all.into_iter().map(|(post, ephemeral)| {
        let extra =
            json!({"ephemeral": ephemeral, "top": post.is_top_level(), "permalink": state.permalink(slot, post)});
        state.post_json(slot, post).with(extra)
    });
    shown.collect()
}
