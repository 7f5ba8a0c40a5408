//! Turning a query's words into clauses: what to look for, and how much it counts.

use std::{collections::HashSet, ops::Range};

use super::{
    pattern::{self, Pattern, Slot},
    text::{self, Script, Word, english, korean, terms},
    thesaurus::{self, Thesaurus},
};

/// Bounds the cost of a pasted paragraph. Later words are ignored.
const MAX_WORDS: usize = 32;
/// A longer query has enough to go on, and is not widened by related terms or by neighbours.
const MAX_WIDENED_WORDS: usize = 12;
/// Only keywords are taken for the starts of longer words.
const MAX_WORDS_WITH_PREFIXES: usize = 3;
const SHORTEST_PREFIX: usize = 3;
const MAX_DENSE_LETTERS: usize = 40;
/// How many positions apart two words still are near each other.
const NEAR: u32 = 8;

/// How surely a pattern stands for the word, surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// The word in any form, or another name for the same thing.
    Same,
    /// A part of an identifier, or an option without its dashes.
    Part,
    /// A related term. A text with only this does not have the word.
    Related,
    /// A longer word that starts with it.
    Prefix,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A text needs it to have "all words".
    Word,
    /// A text needs it to be found at all.
    Required,
    /// Two words as they were typed, side by side. It only adds to the score.
    Adjacent,
    /// Two words near each other. It only adds to the score.
    Near,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub role: Role,
    /// In order of likeness.
    pub patterns: Vec<(Likeness, Pattern)>,
}

impl Clause {
    pub fn of(role: Role, pattern: Pattern) -> Self {
        Self {
            role,
            patterns: vec![(Likeness::Same, pattern)],
        }
    }

    fn add(&mut self, likeness: Likeness, patterns: impl IntoIterator<Item = Pattern>) {
        for pattern in patterns {
            if !self
                .patterns
                .iter()
                .any(|(known, other)| *other == pattern && *known <= likeness)
            {
                let place = self
                    .patterns
                    .partition_point(|(known, _)| *known <= likeness);
                self.patterns.insert(place, (likeness, pattern));
            }
        }
    }
}

/// One word of a query, or several that are tied as in `user_id`.
pub struct Keyword {
    pub bytes: Range<usize>,
    pub clause: Clause,
    /// The thesaurus has it, so it is no typo.
    pub is_known: bool,
    /// Its own terms, and the position of the first.
    slots: Vec<Slot>,
    position: u32,
    script: Script,
}

/// The keywords of a composed text. Stop words count only with `keep_stop_words`, or when there is
/// nothing else.
pub fn keywords(text: &str, thesaurus: &Thesaurus, keep_stop_words: bool) -> Vec<Keyword> {
    let words: Vec<Word<'_>> = text::words(text).collect();
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (index, word) in words.iter().enumerate() {
        match spans.last_mut() {
            Some(span) if word.joint.is_some() && span.len() < thesaurus::MAX_WORDS => {
                span.end += 1
            }
            _ => spans.push(index..index + 1),
        }
    }
    let has_content = |span: &Range<usize>| span.len() > 1 || !words[span.start].is_stop_word();
    if !keep_stop_words && spans.iter().any(has_content) {
        spans.retain(has_content);
    }
    let mut seen = HashSet::new();
    spans.retain(|span| seen.insert(thesaurus::key(&words[span.clone()])));
    spans.truncate(MAX_WORDS);

    let planner = Planner {
        words: &words,
        thesaurus,
        with_prefixes: keep_stop_words || spans.len() <= MAX_WORDS_WITH_PREFIXES,
        with_related: spans.len() <= MAX_WIDENED_WORDS,
    };
    spans
        .into_iter()
        .map(|span| planner.keyword(span))
        .collect()
}

/// A clause for each keyword, and clauses that reward neighbours for standing together.
pub fn clauses(keywords: Vec<Keyword>) -> Vec<Clause> {
    let mut together = Vec::new();
    for pair in keywords.windows(2).take(MAX_WIDENED_WORDS) {
        let left = &pair[0];
        let right = &pair[1];
        let joined = |slop: u32| {
            let distance = right.position - left.position;
            let moved = right.slots.iter().map(|slot| Slot {
                offset: slot.offset + distance,
                slop,
                ..slot.clone()
            });
            Pattern::Sequence(left.slots.iter().cloned().chain(moved).collect())
        };
        // A particle may come or go between Korean words.
        together.push(Clause::of(
            Role::Adjacent,
            joined(u32::from(left.script == Script::Dense)),
        ));
        if keywords.len() <= MAX_WIDENED_WORDS {
            together.push(Clause::of(Role::Near, joined(NEAR)));
        }
    }
    keywords
        .into_iter()
        .map(|keyword| keyword.clause)
        .chain(together)
        .collect()
}

struct Planner<'a> {
    words: &'a [Word<'a>],
    thesaurus: &'a Thesaurus,
    with_prefixes: bool,
    with_related: bool,
}

impl Planner<'_> {
    fn keyword(&self, span: Range<usize>) -> Keyword {
        let words = &self.words[span.clone()];
        let first = &words[0];
        let mut clause = Clause {
            role: Role::Word,
            patterns: Vec::new(),
        };
        let slots = match first.script {
            Script::Spaced => self.add_spaced(words, &mut clause),
            Script::Dense => self.add_dense(span.start, &mut clause),
        };
        let is_known = self.add_synonyms(span, &mut clause);
        let bytes = first.bytes.start..words[words.len() - 1].bytes.end;
        Keyword {
            bytes,
            clause,
            is_known,
            slots,
            position: first.position,
            script: first.script,
        }
    }

    fn add_spaced(&self, words: &[Word<'_>], clause: &mut Clause) -> Vec<Slot> {
        let slots = pattern::slots(words);
        clause.add(Likeness::Same, [Pattern::Sequence(slots.clone())]);
        let [word] = words else { return slots };
        let stem = english::stem(&word.text);
        if !word.sigil.is_empty() {
            clause.add(Likeness::Related, [Pattern::term(stem)]);
            return slots;
        }
        clause.add(Likeness::Part, [Pattern::term(terms::part(&stem))]);
        let parts = english::parts(word.typed);
        if !parts.is_empty() {
            clause.add(Likeness::Part, [Pattern::phrase(&parts.join(" "))]);
        }
        if self.with_prefixes && word.text.chars().count() >= SHORTEST_PREFIX {
            clause.add(Likeness::Prefix, [Pattern::Prefix(word.text.to_string())]);
        }
        slots
    }

    fn add_dense(&self, index: usize, clause: &mut Clause) -> Vec<Slot> {
        let word: String = self.words[index]
            .text
            .chars()
            .take(MAX_DENSE_LETTERS)
            .collect();
        let reading = reading(&word, self.thesaurus);
        let mut stem = reading.stem;
        match (stem.chars().count(), reading.is_doubtful) {
            // The stem counts only where it stands as a word, or 재시도 would find 재시작.
            (length @ ..=2, true) => {
                clause.add(Likeness::Same, Pattern::spacings(&word));
                let likeness = if length == 2 {
                    Likeness::Same
                } else {
                    Likeness::Part
                };
                clause.add(likeness, [Pattern::term(terms::short_stem(stem))]);
                if length == 1 {
                    stem = &word;
                }
            }
            (1, false) => clause.add(
                Likeness::Same,
                [Pattern::phrase(stem), Pattern::phrase(&word)],
            ),
            _ => clause.add(Likeness::Same, Pattern::spacings(stem)),
        }
        if reading.may_be_verb && reading.stem.chars().count() > 1 {
            let forms = korean::conjugations(reading.stem);
            clause.add(
                Likeness::Part,
                forms.iter().map(|form| Pattern::phrase(form)),
            );
        }
        if stem.chars().count() == 1 {
            // One syllable is not looked for inside words, except joined to a neighbour: 분산 락 finds
            // 분산락.
            let dense = |index: usize| {
                self.words
                    .get(index)
                    .filter(|word| word.script == Script::Dense)
            };
            let left = index
                .checked_sub(1)
                .and_then(dense)
                .map(|left| format!("{}{stem}", left.text));
            let right = dense(index + 1)
                .map(|right| format!("{word}{}", self::reading(&right.text, self.thesaurus).stem));
            clause.add(
                Likeness::Same,
                left.iter()
                    .chain(&right)
                    .map(|joined| Pattern::phrase(joined)),
            );
        }
        pattern::cover(&stem.chars().collect::<Vec<_>>(), 0)
    }

    /// Adds the groups of every term that the span is, or is a part of. Returns whether there are
    /// any.
    fn add_synonyms(&self, span: Range<usize>, clause: &mut Clause) -> bool {
        let mut is_known = false;
        for start in span.end.saturating_sub(thesaurus::MAX_WORDS)..=span.start {
            for end in span.end..=self.words.len().min(start + thesaurus::MAX_WORDS) {
                for group in self.thesaurus.groups(&self.key(start..end)) {
                    is_known = true;
                    if group.is_same {
                        clause.add(Likeness::Same, group.patterns());
                    } else if self.with_related {
                        clause.add(Likeness::Related, group.patterns());
                    }
                }
            }
        }
        is_known
    }

    /// The thesaurus's key for these words, without the last one's Korean ending.
    fn key(&self, span: Range<usize>) -> String {
        let key = thesaurus::key(&self.words[span.clone()]);
        let last = &self.words[span.end - 1];
        if last.script == Script::Spaced || self.thesaurus.knows(&key) {
            return key;
        }
        let ending = last.text.len() - reading(&last.text, self.thesaurus).stem.len();
        key[..key.len() - ending].to_owned()
    }
}

/// How to read a dense word: by the longest stem that the thesaurus knows, or else without its
/// longest ending.
pub fn reading<'a>(word: &'a str, thesaurus: &Thesaurus) -> korean::Reading<'a> {
    let whole = korean::Reading {
        stem: word,
        is_doubtful: false,
        may_be_verb: false,
    };
    if thesaurus.knows(word) {
        return whole;
    }
    match korean::readings(word)
        .filter(|reading| thesaurus.knows(reading.stem))
        .last()
    {
        Some(known) => korean::Reading {
            is_doubtful: known.is_doubtful && known.stem.chars().count() == 1,
            ..known
        },
        None => korean::readings(word).next().unwrap_or(whole),
    }
}
