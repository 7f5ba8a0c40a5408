//! Reads Slack's `rich_text` blocks, as JSON so that an element added to Slack later still gives
//! its text.

use serde_json::Value;

use super::{
    document::{Block, MAX_LIST_DEPTH, Shape, Span, Style},
    mention::{self, Target},
};

const STYLE_NAMES: [(&str, Style); 4] = [
    ("bold", Style::BOLD),
    ("italic", Style::ITALIC),
    ("strike", Style::STRIKE),
    ("code", Style::CODE),
];

pub fn read(rich_text: &Value) -> Vec<Block> {
    let mut blocks = Vec::new();
    for element in children(rich_text) {
        let bordered = element["border"].as_u64().is_some_and(|border| border > 0);
        match string(element, "type") {
            "rich_text_list" => {
                let depth = element["indent"]
                    .as_u64()
                    .unwrap_or(0)
                    .min(MAX_LIST_DEPTH as u64 - 1) as usize;
                let mut number = (element["style"] == "ordered")
                    .then(|| element["offset"].as_u64().unwrap_or(0));
                for item in children(element) {
                    number = number.map(|number| number.saturating_add(1));
                    blocks.push(Block::new(
                        Shape::Item { depth, number },
                        bordered,
                        spans(item),
                    ));
                }
            }
            "rich_text_preformatted" => {
                let text: String = spans(element).into_iter().map(|span| span.text).collect();
                blocks.push(Block::code(&text, string(element, "language"), bordered));
            }
            kind => blocks.push(Block::new(
                Shape::Paragraph,
                kind == "rich_text_quote",
                spans(element),
            )),
        }
    }
    blocks
}

fn children(element: &Value) -> &[Value] {
    items(&element["elements"])
}

pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn string<'a>(element: &'a Value, key: &str) -> &'a str {
    element[key].as_str().unwrap_or_default()
}

pub fn spans(element: &Value) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut pending = vec![element];
    while let Some(element) = pending.pop() {
        match children(element) {
            [] => spans.push(span(element)),
            nested => pending.extend(nested.iter().rev()),
        }
    }
    spans
}

fn span(element: &Value) -> Span {
    let field = |key| string(element, key);
    let styles = STYLE_NAMES
        .into_iter()
        .filter(|(name, _)| element["style"][name] == true);
    let style = styles.fold(Style::NONE, |all, (_, style)| all.with(style));
    let text = match field("type") {
        "user" => return mention::span(Target::User, field("user_id"), "", style),
        "channel" => return mention::span(Target::Channel, field("channel_id"), "", style),
        "usergroup" => return mention::span(Target::Group, field("usergroup_id"), "", style),
        "broadcast" => format!("@{}", field("range")),
        "emoji" => emoji(element),
        "date" if field("fallback").is_empty() => {
            let time = element["timestamp"]
                .as_i64()
                .and_then(|second| jiff::Timestamp::from_second(second).ok());
            time.map(|time| time.strftime("%F %R UTC").to_string())
                .unwrap_or_default()
        }
        _ => {
            let labels = ["text", "fallback", "label", "value", "name"].map(field);
            let label = labels
                .into_iter()
                .chain([string(&element["text"], "text")])
                .find(|label| !label.is_empty());
            if !field("url").is_empty() {
                return Span::link(field("url"), label.unwrap_or_default(), style);
            }
            label.unwrap_or_default().to_owned()
        }
    };
    Span {
        style,
        ..Span::plain(text)
    }
}

/// The character itself, which also reads outside Slack, or else the `:name:`.
fn emoji(element: &Value) -> String {
    let points = string(element, "unicode").split('-');
    let characters: Option<String> = points
        .map(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?))
        .collect();
    characters.unwrap_or_else(|| match element["skin_tone"].as_u64() {
        Some(tone) => format!(":{}::skin-tone-{tone}:", string(element, "name")),
        None => format!(":{}:", string(element, "name")),
    })
}
