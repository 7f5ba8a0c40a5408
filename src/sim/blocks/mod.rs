//! Block Kit as plain JSON: checking it, reading it as a person would, and producing what people
//! type.

mod check;
mod check_elements;
mod check_rich_text;
pub(super) mod emoji;
pub(super) mod inputs;
mod mentions;
pub(super) mod render;
pub(super) mod typed;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::Value;

pub(super) use self::{
    check::{check_message_blocks, check_view},
    mentions::notified,
};
use super::json::Json;

/// An interactive element, and the block that holds it.
#[derive(Clone, Copy)]
pub(super) struct Control<'a> {
    pub position: usize,
    pub block: &'a Value,
    pub element: &'a Value,
}

impl Control<'_> {
    pub fn key(&self) -> (String, String) {
        (
            self.block.str("block_id").to_owned(),
            self.element.str("action_id").to_owned(),
        )
    }

    /// Whether changing it sends `block_actions` at once.
    pub fn dispatches(&self) -> bool {
        self.block.kind() != "input" || self.block.flag("dispatch_action")
    }
}

pub(super) fn controls(blocks: &[Value]) -> impl Iterator<Item = Control<'_>> {
    blocks.iter().enumerate().flat_map(|(position, block)| {
        let elements = match block.kind() {
            "actions" => block.list("elements"),
            "section" => std::slice::from_ref(&block["accessory"]),
            "input" => std::slice::from_ref(&block["element"]),
            _ => &[],
        };
        let interactive = elements
            .iter()
            .filter(|element| !matches!(element.kind(), "" | "image"));
        interactive.map(move |element| Control {
            position,
            block,
            element,
        })
    })
}

pub(super) fn options(element: &Value) -> impl Iterator<Item = &Value> {
    element.list("options").iter().chain(
        element
            .list("option_groups")
            .iter()
            .flat_map(|group| group.list("options")),
    )
}

/// Slack makes up the block and action ids that an app leaves out.
///
/// A block that holds no input gets the same id each time, so that a click which crosses a redraw
/// still counts.
pub(super) fn assign_ids(blocks: &mut Value, fresh: &str) {
    for (position, block) in blocks.as_array_mut().into_iter().flatten().enumerate() {
        let is_input = |control: Control| !matches!(control.element.kind(), "button" | "overflow");
        let seed = match controls(std::slice::from_ref(block)).any(is_input) {
            true => fresh.to_owned(),
            false => format!(
                "{:x}",
                BuildHasherDefault::<DefaultHasher>::new().hash_one(&*block)
            ),
        };
        let name = |object: &mut Value, key: &str, number: usize| {
            if object.is_object() && !object.has(key) {
                object[key] = format!("{seed}-{number}").into();
            }
        };
        name(block, "block_id", position);
        let key = match block.kind() {
            "actions" => "elements",
            "section" if block["accessory"].kind() != "image" => "accessory",
            "input" => "element",
            _ => continue,
        };
        match block.get_mut(key) {
            Some(Value::Array(all)) => all
                .iter_mut()
                .enumerate()
                .for_each(|(n, one)| name(one, "action_id", n)),
            Some(element) => name(element, "action_id", 0),
            None => {}
        }
    }
}
