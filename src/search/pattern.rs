//! Arrangements of terms to look for, in the index or in one text.

use super::text::{self, Script, Word, english, terms};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// Each term at its distance from the first, whose offset is 0.
    Sequence(Vec<Slot>),
    /// Any term that starts so.
    Prefix(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    pub term: String,
    pub offset: u32,
    /// How far from its offset it may stand, either way.
    pub slop: u32,
}

impl Slot {
    pub fn at(offset: u32, term: String) -> Self {
        Self {
            term,
            offset,
            slop: 0,
        }
    }
}

impl Pattern {
    pub fn term(term: String) -> Self {
        Self::Sequence(vec![Slot::at(0, term)])
    }

    /// The words of a composed text, side by side and in order.
    pub fn phrase(phrase: &str) -> Self {
        Self::Sequence(slots(&text::words(phrase).collect::<Vec<_>>()))
    }

    /// A dense word as it is, and with a space anywhere in it.
    pub fn spacings(word: &str) -> Vec<Self> {
        let letters: Vec<char> = word.chars().collect();
        let mut patterns = vec![Self::Sequence(cover(&letters, 0))];
        if (3..=12).contains(&letters.len()) {
            for split in 1..letters.len() {
                let (left, right) = letters.split_at(split);
                let pattern = Self::Sequence([cover(left, 0), cover(right, split as u32)].concat());
                if !patterns.contains(&pattern) {
                    patterns.push(pattern);
                }
            }
        }
        patterns
    }
}

/// The terms of consecutive words, placed as the words are.
pub fn slots(words: &[Word<'_>]) -> Vec<Slot> {
    let mut slots = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let offset = word.position - words[0].position;
        let tied = words
            .get(index + 1)
            .and_then(|next| Some((next.joint?, next)));
        match (word.script, tied) {
            (Script::Dense, _) => {
                slots.extend(cover(&word.text.chars().collect::<Vec<_>>(), offset))
            }
            (_, Some((joint, next))) => {
                slots.push(Slot::at(
                    offset,
                    terms::joint(
                        &english::stem(&word.text),
                        joint,
                        &english::stem(&next.text),
                    ),
                ));
            }
            // The joint before it stands for it.
            _ if index > 0 && word.joint.is_some() => {}
            _ if word.sigil.is_empty() => slots.push(Slot::at(offset, english::stem(&word.text))),
            _ => slots.push(Slot::at(offset, format!("{}{}", word.sigil, word.text))),
        }
    }
    slots
}

/// The fewest pairs that hold every letter of a dense word.
pub fn cover(letters: &[char], offset: u32) -> Vec<Slot> {
    if letters.len() < 2 {
        return vec![Slot::at(
            offset,
            terms::short_stem(&String::from_iter(letters)),
        )];
    }
    let starts = (0..letters.len())
        .step_by(2)
        .map(|start| start.min(letters.len() - 2));
    starts
        .map(|start| {
            Slot::at(
                offset + start as u32,
                String::from_iter(&letters[start..start + 2]),
            )
        })
        .collect()
}

/// Where a sequence starts, given each slot's positions in order.
pub fn starts<'a>(slots: &'a [Slot], positions: &'a [Vec<u32>]) -> impl Iterator<Item = u32> + 'a {
    positions[0].iter().copied().filter(move |start| {
        slots
            .iter()
            .zip(positions)
            .skip(1)
            .all(|(slot, positions)| {
                let expected = start + slot.offset;
                let nearest = positions.partition_point(|position| position + slot.slop < expected);
                positions
                    .get(nearest)
                    .is_some_and(|position| *position <= expected + slot.slop)
            })
    })
}
