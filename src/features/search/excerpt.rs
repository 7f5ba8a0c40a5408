//! The piece of a text that shows why it was found.

use std::{fmt, ops::Range};

const CHARS_BEFORE: usize = 50;
const CHARS: usize = 200;

/// One line, in pieces that are each a match or not.
#[derive(Clone, Debug, Default)]
pub struct Excerpt(pub(super) Vec<(String, bool)>);

impl Excerpt {
    /// `focus` and `marks` are byte offsets into `text`, and the marks are in order.
    pub(super) fn around(
        text: &str,
        focus: usize,
        marks: impl Iterator<Item = Range<usize>>,
    ) -> Self {
        let start = match text[..focus].char_indices().nth_back(CHARS_BEFORE) {
            Some((cut, _)) => text[cut..focus]
                .find(char::is_whitespace)
                .map_or(focus, |space| cut + space),
            None => 0,
        };
        let end = match text[start..].char_indices().nth(CHARS) {
            Some((length, _)) => text[focus..start + length]
                .rfind(char::is_whitespace)
                .map_or(start + length, |space| focus + space),
            None => text.len(),
        };
        let mut excerpt = Self::default();
        excerpt.push(if start > 0 { "…" } else { "" }, false);
        let mut done = end - text[start..end].trim_start().len();
        for mark in marks.take_while(|mark| mark.end <= end) {
            if mark.start >= done {
                excerpt.push(&text[done..mark.start], false);
                done = mark.end;
                excerpt.push(&text[mark], true);
            }
        }
        excerpt.push(text[done..end].trim_end(), false);
        excerpt.push(if end < text.len() { "…" } else { "" }, false);
        excerpt
    }

    fn push(&mut self, text: &str, is_match: bool) {
        let mut letters: Vec<char> = text
            .chars()
            .map(|letter| if letter.is_whitespace() { ' ' } else { letter })
            .collect();
        letters.dedup_by(|next, before| *next == ' ' && *before == ' ');
        if !letters.is_empty() {
            self.0.push((letters.into_iter().collect(), is_match));
        }
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(text, _)| f.write_str(text))
    }
}
