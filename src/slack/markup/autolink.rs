//! Finds the bare URLs and `:emoji:` in prose, which Slack does not do for rich text.

use super::{
    document::{Block, Role, Span, append},
    text::safe_url,
};

const MAX_EMOJI_NAME_BYTES: usize = 100;

pub fn apply(mut blocks: Vec<Block>) -> Vec<Block> {
    for block in blocks.iter_mut().filter(|block| !block.is_code()) {
        for span in std::mem::take(&mut block.spans) {
            if span.is_prose() {
                split(&span, &mut block.spans);
            } else {
                block.spans.push(span);
            }
        }
    }
    blocks
}

fn split(span: &Span, out: &mut Vec<Span>) {
    let text = span.text.as_str();
    let mut written = 0;
    let mut scanned = 0;
    for (at, _) in text.match_indices(['h', ':']) {
        if at < scanned {
            continue;
        }
        let before = &text[written..at];
        let rest = &text[at..];
        let (length, role) = if rest.starts_with("http://") || rest.starts_with("https://") {
            let url = url_at(rest);
            (url.len(), safe_url(url).map(|url| Role::Link(url.into())))
        } else {
            emoji_length(before, rest).map_or((0, None), |length| (length, Some(Role::Emoji)))
        };
        scanned = at + length;
        if let Some(role) = role {
            append(out, span.part(before));
            out.push(Span::new(&rest[..length], span.style, role));
            written = scanned;
        }
    }
    append(out, span.part(&text[written..]));
}

/// The URL that starts `text`, without the sentence's punctuation or a Korean particle.
fn url_at(text: &str) -> &str {
    let mut open = 0;
    let mut previous = ' ';
    let end = text.find(|c: char| {
        open += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
        let particle = is_syllable(c) && previous.is_ascii_alphanumeric();
        previous = c;
        open < 0 || particle || c.is_whitespace() || "<>\"`".contains(c)
    });
    text[..end.unwrap_or(text.len())].trim_end_matches(['.', ',', ':', ';', '!', '?', '\'', '*'])
}

fn emoji_length(before: &str, text: &str) -> Option<usize> {
    let body = text.strip_prefix(':')?;
    let in_name = |c: char| {
        c.is_ascii_lowercase() || c.is_ascii_digit() || "_+-'".contains(c) || is_syllable(c)
    };
    let name = &body[..body.find(|c| !in_name(c))?];
    let mut after = body[name.len()..].strip_prefix(':')?;
    if let Some(tone) = after
        .strip_prefix(":skin-tone-")
        .and_then(|tone| tone.strip_prefix(['2', '3', '4', '5', '6']))
    {
        after = tone.strip_prefix(':').unwrap_or(after);
    }
    let named = name.contains(char::is_alphabetic) || ["+1", "-1", "100", "1234"].contains(&name);
    // As in `user:group:mode`, `std::vec::Vec` and `이름:나이:주소`.
    let joins =
        |c: char| c.is_ascii_alphanumeric() || c == ':' || (is_syllable(c) && !name.is_ascii());
    let inside_word = before.ends_with(joins) && after.starts_with(joins);
    (named && !inside_word && name.len() <= MAX_EMOJI_NAME_BYTES)
        .then_some(text.len() - after.len())
}

fn is_syllable(character: char) -> bool {
    ('가'..='힣').contains(&character)
}
