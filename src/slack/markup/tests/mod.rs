mod cost;
mod from_slack;
mod fuzz;
mod limits;
mod properties;
mod summaries;
mod to_slack;

use serde_json::{Value, json};

use super::{Markdown, Names};

fn names() -> Names {
    Names::from([("U1".into(), "지민".to_owned())])
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn styled(text: &str, style: &str) -> Value {
    json!({"type": "text", "text": text, "style": {style: true}})
}

fn element(kind: &str, elements: impl IntoIterator<Item = Value>) -> Value {
    json!({"type": kind, "elements": Vec::from_iter(elements)})
}

fn section(inline: impl IntoIterator<Item = Value>) -> Value {
    element("rich_text_section", inline)
}

fn list(style: &str, indent: u64, items: &[&str]) -> Value {
    let items: Vec<_> = items.iter().map(|item| section([text(item)])).collect();
    json!({"type": "rich_text_list", "style": style, "indent": indent, "elements": items})
}

fn stored(elements: impl IntoIterator<Item = Value>) -> Markdown {
    Markdown::from_rich_text(&element("rich_text", elements))
}

fn displayed(source: &str) -> Value {
    json!(Markdown::new(source).to_rich_text(&names()))["elements"].take()
}

/// The innermost elements, in order.
fn leaves(value: &Value) -> Vec<&Value> {
    value["elements"].as_array().map_or_else(
        || vec![value],
        |nested| nested.iter().flat_map(leaves).collect(),
    )
}
