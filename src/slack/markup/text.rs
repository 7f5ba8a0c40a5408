//! Strings on their way into Slack: lengths, escapes and links.

use std::borrow::Cow;

use super::document::spell_out;

/// Slack refuses a longer URL.
const MAX_URL_BYTES: usize = 3000;
/// Each page of a long code block repeats it.
const MAX_LANGUAGE_BYTES: usize = 40;

/// Makes text inert in mrkdwn. Send it with `verbatim` on, or Slack still links a bare `@here`.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

pub(super) fn unescape(text: &str) -> String {
    text.replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&")
}

pub fn utf16_len(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

/// Cuts text to at most `max_utf16_units`, the ellipsis included.
pub fn shorten(text: &str, max_utf16_units: usize) -> Cow<'_, str> {
    if text.len() <= max_utf16_units {
        return Cow::Borrowed(text);
    }
    let mut units = 0;
    let mut kept = 0;
    for (index, character) in text.char_indices() {
        units += character.len_utf16();
        if units < max_utf16_units {
            kept = index + character.len_utf8();
        } else if units > max_utf16_units {
            let ellipsis = if max_utf16_units == 0 { "" } else { "…" };
            return Cow::Owned(format!("{}{ellipsis}", text[..kept].trim_end()));
        }
    }
    Cow::Borrowed(text)
}

/// A mrkdwn link. Anything but an http, https or mailto URL comes back as escaped text.
pub fn link(url: &str, label: &str) -> String {
    let label = one_line(label);
    match safe_url(url).map(|url| escape(&url.replace('|', "%7C"))) {
        Some(url) if label.is_empty() => format!("<{url}>"),
        Some(url) => format!("<{url}|{}>", escape(&label)),
        None => escape(&one_line(&spell_out(
            url,
            if label.is_empty() { url } else { &label },
        ))),
    }
}

pub(super) fn one_line(text: &str) -> String {
    text.split(|c: char| c.is_whitespace() || c == '\0')
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// The URL as it may be linked, if it may.
pub(super) fn safe_url(url: &str) -> Option<String> {
    let starts_with = |scheme: &str| {
        url.get(..scheme.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(scheme))
    };
    if !["http://", "https://", "mailto:"]
        .into_iter()
        .any(starts_with)
        || url.contains(char::is_control)
    {
        return None;
    }
    let url = url
        .replace(' ', "%20")
        .replace('<', "%3C")
        .replace('>', "%3E");
    (url.len() <= MAX_URL_BYTES && url::Url::parse(&url).is_ok()).then_some(url)
}

/// The language that a code fence's info string names.
pub(super) fn language_name(info: &str) -> Option<&str> {
    let name = info
        .split_whitespace()
        .next()
        .filter(|name| name.len() <= MAX_LANGUAGE_BYTES)?;
    name.chars()
        .all(|c| c.is_ascii_alphanumeric() || "+#-_.".contains(c))
        .then_some(name)
}
