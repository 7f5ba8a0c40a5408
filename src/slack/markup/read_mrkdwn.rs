//! Reads mrkdwn, the markup in the text of messages and slash commands.

use super::{
    document::{Block, Role, Shape, Span, Style, unix_text},
    mention::{self, Target},
    text::unescape,
};

const FENCE: &str = "```";

pub fn read(text: &str) -> Vec<Block> {
    let text = unix_text(text);
    let mut reader = Reader::default();
    let mut rest = text.as_str();
    while let Some((before, opened)) = rest.split_once(FENCE)
        && let Some((code, after)) = opened.split_once(FENCE)
    {
        let (prose, last_line) = before.rsplit_once('\n').unwrap_or(("", before));
        let quoted = strip_quote(last_line, 1).is_some_and(str::is_empty);
        reader.prose(if quoted { prose } else { before });
        let code = literal(code.strip_prefix('\n').unwrap_or(code));
        reader.blocks.push(Block::code(
            code.trim_end_matches('\n'),
            "",
            quoted || reader.quoting_rest,
        ));
        rest = after.trim_start_matches(' ');
    }
    reader.prose(rest);
    reader.blocks
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    /// Set by `>>>`.
    quoting_rest: bool,
    /// The indentation of each open list level.
    indents: Vec<usize>,
}

impl Reader {
    fn prose(&mut self, text: &str) {
        for line in text.split('\n') {
            let opens_long_quote = strip_quote(line, 3);
            self.quoting_rest |= opens_long_quote.is_some();
            let unquoted = opens_long_quote.or_else(|| strip_quote(line, 1));
            self.line(
                unquoted.unwrap_or(line),
                self.quoting_rest || unquoted.is_some(),
            );
        }
    }

    fn line(&mut self, line: &str, quoted: bool) {
        let content = line.trim_start();
        if let Some((number, text)) = list_item(content) {
            let indent = line.len() - content.len();
            self.indents
                .truncate(self.indents.partition_point(|&outer| outer < indent));
            self.blocks.push(Block::new(
                Shape::Item {
                    depth: self.indents.len(),
                    number,
                },
                quoted,
                inline(text),
            ));
            self.indents.push(indent);
            return;
        }
        match self.blocks.last_mut() {
            Some(last) if last.shape == Shape::Paragraph && last.quoted == quoted => {
                last.spans.push(Span::plain("\n"));
                last.spans.extend(inline(line));
            }
            _ => self
                .blocks
                .push(Block::new(Shape::Paragraph, quoted, inline(line))),
        }
    }
}

fn strip_quote(line: &str, marks: usize) -> Option<&str> {
    let rest = (0..marks).try_fold(line, |rest, _| {
        rest.strip_prefix("&gt;").or_else(|| rest.strip_prefix('>'))
    })?;
    Some(rest.strip_prefix(' ').unwrap_or(rest))
}

/// Mrkdwn has no lists, but Slack and people both write them this way.
fn list_item(line: &str) -> Option<(Option<u64>, &str)> {
    let (marker, text) = line
        .split_once(' ')
        .filter(|(_, text)| !text.trim().is_empty())?;
    if ["•", "◦", "▪", "▪\u{fe0e}", "-", "*"].contains(&marker) {
        return Some((None, text.trim_start()));
    }
    // Four digits would take in a Korean date, `2026. 3. 1.`
    let digits = marker
        .strip_suffix('.')
        .filter(|digits| digits.len() < 4 && !digits.starts_with(['0', '+']))?;
    Some((Some(digits.parse().ok()?), text.trim_start()))
}

enum Token {
    Span(Span),
    /// A mark that found its partner.
    Toggle(Style),
}

fn inline(line: &str) -> Vec<Span> {
    let mut style = Style::NONE;
    let styled = |token| match token {
        Token::Span(span) => Some(Span {
            style: span.style.with(style),
            ..span
        }),
        Token::Toggle(mark) => {
            style = if style.has(mark) {
                style.without(mark)
            } else {
                style.with(mark)
            };
            None
        }
    };
    tokens(line).into_iter().filter_map(styled).collect()
}

fn tokens(line: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    // At most one for each spelling of a mark, with its place in `tokens`.
    let mut open: Vec<(&str, usize)> = Vec::new();
    let mut at = 0;
    while let Some(first) = line[at..].chars().next() {
        let rest = &line[at..];
        if let Some((span, length)) = control(rest).or_else(|| code(rest)) {
            tokens.push(Token::Span(span));
            at += length;
            continue;
        }
        let length = match first {
            '*' | '_' | '~' => rest.len() - rest.trim_start_matches(first).len(),
            '<' | '`' => 1,
            _ => rest.find(['*', '_', '~', '<', '`']).unwrap_or(rest.len()),
        };
        let before = &line[..at];
        let text = &rest[..length];
        let after = &rest[length..];
        let mut token = Token::Span(Span::plain(unescape(text)));
        if let Some(style) = mark_style(text) {
            // A Korean particle may follow the closing mark.
            let closes = !before.ends_with(char::is_whitespace)
                && !after.starts_with(|c: char| c.is_ascii_alphanumeric());
            let opens =
                !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_whitespace);
            if closes && let Some(partner) = open.iter().position(|(mark, _)| *mark == text) {
                tokens[open.remove(partner).1] = Token::Toggle(style);
                token = Token::Toggle(style);
            } else if opens {
                open.retain(|(mark, _)| *mark != text);
                open.push((text, tokens.len()));
            }
        }
        tokens.push(token);
        at += length;
    }
    tokens
}

fn mark_style(mark: &str) -> Option<Style> {
    match mark {
        "*" | "**" => Some(Style::BOLD),
        "_" => Some(Style::ITALIC),
        "~" | "~~" => Some(Style::STRIKE),
        _ => None,
    }
}

fn code(text: &str) -> Option<(Span, usize)> {
    let (code, _) = text
        .strip_prefix('`')?
        .split_once('`')
        .filter(|(code, _)| !code.trim().is_empty())?;
    Some((
        Span::new(literal(code), Style::CODE, Role::Text),
        code.len() + 2,
    ))
}

/// Code as it was typed: Slack wraps the URLs and mentions in it too.
fn literal(code: &str) -> String {
    let mut text = String::new();
    let mut rest = code;
    while let Some(at) = rest.find('<') {
        let (span, length) = control(&rest[at..]).unwrap_or_else(|| (Span::plain("<"), 1));
        text += &unescape(&rest[..at]);
        text += &span.text;
        rest = &rest[at + length..];
    }
    text + &unescape(rest)
}

/// The link, mention or date in angle brackets that starts `text`, and its length.
fn control(text: &str) -> Option<(Span, usize)> {
    let body = text.strip_prefix('<')?;
    let end = body
        .find(['<', '>'])
        .filter(|&end| body[end..].starts_with('>'))?;
    let (address, label) = body[..end].split_once('|').unwrap_or((&body[..end], ""));
    let address = unescape(address);
    let label = unescape(label);
    let mention = |prefix, target| {
        Some(mention::span(
            target,
            address.strip_prefix(prefix)?,
            &label,
            Style::NONE,
        ))
    };
    let mention = mention("@", Target::User)
        .or_else(|| mention("#", Target::Channel))
        .or_else(|| mention("!subteam^", Target::Group));
    let span = match (mention, address.strip_prefix('!')) {
        (Some(mention), _) => mention,
        (_, Some(range @ ("here" | "channel" | "everyone"))) => Span::plain(format!("@{range}")),
        (_, Some(command)) if command.starts_with(char::is_alphabetic) && !label.is_empty() => {
            Span::plain(label)
        }
        _ if address.contains("://")
            || address.starts_with("mailto:")
            || address.starts_with("tel:") =>
        {
            Span::link(&address, &label, Style::NONE)
        }
        _ => return None,
    };
    Some((span, end + 2))
}
