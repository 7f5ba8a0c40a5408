//! The terms that a text is indexed under.
//!
//! | Text | Terms |
//! |---|---|
//! | `caches` | `cach` |
//! | `readLine` | `readlin`, and its parts `^read` and `^line` |
//! | `user_id` | `user`, `id`, and the joint `&user_id` |
//! | `--hard` | `hard` and `--hard` |
//! | 번역을 | the pairs 번역 and 역을, and the short stem `=번역` |
//! | 락을 | the pair 락을, and the short stem `=락` |

use std::{collections::HashMap, ops::Range};

use super::{Script, Word, english, fold, is_han, korean, words};

pub fn part(stem: &str) -> String {
    format!("^{stem}")
}

pub fn joint(left: &str, joint: char, right: &str) -> String {
    format!("&{left}{joint}{right}")
}

/// A word of one or two letters that stands alone or before an ending. Pairs cannot tell 락 from 연락.
pub fn short_stem(stem: &str) -> String {
    format!("={stem}")
}

pub struct Occurrence<'a> {
    pub term: &'a str,
    pub position: u32,
    pub bytes: Range<usize>,
}

/// Cuts texts into terms. It remembers stems, because stemming is most of the cost.
#[derive(Clone, Default)]
pub struct Analyzer {
    stems: HashMap<String, String>,
}

impl Analyzer {
    const MAX_STEMS: usize = 20_000;

    /// Visits the terms of a composed text. Each term's positions come in order.
    pub fn analyze(&mut self, text: &str, mut visit: impl FnMut(Occurrence<'_>)) {
        let mut previous: Option<Word<'_>> = None;
        for word in words(text) {
            match word.script {
                Script::Spaced => self.spaced(&word, previous.as_ref(), &mut visit),
                Script::Dense => dense(&word, &mut visit),
            }
            previous = Some(word);
        }
    }

    fn spaced(
        &mut self,
        word: &Word<'_>,
        previous: Option<&Word<'_>>,
        visit: &mut impl FnMut(Occurrence<'_>),
    ) {
        if let (Some(left), Some(sign)) = (previous, word.joint) {
            let term = joint(
                &self.with_stem(&left.text, str::to_owned),
                sign,
                &self.with_stem(&word.text, str::to_owned),
            );
            visit(Occurrence {
                term: &term,
                position: left.position,
                bytes: left.bytes.start..word.bytes.end,
            });
        }
        let position = word.position;
        self.with_stem(&word.text, |term| {
            visit(Occurrence {
                term,
                position,
                bytes: word.bytes.clone(),
            })
        });
        if !word.sigil.is_empty() {
            let term = format!("{}{}", word.sigil, word.text);
            visit(Occurrence {
                term: &term,
                position,
                bytes: word.bytes.start - word.sigil.len()..word.bytes.end,
            });
        }
        for typed in english::parts(word.typed)
            .into_iter()
            .filter(|typed| typed.len() > 1)
        {
            let term = self.with_stem(&fold(typed), part);
            visit(Occurrence {
                term: &term,
                position,
                bytes: word.bytes.clone(),
            });
        }
    }

    fn with_stem<T>(&mut self, word: &str, then: impl FnOnce(&str) -> T) -> T {
        if let Some(stem) = self.stems.get(word) {
            return then(stem);
        }
        if self.stems.len() == Self::MAX_STEMS {
            self.stems.clear();
        }
        then(
            self.stems
                .entry(word.to_owned())
                .or_insert_with(|| english::stem(word)),
        )
    }
}

fn dense(word: &Word<'_>, visit: &mut impl FnMut(Occurrence<'_>)) {
    let text = word.typed;
    let mut emit = |term: &str, index: usize, bytes: Range<usize>| {
        let bytes = word.bytes.start + bytes.start..word.bytes.start + bytes.end;
        visit(Occurrence {
            term,
            position: word.position + index as u32,
            bytes,
        });
    };
    let mut previous_start = 0;
    for (index, (start, letter)) in text.char_indices().enumerate() {
        let end = start + letter.len_utf8();
        if index > 0 {
            emit(&text[previous_start..end], index - 1, previous_start..end);
        }
        if is_han(letter) {
            // Each Han character is a word.
            emit(&short_stem(&text[start..end]), index, start..end);
        } else if index < 2 && korean::can_follow(&text[..end], &text[end..]) {
            emit(&short_stem(&text[..end]), 0, 0..end);
        }
        previous_start = start;
    }
}
