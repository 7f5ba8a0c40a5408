//! The text of a file that someone saved.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} is not UTF-8 text; save the file as UTF-8")]
pub struct NotText {
    pub line: usize,
}

/// Decodes UTF-8, or what a byte-order mark names. NUL is refused, since PostgreSQL cannot store
/// it.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    match text.find(if malformed {
        char::REPLACEMENT_CHARACTER
    } else {
        '\0'
    }) {
        Some(position) => Err(NotText {
            line: line_at(&text, position),
        }),
        None => Ok(text),
    }
}

/// The same text whichever system saved it: `\n` line ends, and composed Hangul and accents.
pub fn normalize(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if text.is_ascii() {
        text
    } else {
        text.nfc().collect()
    }
}

/// The number, from 1, of the line that holds the byte at `position`.
pub fn line_at(text: &str, position: usize) -> usize {
    1 + text
        .bytes()
        .take(position)
        .filter(|byte| *byte == b'\n')
        .count()
}
