//! Repairing words that occur in nothing that the viewer may see.
//!
//! Candidates are made from the word itself and then looked for, so no repair comes from a hidden
//! document.

use std::collections::BTreeSet;

use super::{
    IndexError,
    corpus::Corpus,
    pattern::Pattern,
    plan::{self, Keyword, Likeness},
    text::{self, Script, english, korean},
    thesaurus::{self, Thesaurus},
};

const MAX_REPAIRS: usize = 3;
/// A shorter word is one slip away from too many others.
const SHORTEST_SPACED: usize = 5;
const SHORTEST_DENSE: usize = 3;
const LONGEST_SPACED: usize = 20;
const LONGEST_DENSE: usize = 12;

/// A word that was taken for a typo.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Correction {
    pub typed: String,
    pub searched: String,
}

pub(super) struct Speller<'a> {
    pub corpus: &'a Corpus<'a>,
    pub thesaurus: &'a Thesaurus,
}

impl Speller<'_> {
    /// The text with its unknown words replaced, and those of them that were typos.
    pub fn repair(&self, text: &str) -> Result<(String, Vec<Correction>), IndexError> {
        let mut repaired = String::new();
        let mut corrections = Vec::new();
        let mut copied = 0;
        let mut tried = 0;
        for keyword in plan::keywords(text, self.thesaurus, false) {
            let typed = &text[keyword.bytes.clone()];
            let Some(word) = text::words(typed).next().filter(|word| word.typed == typed) else {
                continue;
            };
            if tried == MAX_REPAIRS
                || keyword.is_known
                || word.is_stop_word()
                || self.occurs(&keyword)?
            {
                continue;
            }
            tried += 1;
            let repair = match word.script {
                Script::Spaced => self.repair_spaced(&word.text)?,
                Script::Dense => {
                    self.repair_dense(plan::reading(&word.text, self.thesaurus).stem)?
                }
            };
            let searched = match repair {
                None => continue,
                Some(Repair::Recut(words)) => words,
                Some(Repair::Typo(searched)) => {
                    corrections.push(Correction {
                        typed: typed.to_owned(),
                        searched: searched.clone(),
                    });
                    searched
                }
            };
            repaired.extend([&text[copied..keyword.bytes.start], &searched]);
            copied = keyword.bytes.end;
        }
        Ok((repaired + &text[copied..], corrections))
    }

    fn repair_spaced(&self, word: &str) -> Result<Option<Repair>, IndexError> {
        let is_plain = word.bytes().all(|byte| byte.is_ascii_lowercase());
        if !is_plain || !(SHORTEST_SPACED..=LONGEST_SPACED).contains(&word.len()) {
            return Ok(None);
        }
        // In a longer query it has not yet been tried as the start of a word.
        if self.corpus.has(&Pattern::Prefix(word.to_owned()))? {
            return Ok(None);
        }
        if let Some(meant) = self.commonest(spaced_slips(word))? {
            // The index knows only stems, so a repaired ending may make no word to show.
            let is_in_ending = word.starts_with(&english::stem(&meant));
            return Ok(Some(if is_in_ending {
                Repair::Recut(meant)
            } else {
                Repair::Typo(meant)
            }));
        }
        // The start of a word can be longer than its stem, as `configurat` is.
        let starts = (word.len() - 3..word.len()).filter(|length| *length >= SHORTEST_SPACED);
        Ok(self
            .commonest(starts.map(|length| word[..length].to_owned()).collect())?
            .map(Repair::Recut))
    }

    fn repair_dense(&self, stem: &str) -> Result<Option<Repair>, IndexError> {
        if !(SHORTEST_DENSE..=LONGEST_DENSE).contains(&stem.chars().count()) {
            return Ok(None);
        }
        let splits = || stem.char_indices().skip(1).map(|(at, _)| stem.split_at(at));
        let is_known = |word: &str| self.thesaurus.knows(word);
        if let Some((left, right)) =
            splits().find(|(left, right)| is_known(left) && is_known(right))
        {
            return Ok(Some(Repair::Recut(format!("{left} {right}"))));
        }
        if let Some(meant) = self.commonest(dense_slips(stem))? {
            return Ok(Some(Repair::Typo(meant)));
        }
        // A compound of which one half is known, or a word with an ending that is not.
        let is_word = |word: &str| word.chars().count() > 1 && is_known(word);
        let halves = splits().filter(|(left, right)| is_word(left) || is_word(right));
        let longest = halves.max_by_key(|(left, right)| {
            if is_word(left) {
                left.len()
            } else {
                right.len()
            }
        });
        if let Some((left, right)) = longest {
            return Ok(Some(Repair::Recut(format!("{left} {right}"))));
        }
        for (left, right) in
            splits().filter(|(left, right)| left.chars().count().min(right.chars().count()) > 1)
        {
            if self.corpus.has(&Pattern::phrase(left))?
                && self.corpus.has(&Pattern::phrase(right))?
            {
                return Ok(Some(Repair::Recut(format!("{left} {right}"))));
            }
        }
        Ok(None)
    }

    fn occurs(&self, keyword: &Keyword) -> Result<bool, IndexError> {
        for (likeness, pattern) in &keyword.clause.patterns {
            if *likeness != Likeness::Related && self.corpus.has(pattern)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The candidate that the most documents have, under any of its names. Of equals, the shortest.
    fn commonest(&self, candidates: BTreeSet<String>) -> Result<Option<String>, IndexError> {
        let mut best: Option<(usize, String)> = None;
        for candidate in candidates
            .into_iter()
            .filter(|candidate| !english::is_stop_word(candidate))
        {
            let words: Vec<_> = text::words(&candidate).collect();
            let mut count = self.corpus.count(&Pattern::phrase(&candidate))?;
            for group in self
                .thesaurus
                .groups(&thesaurus::key(&words))
                .filter(|group| group.is_same)
            {
                for pattern in group.patterns() {
                    count += self.corpus.count(&pattern)?;
                }
            }
            let is_better = |(most, word): &(usize, String)| {
                count > *most || (count == *most && candidate.len() < word.len())
            };
            if count > 0 && best.as_ref().is_none_or(is_better) {
                best = Some((count, candidate));
            }
        }
        Ok(best.map(|(_, word)| word))
    }
}

enum Repair {
    Typo(String),
    /// The same word with another ending, or cut in two.
    Recut(String),
}

/// The words that differ by a letter dropped, added or changed, or by two swapped. People seldom
/// miss the first.
fn spaced_slips(word: &str) -> BTreeSet<String> {
    let mut slips = BTreeSet::new();
    for at in 1..=word.len() {
        let (head, tail) = word.split_at(at);
        slips.extend(('a'..='z').map(|letter| format!("{head}{letter}{tail}")));
        if !tail.is_empty() {
            let (next, rest) = tail.split_at(1);
            slips.insert(format!("{head}{rest}"));
            slips.insert(format!(
                "{}{next}{}{rest}",
                &head[..at - 1],
                &head[at - 1..]
            ));
            slips.extend(('a'..='z').map(|letter| format!("{head}{letter}{rest}")));
        }
    }
    slips
}

/// The words that differ by one key in one syllable.
fn dense_slips(word: &str) -> BTreeSet<String> {
    let mut slips = BTreeSet::new();
    for (at, letter) in word.char_indices() {
        let head = &word[..at];
        let tail = &word[at + letter.len_utf8()..];
        slips.extend(
            korean::near_syllables(letter)
                .into_iter()
                .map(|other| format!("{head}{other}{tail}")),
        );
    }
    slips
}
