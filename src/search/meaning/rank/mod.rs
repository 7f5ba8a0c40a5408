//! Ranks texts by meaning and by words together.
//!
//! Scores are added, not ranks: fusing ranks would trust the first hit by words
//! even when it hardly matches, as for a question in the other language.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::embedding::Embedding;
use super::vector::Vector;

/// What a perfect match by words adds to a similarity. That is more than
/// similarities differ by, so strong matches decide and the model settles the rest.
const WORDS_WEIGHT: f32 = 0.4;
/// What having every word adds.
const ALL_WORDS_BONUS: f32 = 0.08;

/// Unrelated texts have a similarity of about 0.55, and answers of about 0.75.
const LEAST_SIMILARITY: f32 = 0.62;
/// Gibberish reaches 0.7 with some text, but is nearer still to the model's
/// background. A hit may be only this much further off than that is.
const BACKGROUND_MARGIN: f32 = 0.04;
/// How far a hit by meaning alone may be behind the nearest text.
const MAX_BEHIND_NEAREST: f32 = 0.1;
/// Two notes are nearer to each other than a question is to either.
const LEAST_RELATED: f32 = 0.74;

/// A question as the model reads it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    vector: Vector,
    /// The similarity at which a text is a hit without any of the words.
    threshold: f32,
}

impl Question {
    pub(super) fn new(vector: Vector, background: &Vector) -> Self {
        let threshold = LEAST_SIMILARITY.max(vector.similarity(background) - BACKGROUND_MARGIN);
        Self { vector, threshold }
    }

    pub fn vector(&self) -> &Vector {
        &self.vector
    }
}

/// A text that search by words found.
#[derive(Clone, Copy, Debug)]
pub struct WordHit<K> {
    pub key: K,
    /// Its score as a share of the most that the query could score, 0 to 1.
    pub share: f32,
    pub has_all_words: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoundBy {
    AllWords,
    SomeWords,
    Meaning,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hit<K> {
    pub key: K,
    pub found_by: FoundBy,
    /// What hits are ordered by. It compares only within one search.
    pub score: f32,
    /// The bytes of the body that are nearest to the question, if it has been
    /// embedded. It may have been edited since, so cut it with `str::get`.
    pub passage: Option<Range<usize>>,
}

/// Every hit by words, and the texts near enough in meaning, best first.
///
/// `words` is in its own order, best first. `embeddings` has those of its texts
/// and of the index's candidates, and only ones that the asker may see.
pub fn mix<K: Copy + Ord>(
    question: &Question,
    words: &[WordHit<K>],
    embeddings: &BTreeMap<K, Embedding>,
) -> Vec<Hit<K>> {
    let mut hits = by_words(question, words, embeddings);
    let mut near = by_meaning(question, embeddings);
    let found: BTreeSet<K> = words.iter().map(|hit| hit.key).collect();
    near.retain(|hit| !found.contains(&hit.key));
    hits.extend(near);
    // The sort is stable, so equal scores keep the order by words.
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    hits
}

/// Scores the hits by words, and keeps their order.
fn by_words<K: Copy + Ord>(
    question: &Question,
    words: &[WordHit<K>],
    embeddings: &BTreeMap<K, Embedding>,
) -> Vec<Hit<K>> {
    // Long questions match with small shares even where they match best. So the
    // best hit counts for the root of its share, and the rest in proportion.
    let best_share = words
        .iter()
        .map(|hit| hit.share)
        .fold(f32::EPSILON, f32::max);
    let weight = WORDS_WEIGHT / best_share.sqrt();

    let mut hits = Vec::with_capacity(words.len());
    let mut best_below = f32::MIN;
    for &WordHit {
        key,
        share,
        has_all_words,
    } in words.iter().rev()
    {
        let (found_by, bonus) = match has_all_words {
            true => (FoundBy::AllWords, ALL_WORDS_BONUS),
            false => (FoundBy::SomeWords, 0.0),
        };
        let for_words = weight * share + bonus;
        let nearest = embeddings
            .get(&key)
            .and_then(|text| text.best_match(&question.vector));
        let score = match &nearest {
            Some(nearest) => nearest.similarity + for_words,
            // A text that waits to be embedded stays above all that it beat by words.
            None => best_below.max(question.threshold + for_words),
        };
        best_below = best_below.max(score);
        hits.push(Hit {
            key,
            found_by,
            score,
            passage: nearest.map(|nearest| nearest.span),
        });
    }
    hits.reverse();
    hits
}

/// The texts that are hits whatever their words.
fn by_meaning<K: Copy>(question: &Question, embeddings: &BTreeMap<K, Embedding>) -> Vec<Hit<K>> {
    let hits = embeddings.iter().filter_map(|(&key, text)| {
        let nearest = text.best_match(&question.vector)?;
        let passage = Some(nearest.span);
        Some(Hit {
            key,
            found_by: FoundBy::Meaning,
            score: nearest.similarity,
            passage,
        })
    });
    let mut hits: Vec<_> = hits.collect();
    let best = hits.iter().map(|hit| hit.score).fold(0.0, f32::max);
    let least = question.threshold.max(best - MAX_BEHIND_NEAREST);
    hits.retain(|hit| hit.score >= least);
    hits
}

/// Those of `candidates` that are about what a note is about, nearest first.
///
/// `topic` is the note's [`Embedding::topic`]. Leave the note itself out.
pub fn related<K: Copy>(topic: &Vector, candidates: &BTreeMap<K, Embedding>) -> Vec<K> {
    let similarities = candidates
        .iter()
        .map(|(&key, text)| (key, text.topic().similarity(topic)));
    let mut near: Vec<_> = similarities
        .filter(|&(_, near)| near >= LEAST_RELATED)
        .collect();
    near.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    near.into_iter().map(|(key, _)| key).collect()
}
