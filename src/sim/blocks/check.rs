//! Block Kit's limits on views, messages and layout blocks.

use std::collections::HashSet;

use serde_json::Value;

use super::{check_elements::element, check_rich_text::rich_text};
use crate::sim::{
    json::{Json, length, walk},
    log::Denial,
};

/// Undocumented: real messages have failed at 11,341 characters of text.
const MESSAGE_TEXT: usize = 11_000;
const VIEW_BYTES: usize = 250_000;

pub(super) type Checked = Result<(), String>;

pub(super) fn ensure(holds: bool, problem: &str) -> Checked {
    if holds {
        Ok(())
    } else {
        Err(problem.to_owned())
    }
}

pub(super) fn within(place: impl std::fmt::Display, checked: Checked) -> Checked {
    checked.map_err(|problem| format!("{place}: {problem}"))
}

/// Refuses fields outside the space-separated list, as Slack does with "invalid additional
/// property".
pub(super) fn only(object: &Value, allowed: &str) -> Checked {
    let fields = object.as_object().ok_or("must be an object")?;
    match fields
        .keys()
        .find(|key| *key != "type" && !allowed.split(' ').any(|name| name == *key))
    {
        Some(key) => Err(format!("invalid additional property: {key}")),
        None => Ok(()),
    }
}

pub(super) fn string(object: &Value, key: &str, max: usize) -> Checked {
    match object[key].as_str().map(length) {
        None => Err(format!("{key}: must be a string")),
        Some(0) => Err(format!("{key}: must not be empty")),
        Some(found) if found > max => {
            Err(format!("{key}: {found} characters, and the limit is {max}"))
        }
        Some(_) => Ok(()),
    }
}

/// Applies a check only when the field is there.
pub(super) fn optional(
    check: fn(&Value, &str, usize) -> Checked,
    object: &Value,
    key: &str,
    max: usize,
) -> Checked {
    if object.get(key).is_some() {
        check(object, key, max)
    } else {
        Ok(())
    }
}

fn text_object(text: &Value, max: usize) -> Checked {
    match text.kind() {
        "plain_text" => only(text, "text emoji")?,
        "mrkdwn" => only(text, "text verbatim")?,
        _ => return Err("must be a plain_text or mrkdwn object".to_owned()),
    }
    string(text, "text", max)
}

pub(super) fn any_text(object: &Value, key: &str, max: usize) -> Checked {
    within(key, text_object(&object[key], max))
}

pub(super) fn plain_text(object: &Value, key: &str, max: usize) -> Checked {
    within(
        key,
        ensure(
            object[key].kind() == "plain_text",
            "must be a plain_text object",
        ),
    )?;
    any_text(object, key, max)
}

/// Checks that a list has from one to `max` items, and each of them.
pub(super) fn each(
    object: &Value,
    key: &str,
    max: usize,
    check: impl Fn(&Value) -> Checked,
) -> Checked {
    let items = object.list(key);
    if items.is_empty() || items.len() > max {
        return Err(format!(
            "{key}: {} items, and there must be from 1 to {max}",
            items.len()
        ));
    }
    items
        .iter()
        .enumerate()
        .try_for_each(|(index, item)| within(format_args!("{key}/{index}"), check(item)))
}

pub(super) fn distinct<'a>(items: impl IntoIterator<Item = &'a Value>, key: &str) -> Checked {
    let mut seen = HashSet::new();
    match items
        .into_iter()
        .filter_map(|item| item[key].as_str())
        .find(|id| !seen.insert(*id))
    {
        Some(id) => Err(format!("{key} \"{id}\" already exists")),
        None => Ok(()),
    }
}

pub(super) fn image(image: &Value) -> Checked {
    string(image, "alt_text", 2000)?;
    if image.has("slack_file") {
        Ok(())
    } else {
        string(image, "image_url", 3000)
    }
}

fn block(block: &Value, surface: &str) -> Checked {
    optional(string, block, "block_id", 255)?;
    match block.kind() {
        "divider" => only(block, "block_id"),
        "header" => only(block, "block_id text").and(plain_text(block, "text", 150)),
        "image" => image(block).and(optional(plain_text, block, "title", 2000)),
        "rich_text" => rich_text(block),
        "markdown" => ensure(surface == "message", "markdown is for messages only")
            .and(string(block, "text", 12_000)),
        "section" => {
            only(block, "block_id text fields accessory expand")?;
            ensure(
                block.has("text") || block.has("fields"),
                "needs text or fields",
            )?;
            optional(any_text, block, "text", 3000)?;
            if block.has("fields") {
                each(block, "fields", 10, |field| text_object(field, 2000))?;
            }
            block.get("accessory").map_or(Ok(()), |accessory| {
                within("accessory", element(accessory, "section"))
            })
        }
        "context" => {
            only(block, "block_id elements")?;
            each(block, "elements", 10, |item| {
                if item.kind() == "image" {
                    image(item)
                } else {
                    text_object(item, 3000)
                }
            })
        }
        "actions" => {
            only(block, "block_id elements")?;
            each(block, "elements", 25, |item| element(item, "actions"))?;
            distinct(block.list("elements"), "action_id")
        }
        "input" => {
            only(
                block,
                "block_id label element hint optional dispatch_action",
            )?;
            plain_text(block, "label", 2000).and(optional(plain_text, block, "hint", 2000))?;
            let allowed = match block["element"].kind() {
                "file_input" | "number_input" | "email_text_input" | "url_text_input" => {
                    surface == "modal"
                }
                "rich_text_input" => surface != "message",
                "datetimepicker" => surface != "home",
                _ => true,
            };
            ensure(allowed, "this element is not supported on this surface")?;
            within("element", element(&block["element"], "input"))
        }
        other => Err(format!("unsupported block type \"{other}\"")),
    }
}

fn blocks(holder: &Value, surface: &str, max: usize) -> Checked {
    ensure(holder["blocks"].is_array(), "blocks: must be an array")?;
    if !holder.list("blocks").is_empty() {
        each(holder, "blocks", max, |item| block(item, surface))?;
    }
    distinct(holder.list("blocks"), "block_id")
}

pub(in crate::sim) fn check_message_blocks(message: &Value) -> Result<(), Denial> {
    blocks(message, "message", 50).map_err(|problem| Denial::mistake("invalid_blocks", problem))?;
    let mut total = 0;
    walk(&message["blocks"], &mut |object| {
        total += length(object.str("text"))
    });
    if total > MESSAGE_TEXT {
        return Err(Denial::mistake(
            "msg_blocks_too_long",
            format!("{total} characters of text in the blocks"),
        ));
    }
    Ok(())
}

pub(in crate::sim) fn check_view(view: &Value, kind: &str) -> Result<(), Denial> {
    view_shape(view, kind)
        .map_err(|problem| Denial::mistake("invalid_arguments", format!("view: {problem}")))?;
    match serde_json::to_vec(view).map_or(0, |bytes| bytes.len()) {
        bytes if bytes > VIEW_BYTES => {
            Err(Denial::mistake("view_too_large", format!("{bytes} bytes")))
        }
        _ => Ok(()),
    }
}

fn view_shape(view: &Value, kind: &str) -> Checked {
    within(
        kind,
        ensure(view.kind() == kind, "is the only type allowed here"),
    )?;
    for (key, max) in [
        ("private_metadata", 3000),
        ("callback_id", 255),
        ("external_id", 255),
    ] {
        if view[key] != "" {
            optional(string, view, key, max)?;
        }
    }
    if kind == "modal" {
        only(
            view,
            "blocks private_metadata callback_id external_id title submit close clear_on_close notify_on_close \
             submit_disabled",
        )?;
        plain_text(view, "title", 24)?;
        optional(plain_text, view, "submit", 24).and(optional(plain_text, view, "close", 24))?;
        let has_input = view
            .list("blocks")
            .iter()
            .any(|block| block.kind() == "input");
        ensure(
            !has_input || view.has("submit"),
            "a modal with inputs needs submit",
        )?;
    } else {
        only(view, "blocks private_metadata callback_id external_id")?;
    }
    let focused = super::controls(view.list("blocks"))
        .filter(|control| control.element.flag("focus_on_load"));
    ensure(
        focused.count() <= 1,
        "only one element may have focus_on_load",
    )?;
    blocks(view, kind, 100)
}
