//! The passage of a text that shows why it was found.

use std::{collections::HashMap, ops::Range};

use super::{
    pattern::{self, Pattern},
    plan::{Clause, Likeness, Role},
    text::{self, terms::Analyzer},
};

const CHARS: usize = 200;
/// How much comes before the first match.
const LEAD_CHARS: usize = 40;
const ELLIPSIS: &str = "…";

/// One line of at most 200 characters, with `…` where the text goes on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Excerpt {
    pub text: String,
    /// The matches, as byte ranges of `text`. They are in order, and do not touch.
    pub bold: Vec<Range<usize>>,
}

impl Excerpt {
    /// The text in pieces, each with whether it is bold.
    pub fn pieces(&self) -> Vec<(&str, bool)> {
        let mut pieces = Vec::new();
        let mut done = 0;
        for range in &self.bold {
            pieces.extend([
                (&self.text[done..range.start], false),
                (&self.text[range.clone()], true),
            ]);
            done = range.end;
        }
        pieces.push((&self.text[done..], false));
        pieces.retain(|(piece, _)| !piece.is_empty());
        pieces
    }
}

/// Finds in a text what a search looked for: its words in all their forms, their synonyms and their
/// corrections.
#[derive(Clone, Debug, Default)]
pub struct Highlighter {
    clauses: Vec<Clause>,
}

/// Where a clause matches.
struct Mark {
    bytes: Range<usize>,
    clause: usize,
    is_sure: bool,
}

/// Where a term occurs.
#[derive(Default)]
struct Places {
    positions: Vec<u32>,
    bytes: Vec<Range<usize>>,
}

impl Highlighter {
    pub(super) fn new(mut clauses: Vec<Clause>) -> Self {
        clauses.retain(|clause| clause.role != Role::Near);
        Self { clauses }
    }

    /// The passage with the most different matches, or the start of a text that has none.
    pub fn excerpt(&self, text: &str) -> Excerpt {
        let line = text::composed(text)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        let marks = self.marks(&line);
        let passage = passage(&line, self.focus(&line, &marks));
        let lead = if passage.start > 0 { ELLIPSIS } else { "" };
        let trail = if passage.end < line.len() {
            ELLIPSIS
        } else {
            ""
        };
        let mut excerpt = Excerpt {
            text: [lead, &line[passage.clone()], trail].concat(),
            bold: Vec::new(),
        };
        for mark in marks
            .iter()
            .filter(|mark| self.clauses[mark.clause].role != Role::Adjacent)
        {
            let shown = mark.bytes.start.max(passage.start)..mark.bytes.end.min(passage.end);
            if shown.is_empty() {
                continue;
            }
            let range =
                shown.start - passage.start + lead.len()..shown.end - passage.start + lead.len();
            match excerpt.bold.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => excerpt.bold.push(range),
            }
        }
        excerpt
    }

    /// Every match, in the order of their starts.
    fn marks(&self, line: &str) -> Vec<Mark> {
        let mut marks = Vec::new();
        let mut terms: HashMap<&str, Places> = HashMap::new();
        let mut prefixes = Vec::new();
        for (clause, _, pattern) in self.patterns() {
            match pattern {
                Pattern::Prefix(prefix) => prefixes.push((clause, prefix)),
                Pattern::Sequence(slots) => {
                    terms.extend(slots.iter().map(|slot| (&*slot.term, Places::default())))
                }
            }
        }
        Analyzer::default().analyze(line, |occurrence| {
            for (clause, _) in prefixes
                .iter()
                .filter(|(_, prefix)| occurrence.term.starts_with(*prefix))
            {
                marks.push(Mark {
                    bytes: occurrence.bytes.clone(),
                    clause: *clause,
                    is_sure: false,
                });
            }
            if let Some(places) = terms.get_mut(occurrence.term) {
                places.positions.push(occurrence.position);
                places.bytes.push(occurrence.bytes);
            }
        });
        for (clause, likeness, pattern) in self.patterns() {
            let Pattern::Sequence(slots) = pattern else {
                continue;
            };
            let (Some(first), Some(last)) = (slots.first(), slots.last()) else {
                continue;
            };
            let positions: Vec<_> = slots
                .iter()
                .map(|slot| terms[&*slot.term].positions.clone())
                .collect();
            let bytes_at = |term: &str, position: u32| {
                let places = &terms[term];
                &places.bytes[places.positions.partition_point(|other| *other < position)]
            };
            for start in pattern::starts(slots, &positions) {
                let end = bytes_at(&last.term, (start + last.offset).saturating_sub(last.slop)).end;
                let bytes = bytes_at(&first.term, start).start..end;
                marks.push(Mark {
                    bytes,
                    clause,
                    is_sure: likeness == Likeness::Same,
                });
            }
        }
        marks.sort_by_key(|mark| mark.bytes.start);
        marks
    }

    fn patterns(&self) -> impl Iterator<Item = (usize, Likeness, &Pattern)> {
        let clauses = self.clauses.iter().enumerate();
        clauses.flat_map(|(index, clause)| {
            clause
                .patterns
                .iter()
                .map(move |(likeness, pattern)| (index, *likeness, pattern))
        })
    }

    /// Where the first window with the most different clauses starts. A sure match counts twice.
    fn focus(&self, line: &str, marks: &[Mark]) -> usize {
        let mut columns = Vec::with_capacity(marks.len());
        let mut counted = 0;
        for mark in marks {
            columns.push(
                columns.last().unwrap_or(&0) + line[counted..mark.bytes.start].chars().count(),
            );
            counted = mark.bytes.start;
        }
        let counters = |mark: &Mark| 2 * mark.clause..=2 * mark.clause + usize::from(mark.is_sure);
        let mut in_window = vec![0_usize; 2 * self.clauses.len()];
        let mut variety = 0;
        let mut best = (0, 0);
        let mut next = 0;
        for (index, mark) in marks.iter().enumerate() {
            // Leaves room for the lead, and for the last match's own letters.
            while next < marks.len() && columns[next] < columns[index] + CHARS - 2 * LEAD_CHARS {
                for counter in counters(&marks[next]) {
                    variety += usize::from(in_window[counter] == 0);
                    in_window[counter] += 1;
                }
                next += 1;
            }
            if variety > best.0 {
                best = (variety, mark.bytes.start);
            }
            for counter in counters(mark) {
                in_window[counter] -= 1;
                variety -= usize::from(in_window[counter] == 0);
            }
        }
        best.1
    }
}

/// The bytes to show around `focus`, cut at spaces where there are any near.
fn passage(line: &str, focus: usize) -> Range<usize> {
    let back = |from: usize, chars: usize| {
        line[..from]
            .char_indices()
            .nth_back(chars - 1)
            .map_or(0, |(at, _)| at)
    };
    let start = match back(focus, LEAD_CHARS).min(back(line.len(), CHARS)) {
        0 => 0,
        cut => line[cut..focus]
            .find(' ')
            .map_or(cut, |space| cut + space + 1),
    };
    let Some((length, _)) = line[start..].char_indices().nth(CHARS) else {
        return start..line.len();
    };
    let cut = start + length;
    let earliest = back(cut, LEAD_CHARS / 2);
    start
        ..line[earliest..cut]
            .rfind(' ')
            .map_or(cut, |space| earliest + space)
}
