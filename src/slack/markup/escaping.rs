//! Keeps literal text from being read as Markdown.

use std::fmt::Write;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Escaping {
    Nothing,
    /// The characters that are markup where they stand.
    Likely,
    /// All punctuation, which is always safe.
    Everything,
}

/// Appends one line's worth of text to `out`, which holds the line so far.
pub fn push(out: &mut String, text: &str, escaping: Escaping) {
    let starts_line = out.is_empty();
    let block_mark = if starts_line { block_mark(text) } else { None };
    let bracketed = text.contains("](") || text.contains("]:") || text.starts_with(['[', '(']);
    for (at, character) in text.char_indices() {
        let before = &text[..at];
        let after = &text[at + character.len_utf8()..];
        // Markdown drops indentation and has no backslash escape for it.
        if starts_line && at == 0 && character.is_whitespace() && character.is_ascii() {
            let _ = write!(out, "&#{};", u32::from(character));
            continue;
        }
        let escaped = match escaping {
            Escaping::Nothing => false,
            Escaping::Likely => {
                block_mark == Some(at) || is_markup(before, character, after, bracketed)
            }
            Escaping::Everything => character.is_ascii_punctuation(),
        };
        if escaped {
            out.push('\\');
        }
        out.push(character);
    }
}

fn is_markup(before: &str, character: char, after: &str, bracketed: bool) -> bool {
    let between = |test: fn(char) -> bool| before.ends_with(test) && after.starts_with(test);
    match character {
        '`' => true,
        '*' | '~' => !between(char::is_whitespace),
        '_' => !between(char::is_whitespace) && !between(char::is_alphanumeric),
        '[' | ']' => bracketed,
        '\\' => !after.starts_with(|c: char| !c.is_ascii_punctuation()),
        '<' => after.starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c)),
        '&' => after
            .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#')
            .starts_with(';'),
        _ => false,
    }
}

/// Where the character is that would make this line a heading, quote, list, rule or table.
fn block_mark(line: &str) -> Option<usize> {
    let ends_mark = |rest: &str| rest.is_empty() || rest.starts_with([' ', '\t']);
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    if after_digits.len() < line.len() {
        return after_digits
            .strip_prefix(['.', ')'])
            .is_some_and(ends_mark)
            .then(|| line.len() - after_digits.len());
    }
    let marked = line.starts_with('>')
        || (line.starts_with('#') && ends_mark(line.trim_start_matches('#')))
        || line.strip_prefix(['-', '+']).is_some_and(ends_mark)
        || (line.starts_with(['-', '=', '|', ':']) && is_underline(line));
    marked.then_some(0)
}

/// Whether the text could underline a heading or a table's header.
pub fn is_underline(text: &str) -> bool {
    text.chars().all(|c| "-=|: \t".contains(c))
}

/// A run of at least `shortest` backticks that `code` does not contain.
pub fn backticks(code: &str, shortest: usize) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest + 1))
}
