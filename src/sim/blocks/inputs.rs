//! The values of inputs, as `view.state.values` carries them.

use serde_json::{Value, json};

use super::typed;
use crate::sim::json::{Json, walk};

/// An element's field in the state, and its field for an initial value. Buttons and menus have no
/// state.
pub(in crate::sim) fn fields(kind: &str) -> Option<(&'static str, &'static str)> {
    Some(match kind {
        "plain_text_input" | "number_input" | "email_text_input" | "url_text_input" => {
            ("value", "initial_value")
        }
        "rich_text_input" => ("rich_text_value", "initial_value"),
        "static_select" | "radio_buttons" => ("selected_option", "initial_option"),
        "multi_static_select" | "checkboxes" => ("selected_options", "initial_options"),
        "users_select" => ("selected_user", "initial_user"),
        "multi_users_select" => ("selected_users", "initial_users"),
        "conversations_select" => ("selected_conversation", "initial_conversation"),
        "multi_conversations_select" => ("selected_conversations", "initial_conversations"),
        "channels_select" => ("selected_channel", "initial_channel"),
        "multi_channels_select" => ("selected_channels", "initial_channels"),
        "datepicker" => ("selected_date", "initial_date"),
        "timepicker" => ("selected_time", "initial_time"),
        "datetimepicker" => ("selected_date_time", "initial_date_time"),
        "file_input" => ("files", "initial_files"),
        _ => return None,
    })
}

/// The state of an element that holds these items: a list where it takes several, else the one or
/// null.
pub(in crate::sim) fn state(element: &Value, items: Vec<Value>) -> Option<Value> {
    let (field, _) = fields(element.kind())?;
    let value = if field.ends_with('s') {
        items.into()
    } else {
        items.into_iter().next().unwrap_or_default()
    };
    Some(json!({"type": element.kind(), field: value}))
}

fn items(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

pub(in crate::sim) fn initial(element: &Value) -> Option<Value> {
    state(element, items(&element[fields(element.kind())?.1]).to_vec())
}

/// Slack's client garbles the mentions that an editor starts with, and mends them only once the
/// text is changed.
pub(in crate::sim) fn starts_with_a_mention(element: &Value) -> bool {
    let mut found = false;
    walk(&element["initial_value"], &mut |part| {
        found |= matches!(part.kind(), "user" | "channel" | "usergroup")
    });
    found
}

/// A state's texts, ids, option values or file names.
pub(in crate::sim) fn raw(state: &Value) -> Vec<String> {
    let text = |item: &Value| match item {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        _ if item.kind() == "rich_text" => typed::mrkdwn(item),
        _ => item
            .str(if item.has("value") { "value" } else { "name" })
            .to_owned(),
    };
    fields(state.kind())
        .map(|(field, _)| items(&state[field]).iter().map(text).collect())
        .unwrap_or_default()
}
