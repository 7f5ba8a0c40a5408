//! The shape of a `rich_text` block.

use serde_json::Value;

use super::check::{Checked, each, ensure, only, optional, string, within};
use crate::sim::json::Json;

const UNLIMITED: usize = usize::MAX;

pub(super) fn rich_text(block: &Value) -> Checked {
    ensure(block.kind() == "rich_text", "must be a rich_text block")?;
    only(block, "block_id elements")?;
    each(block, "elements", UNLIMITED, |part| match part.kind() {
        "rich_text_section" => only(part, "elements").and(inlines(part)),
        "rich_text_quote" => only(part, "elements border").and(inlines(part)),
        "rich_text_preformatted" => {
            only(part, "elements border language").and(inlines(part))?;
            let plain = part
                .list("elements")
                .iter()
                .all(|inline| matches!(inline.kind(), "text" | "link"));
            ensure(plain, "preformatted text holds only text and links")
        }
        "rich_text_list" => {
            only(part, "elements style indent offset border")?;
            ensure(
                matches!(part.str("style"), "bullet" | "ordered"),
                "style must be bullet or ordered",
            )?;
            ensure(
                part.number("indent").unwrap_or(0) <= 8,
                "indent is 8 at most",
            )?;
            each(part, "elements", UNLIMITED, |item| {
                ensure(
                    item.kind() == "rich_text_section",
                    "a list holds only sections",
                )
                .and(inlines(item))
            })
        }
        other => Err(format!("unsupported rich text part \"{other}\"")),
    })
}

fn inlines(part: &Value) -> Checked {
    each(part, "elements", UNLIMITED, |inline| {
        let required = match inline.kind() {
            "text" => "text",
            "link" => "url",
            "emoji" => "name",
            "user" => "user_id",
            "channel" => "channel_id",
            "usergroup" => "usergroup_id",
            "broadcast" => "range",
            "date" => "format",
            "color" => "value",
            other => return Err(format!("unsupported inline \"{other}\"")),
        };
        string(inline, required, UNLIMITED).and(optional(string, inline, "text", UNLIMITED))?;
        let styles = "bold italic strike code underline highlight client_highlight unlink";
        inline
            .get("style")
            .map_or(Ok(()), |style| within("style", only(style, styles)))
    })
}
