//! Blocks as plain text, for assertions and snapshots.

use serde_json::Value;

use super::{inputs, options, typed};
use crate::sim::json::Json;

pub(in crate::sim) struct Renderer<'a> {
    /// The name behind a member's or a channel's id.
    pub name_of: &'a dyn Fn(&str) -> Option<String>,
    /// A view's `state.values`, or null.
    pub values: &'a Value,
}

impl Renderer<'_> {
    pub fn blocks(&self, blocks: &[Value]) -> String {
        blocks
            .iter()
            .map(|block| self.block(block))
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn block(&self, block: &Value) -> String {
        let show = |item: &Value| self.item(block, item);
        let all = |key| block.list(key).iter().map(show);
        match block.kind() {
            "divider" => "---".to_owned(),
            "header" => format!("# {}", show(&block["text"])),
            "rich_text" => self.mrkdwn(&typed::mrkdwn(block)),
            "markdown" => block.str("text").to_owned(),
            "context" | "actions" => all("elements").collect::<Vec<_>>().join(" "),
            "input" => {
                format!("{}: {}", show(&block["label"]), show(&block["element"]))
                    + &self.hint(block)
            }
            "section" => {
                let text = block
                    .get("text")
                    .map(show)
                    .into_iter()
                    .chain(all("fields"))
                    .collect::<Vec<_>>()
                    .join("\n");
                block
                    .get("accessory")
                    .map(|accessory| format!("{text} {}", show(accessory)))
                    .unwrap_or(text)
            }
            _ => show(block),
        }
    }

    fn hint(&self, block: &Value) -> String {
        block
            .get("hint")
            .map(|hint| format!("\n  {}", hint.str("text")))
            .unwrap_or_default()
    }

    fn item(&self, block: &Value, item: &Value) -> String {
        let label = |option: &Value| self.item(block, &option["text"]);
        let state = self.values[block.str("block_id")]
            .get(item.str("action_id"))
            .cloned();
        let chosen = state
            .or_else(|| inputs::initial(item))
            .map(|state| inputs::raw(&state))
            .unwrap_or_default();
        let is_chosen = |option: &&Value| chosen.iter().any(|value| value == option.str("value"));
        match item.kind() {
            "plain_text" => unescape(item.str("text")),
            "mrkdwn" => self.mrkdwn(item.str("text")),
            "image" => format!("(image: {})", item.str("alt_text")),
            "button" => format!("[{}]", label(item)),
            "overflow" => format!(
                "[⋯ {}]",
                options(item).map(label).collect::<Vec<_>>().join(" | ")
            ),
            "checkboxes" | "radio_buttons" => {
                let mark = |option| {
                    format!(
                        "({}) {}",
                        if is_chosen(&option) { 'x' } else { ' ' },
                        label(option)
                    )
                };
                options(item).map(mark).collect::<Vec<_>>().join(" ")
            }
            kind => {
                let shown: Vec<_> = match kind {
                    _ if chosen.is_empty() => vec![item["placeholder"].str("text").to_owned()],
                    "static_select" | "multi_static_select" => {
                        options(item).filter(is_chosen).map(label).collect()
                    }
                    "rich_text_input" => chosen.iter().map(|text| self.mrkdwn(text)).collect(),
                    _ => chosen
                        .iter()
                        .map(|value| (self.name_of)(value).unwrap_or_else(|| value.clone()))
                        .collect(),
                };
                format!(
                    "[{}{}]",
                    shown.join(", "),
                    if kind.ends_with("_input") {
                        "_"
                    } else {
                        " ▾"
                    }
                )
            }
        }
    }

    /// Keeps emphasis marks, and shows links and mentions by their labels.
    pub fn mrkdwn(&self, text: &str) -> String {
        let mut shown = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('<')
            && let Some((inner, after)) = after.split_once('>')
        {
            let name = |id: &str| (self.name_of)(id).unwrap_or_else(|| id.to_owned());
            let (target, label) = inner.split_once('|').unwrap_or((inner, inner));
            shown += before;
            shown += &match target.split_at_checked(1) {
                Some((sign @ ("@" | "#"), id)) => format!("{sign}{}", name(id)),
                Some(("!", range)) if label == inner => format!("@{range}"),
                _ => label.to_owned(),
            };
            rest = after;
        }
        unescape(&(shown + rest))
    }
}

fn unescape(text: &str) -> String {
    text.replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&")
}
