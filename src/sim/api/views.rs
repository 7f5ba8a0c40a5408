//! `views.*`.

use serde_json::{Value, json};

use super::Answer;
use crate::sim::{
    ids::UserId,
    json::Json,
    log::Denial,
    workspace::{OpenView, State},
};

fn redeem(state: &mut State, args: &Value) -> Result<UserId, Denial> {
    let refuse = |code| Err(Denial::mistake(code, args.str("trigger_id")));
    match state.triggers.get_mut(args.str("trigger_id")) {
        None => refuse("invalid_trigger_id"),
        Some(trigger) if trigger.used => refuse("exchanged_trigger_id"),
        Some(trigger) if trigger.issued.elapsed() > state.config.deadline => {
            refuse("expired_trigger_id")
        }
        Some(trigger) => {
            trigger.used = true;
            Ok(trigger.user.clone())
        }
    }
}

fn replace(current: &mut OpenView, next: OpenView, args: &Value) -> Answer {
    if args.has("hash") && args["hash"] != current.json["hash"] {
        return Err("hash_conflict".into());
    }
    current.replace(next);
    Ok(shown(current))
}

fn shown(view: &OpenView) -> Value {
    Value::from_iter([("view", view.json.clone())])
}

pub(super) fn open(state: &mut State, args: &Value) -> Answer {
    let view = state.accept_view(&args["view"], "modal")?;
    let user = redeem(state, args)?;
    let answer = shown(&view);
    state.screen(&user).modals = vec![view];
    Ok(answer)
}

pub(super) fn push(state: &mut State, args: &Value) -> Answer {
    let view = state.accept_view(&args["view"], "modal")?;
    let user = redeem(state, args)?;
    state.push_modal(&user, view)?;
    Ok(state
        .screen(&user)
        .modals
        .last()
        .map_or_else(|| json!({}), shown))
}

pub(super) fn update(state: &mut State, args: &Value) -> Answer {
    let (field, wanted) = if args.has("view_id") {
        ("id", "view_id")
    } else {
        ("external_id", "external_id")
    };
    let next = state.accept_view(
        &args["view"],
        if args["view"].kind() == "home" {
            "home"
        } else {
            "modal"
        },
    )?;
    let mut views = state
        .screens
        .values_mut()
        .flat_map(|screen| screen.modals.iter_mut().chain(&mut screen.home));
    let current =
        views.find(|view| view.json[field] == args[wanted] && view.json.kind() == next.json.kind());
    replace(current.ok_or("not_found")?, next, args)
}

pub(super) fn publish(state: &mut State, args: &Value) -> Answer {
    let next = state.accept_view(&args["view"], "home")?;
    let user = UserId::from(args.str("user_id"));
    state
        .people
        .get(&user)
        .ok_or_else(|| Denial::mistake("invalid_arguments", "user_id: no such member"))?;
    let screen = state.screen(&user);
    let answer = match &mut screen.home {
        Some(current) => replace(current, next, args)?,
        None if args["hash"] == "" => return Err("hash_conflict".into()),
        None => shown(screen.home.insert(next)),
    };
    screen.publishes += 1;
    Ok(answer)
}
