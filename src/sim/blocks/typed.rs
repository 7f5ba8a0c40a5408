//! What Slack's composer makes of typed text: a `rich_text` block, and the same as escaped mrkdwn.

use serde_json::{Value, json};

use super::{
    emoji,
    mentions::{BROADCASTS, mention_at},
};
use crate::sim::json::Json;

type IdOf<'a> = &'a dyn Fn(&str) -> Option<String>;

const STYLES: [(char, &str); 4] = [
    ('`', "code"),
    ('~', "strike"),
    ('_', "italic"),
    ('*', "bold"),
];

pub(in crate::sim) fn rich_text(typed: &str, id_of: IdOf) -> Value {
    let mut parts = Vec::new();
    let mut rest = typed;
    while let Some((before, after)) = rest.split_once("```")
        && let Some((code, after)) = after.split_once("```")
    {
        prose(before, id_of, &mut parts);
        let code = code.trim_matches('\n');
        if !code.is_empty() {
            let elements = [json!({"type": "text", "text": code})];
            parts
                .push(json!({"type": "rich_text_preformatted", "elements": elements, "border": 0}));
        }
        rest = after.strip_prefix('\n').unwrap_or(after);
    }
    prose(rest, id_of, &mut parts);
    json!({"type": "rich_text", "block_id": "typed", "elements": parts})
}

/// The part that a line belongs to, and the line without its marker.
fn classify(line: &str) -> (Value, &str) {
    let trimmed = line.trim_start_matches(' ');
    let indent = ((line.len() - trimmed.len()) / 2).min(4);
    let list =
        |style| json!({"type": "rich_text_list", "style": style, "indent": indent, "border": 0});
    match trimmed
        .split_once(' ')
        .filter(|(_, rest)| !rest.trim().is_empty())
    {
        Some((">", rest)) => (json!({"type": "rich_text_quote"}), rest),
        Some(("-" | "*" | "•", rest)) => (list("bullet"), rest),
        Some((marker, rest))
            if marker
                .strip_suffix('.')
                .is_some_and(|n| n.parse::<u8>().is_ok()) =>
        {
            (list("ordered"), rest)
        }
        _ => (json!({"type": "rich_text_section"}), line),
    }
}

fn prose(text: &str, id_of: IdOf, parts: &mut Vec<Value>) {
    let lines: Vec<_> = text.split_inclusive('\n').map(classify).collect();
    for run in lines.chunk_by(|a, b| a.0 == b.0) {
        let part = run[0].0.clone();
        let joined: String = run.iter().map(|(_, line)| *line).collect();
        let plain = json!({});
        let elements = match part.kind() {
            "rich_text_list" => joined
                .lines()
                .map(|item| json!({"type": "rich_text_section", "elements": inlines(item, &plain, id_of)}))
                .collect(),
            "rich_text_quote" => inlines(joined.trim_end_matches('\n'), &plain, id_of),
            _ => inlines(&joined, &plain, id_of),
        };
        parts.push(part.with(json!({"elements": elements})));
    }
}

fn inlines(text: &str, style: &Value, id_of: IdOf) -> Vec<Value> {
    let mut found = Vec::new();
    let mut plain_from = 0;
    let mut at = 0;
    let run = |text: &str| {
        (!text.is_empty()).then(|| styled(json!({"type": "text", "text": text}), style))
    };
    while let Some(next) = text[at..].chars().next() {
        let starts_word = !text[..at].ends_with(char::is_alphanumeric);
        match special(&text[at..], next, starts_word, style, id_of) {
            Some((elements, taken)) => {
                found.extend(run(&text[plain_from..at]).into_iter().chain(elements));
                at += taken;
                plain_from = at;
            }
            None => at += next.len_utf8(),
        }
    }
    found.extend(run(&text[plain_from..]));
    found
}

fn styled(element: Value, style: &Value) -> Value {
    if *style == json!({}) {
        element
    } else {
        element.with(json!({"style": style}))
    }
}

/// The styled span, link, mention or emoji that `text` begins with, and its length in bytes.
fn special(
    text: &str,
    first: char,
    starts_word: bool,
    style: &Value,
    id_of: IdOf,
) -> Option<(Vec<Value>, usize)> {
    let one = |element, taken| Some((vec![styled(element, style)], taken));
    if let Some((mark, name)) = STYLES.into_iter().find(|(mark, _)| *mark == first) {
        let (inner, after) = text[1..]
            .split_once(mark)
            .filter(|(inner, _)| !inner.is_empty() && !inner.contains('\n'))?;
        let style = style.clone().with(json!({name: true}));
        if mark == '`' {
            return Some((
                vec![json!({"type": "text", "text": inner, "style": style})],
                inner.len() + 2,
            ));
        }
        let stands_alone =
            starts_word && inner.trim() == inner && !after.starts_with(char::is_alphanumeric);
        return stands_alone.then(|| (inlines(inner, &style, id_of), inner.len() + 2));
    }
    match first {
        'h' if starts_word && (text.starts_with("https://") || text.starts_with("http://")) => {
            let url = text
                .split(|c: char| c.is_whitespace() || "<>|".contains(c))
                .next()?;
            let url = url.trim_end_matches(['.', ',', ')', '!', '?']);
            one(json!({"type": "link", "url": url}), url.len())
        }
        '[' => {
            let (label, rest) = text[1..]
                .split_once(']')
                .filter(|(label, _)| !label.is_empty())?;
            let (url, _) = rest
                .strip_prefix('(')?
                .split_once(')')
                .filter(|(url, _)| url.starts_with("http"))?;
            one(
                json!({"type": "link", "url": url, "text": label}),
                label.len() + url.len() + 4,
            )
        }
        '@' | '#' if starts_word => {
            let mention = mention_at(text);
            let element = match first {
                '@' if BROADCASTS.contains(&&mention[1..]) => {
                    json!({"type": "broadcast", "range": &mention[1..]})
                }
                '@' => json!({"type": "user", "user_id": id_of(mention)?}),
                _ => json!({"type": "channel", "channel_id": id_of(mention)?}),
            };
            one(element, mention.len())
        }
        _ if first == ':' || !(first.is_ascii() || first.is_alphanumeric()) => {
            let typed_name = text
                .strip_prefix(':')
                .and_then(|rest| Some(rest.split_once(':')?.0));
            let (name, glyph) = emoji::all()
                .find(|(name, glyph)| typed_name == Some(name) || text.starts_with(glyph))?;
            let unicode: Vec<_> = glyph
                .chars()
                .map(|c| format!("{:x}", u32::from(c)))
                .collect();
            let taken = if first == ':' {
                name.len() + 2
            } else {
                glyph.len()
            };
            Some((
                vec![json!({"type": "emoji", "name": name, "unicode": unicode.join("-")})],
                taken,
            ))
        }
        _ => None,
    }
}

/// The `text` that Slack sends beside a `rich_text` block.
pub(in crate::sim) fn mrkdwn(block: &Value) -> String {
    let mut lines = Vec::new();
    for part in block.list("elements") {
        match part.kind() {
            "rich_text_preformatted" => lines.push(format!("```{}```", line(part))),
            "rich_text_quote" => {
                lines.extend(line(part).lines().map(|line| format!("&gt; {line}")))
            }
            "rich_text_list" => lines.extend(part.list("elements").iter().enumerate().map(
                |(index, item)| {
                    let number = index + 1 + part.number("offset").unwrap_or(0);
                    let marker = if part.str("style") == "ordered" {
                        format!("{number}.")
                    } else {
                        "•".to_owned()
                    };
                    format!(
                        "{}{marker} {}",
                        "    ".repeat(part.number("indent").unwrap_or(0)),
                        line(item)
                    )
                },
            )),
            _ => {
                let text = line(part);
                lines.push(text.strip_suffix('\n').unwrap_or(&text).to_owned());
            }
        }
    }
    lines.join("\n")
}

fn line(part: &Value) -> String {
    let escape = |text: &str| {
        text.replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
    };
    let inline = |inline: &Value| {
        let text = match inline.kind() {
            "link" if inline.has("text") => format!(
                "<{}|{}>",
                escape(inline.str("url")),
                escape(inline.str("text"))
            ),
            "link" => format!("<{}>", escape(inline.str("url"))),
            "emoji" => format!(":{}:", inline.str("name")),
            "user" => format!("<@{}>", inline.str("user_id")),
            "channel" => format!("<#{}>", inline.str("channel_id")),
            "usergroup" => format!("<!subteam^{}>", inline.str("usergroup_id")),
            "broadcast" => format!("<!{}>", inline.str("range")),
            "date" => escape(inline.str("fallback")),
            _ => escape(inline.str("text")),
        };
        let marks = STYLES.iter().filter(|(_, name)| inline["style"].flag(name));
        marks.fold(text, |text, (mark, _)| format!("{mark}{text}{mark}"))
    };
    part.list("elements").iter().map(inline).collect()
}
