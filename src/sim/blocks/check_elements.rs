//! Block Kit's limits on interactive elements.

use chrono::{NaiveDate, NaiveTime};
use serde_json::Value;

use super::{
    check::{
        Checked, any_text, distinct, each, ensure, image, only, optional, plain_text, string,
        within,
    },
    check_rich_text::rich_text,
    options,
};
use crate::sim::json::{Json, length};

/// Checks an element inside a block of the type `holder`.
pub(super) fn element(element: &Value, holder: &str) -> Checked {
    let kind = element.kind();
    let fits = match kind {
        "image" => holder == "section",
        "button" | "overflow" => holder != "input",
        "datetimepicker" => holder != "section",
        _ if kind.ends_with("_input") => holder == "input",
        _ if kind.starts_with("multi_") => holder != "actions",
        _ => true,
    };
    within(kind, ensure(fits, "is not allowed in this block"))?;
    optional(string, element, "action_id", 255)?;
    optional(plain_text, element, "placeholder", 150)?;
    element
        .get("confirm")
        .map_or(Ok(()), |dialog| within("confirm", confirm(dialog)))?;
    match kind {
        "image" => image(element),
        "button" => {
            only(
                element,
                "action_id text value url style confirm accessibility_label",
            )?;
            plain_text(element, "text", 75)?;
            optional(string, element, "value", 2000).and(optional(string, element, "url", 3000))?;
            optional(string, element, "accessibility_label", 75)?;
            ensure(
                !element.has("style") || matches!(element.str("style"), "primary" | "danger"),
                "unknown style",
            )
        }
        "overflow" => choices(element, 5, plain_text),
        "checkboxes" | "radio_buttons" => choices(element, 10, any_text),
        "static_select" | "multi_static_select" => choices(element, 100, plain_text),
        "plain_text_input" => {
            let max = element.number("max_length").unwrap_or(3000);
            ensure(
                (1..=3000).contains(&max),
                "max_length must be from 1 to 3000",
            )?;
            ensure(
                length(element.str("initial_value")) <= max,
                "initial_value is too long",
            )
        }
        "rich_text_input" => {
            string(element, "action_id", 255)?;
            element
                .get("initial_value")
                .map_or(Ok(()), |value| within("initial_value", rich_text(value)))
        }
        "number_input" => ensure(
            element["is_decimal_allowed"].is_boolean(),
            "is_decimal_allowed is required",
        ),
        "file_input" => ensure(
            (1..=10).contains(&element.number("max_files").unwrap_or(10)),
            "max_files is 1 to 10",
        ),
        "datepicker" => {
            let valid = NaiveDate::parse_from_str(element.str("initial_date"), "%F").is_ok();
            ensure(
                valid || !element.has("initial_date"),
                "initial_date must be YYYY-MM-DD",
            )
        }
        "timepicker" => {
            let time = element.str("initial_time");
            let valid = time.len() == 5 && NaiveTime::parse_from_str(time, "%R").is_ok();
            ensure(
                valid || !element.has("initial_time"),
                "initial_time must be HH:mm",
            )
        }
        "users_select" => optional(string, element, "initial_user", 255),
        "channels_select" => optional(string, element, "initial_channel", 255),
        "conversations_select" => optional(string, element, "initial_conversation", 255),
        "datetimepicker"
        | "email_text_input"
        | "url_text_input"
        | "multi_users_select"
        | "multi_channels_select"
        | "multi_conversations_select" => Ok(()),
        other => Err(format!("unsupported element type \"{other}\"")),
    }
}

fn confirm(dialog: &Value) -> Checked {
    plain_text(dialog, "title", 100).and(any_text(dialog, "text", 300))?;
    plain_text(dialog, "confirm", 30).and(plain_text(dialog, "deny", 30))
}

fn choices(element: &Value, max: usize, label: fn(&Value, &str, usize) -> Checked) -> Checked {
    let option = |option: &Value| {
        label(option, "text", 75).and(string(option, "value", 150))?;
        optional(label, option, "description", 75)
    };
    if element.has("option_groups") {
        each(element, "option_groups", 100, |group| {
            plain_text(group, "label", 75).and(each(group, "options", max, option))
        })?;
    } else {
        each(element, "options", max, option)?;
    }
    distinct(options(element), "value")?;
    let offered = |initial: &Value| {
        ensure(
            options(element).any(|option| option == initial),
            "is not among the options",
        )
    };
    if element.has("initial_options") {
        each(element, "initial_options", max, offered)?;
    }
    element
        .get("initial_option")
        .map_or(Ok(()), |initial| within("initial_option", offered(initial)))
}
