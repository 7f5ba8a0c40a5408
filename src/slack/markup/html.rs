//! The little HTML that Markdown notes use for layout. Any other tag stays as text, as
//! `List<String>` must.

use super::document::Style;

pub enum Html<'a> {
    Open(Style),
    Close(Style),
    Image { address: &'a str, label: &'a str },
    Text(&'a str),
}

pub fn pieces(source: &str) -> Vec<Html<'_>> {
    let mut pieces = Vec::new();
    for chunk in source.split_inclusive('>') {
        let (text, tag) = chunk.split_at(chunk.rfind('<').unwrap_or(0));
        if !text.is_empty() {
            pieces.push(Html::Text(text));
        }
        pieces.push(known_tag(tag).unwrap_or(Html::Text(tag)));
    }
    pieces
}

fn known_tag(tag: &str) -> Option<Html<'_>> {
    let body = tag
        .strip_prefix('<')?
        .strip_suffix('>')?
        .trim_end_matches(['/', ' ']);
    if body.starts_with("img ") {
        return Some(Html::Image {
            address: attribute(body, "src")?,
            label: attribute(body, "alt").unwrap_or_default(),
        });
    }
    let style = match body.trim_start_matches('/') {
        "b" | "strong" => Style::BOLD,
        "i" | "em" => Style::ITALIC,
        "s" | "del" => Style::STRIKE,
        "code" | "kbd" => Style::CODE,
        "br" => return Some(Html::Text("\n")),
        "details" | "summary" | "center" | "u" => return Some(Html::Text("")),
        _ => return None,
    };
    Some(if body.starts_with('/') {
        Html::Close(style)
    } else {
        Html::Open(style)
    })
}

fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    let (_, value) = tag.split_once(&format!(" {name}="))?;
    let quote = value
        .chars()
        .next()
        .filter(|quote| ['"', '\''].contains(quote))?;
    value[1..].split(quote).next()
}
