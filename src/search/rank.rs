//! Scoring with BM25F, one clause at a time.

use tantivy::fieldnorm::FieldNormReader;

use super::{
    Hit, IndexError, Matched,
    corpus::{Corpus, Doc, Zone},
    pattern::Pattern,
    plan::{Clause, Likeness, Role},
};

/// BM25's k1: how slowly a word's repeats stop adding to the score.
const SATURATION: f32 = 1.2;
/// BM25's b: how much a text's length counts against it.
const LENGTH_PENALTY: f32 = 0.6;
const TITLE_LENGTH_PENALTY: f32 = 0.5;
/// How many occurrences in the text one in the title is worth, besides its own.
const TITLE_WEIGHT: f32 = 4.0;
const TAG_WEIGHT: f32 = 2.0;

impl Likeness {
    fn weight(self) -> f32 {
        match self {
            Self::Same => 1.0,
            Self::Part => 0.7,
            Self::Related => 0.6,
            Self::Prefix => 0.5,
        }
    }
}

impl Role {
    fn weight(self) -> f32 {
        match self {
            Self::Word | Self::Required => 1.0,
            Self::Adjacent => 0.15,
            Self::Near => 0.15,
        }
    }
}

/// What one document has earned.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub score: f32,
    /// The summed rarity of the words that it has, or has something like.
    pub covered: f32,
    pub words: u8,
    pub required: u8,
}

pub struct Scorer<'a> {
    corpus: &'a Corpus<'a>,
    population: usize,
    text_weights: LengthWeights,
    title_weights: LengthWeights,
    /// The weighted frequency of the pattern in hand.
    frequencies: Accumulator,
    /// The score of the clause in hand.
    clause_scores: Accumulator,
    /// By [`Doc`].
    pub tallies: Vec<Tally>,
    /// The tally of a document that had every word without end.
    pub ideal: Tally,
}

impl<'a> Scorer<'a> {
    pub fn new(corpus: &'a Corpus<'a>) -> Result<Self, IndexError> {
        let size = corpus.visible.len();
        Ok(Self {
            corpus,
            population: corpus
                .visible
                .iter()
                .filter(|is_visible| **is_visible)
                .count(),
            text_weights: LengthWeights::new(corpus, Zone::Text, LENGTH_PENALTY)?,
            title_weights: LengthWeights::new(corpus, Zone::Title, TITLE_LENGTH_PENALTY)?,
            frequencies: Accumulator::new(size),
            clause_scores: Accumulator::new(size),
            tallies: vec![Tally::default(); size],
            ideal: Tally::default(),
        })
    }

    /// Adds each document's score for the clause: that of the best pattern that it has.
    pub fn add(&mut self, clause: &Clause, boost: f32) -> Result<(), IndexError> {
        let is_word = matches!(clause.role, Role::Word | Role::Required);
        let is_required = clause.role == Role::Required;
        let mut clause_rarity = None;
        let mut weakest = f32::INFINITY;
        let mut having_the_word = Vec::new();
        for tier in clause.patterns.chunk_by(|left, right| left.0 == right.0) {
            let likeness = tier[0].0;
            let mut strengths = Vec::new();
            for (_, pattern) in tier {
                self.measure(pattern, &mut strengths)?;
            }
            if strengths.is_empty() {
                continue;
            }
            // Rarity counts the documents with this tier or a surer one. So the names of one thing
            // weigh the same, and a rare relative of a common word does not outweigh it.
            for &(doc, _) in &strengths {
                self.clause_scores.raise(doc, f32::MIN_POSITIVE);
            }
            let mut rarity = self.rarity(self.clause_scores.touched.len());
            if !is_word {
                // Or a chance meeting of two common words would outweigh the words themselves.
                rarity = rarity.min(self.ideal.covered);
            }
            clause_rarity.get_or_insert(rarity);
            let mut most = likeness.weight() * rarity;
            if likeness == Likeness::Prefix {
                // The start of a word comes after every whole word.
                most = most.min(weakest);
            }
            for &(doc, strength) in &strengths {
                self.clause_scores.raise(doc, most * strength);
            }
            if likeness != Likeness::Related {
                weakest = strengths.iter().fold(weakest, |weakest, (_, strength)| {
                    weakest.min(most * strength)
                });
                having_the_word.push(strengths);
            }
        }

        let weight = boost * clause.role.weight();
        let rarity = weight * clause_rarity.unwrap_or_else(|| self.rarity(0));
        if is_word {
            self.ideal.score += rarity;
            self.ideal.covered += rarity;
            self.ideal.words += 1;
            self.ideal.required += u8::from(is_required);
            // Through the accumulator, so that a document with several patterns counts once.
            for (doc, strength) in having_the_word.into_iter().flatten() {
                self.frequencies.raise(doc, strength);
            }
            self.frequencies.drain(|doc, _| {
                self.tallies[doc].words += 1;
                self.tallies[doc].required += u8::from(is_required);
            });
        }
        self.clause_scores.drain(|doc, score| {
            self.tallies[doc].score += weight * score;
            self.tallies[doc].covered += if is_word { rarity } else { 0.0 };
        });
        Ok(())
    }

    /// Appends how strongly each document has the pattern, between 0 and 1.
    fn measure(
        &mut self,
        pattern: &Pattern,
        strengths: &mut Vec<(Doc, f32)>,
    ) -> Result<(), IndexError> {
        let frequencies = &mut self.frequencies;
        self.corpus.each(pattern, Zone::Text, |doc, count| {
            frequencies.add(doc, count as f32 * self.text_weights.of(doc))
        })?;
        if frequencies.touched.is_empty() {
            return Ok(());
        }
        self.corpus.each(pattern, Zone::Title, |doc, _| {
            frequencies.add(doc, TITLE_WEIGHT * self.title_weights.of(doc))
        })?;
        self.corpus.each(pattern, Zone::Tags, |doc, _| {
            frequencies.add(doc, TAG_WEIGHT)
        })?;
        strengths.reserve(frequencies.touched.len());
        frequencies
            .drain(|doc, frequency| strengths.push((doc, frequency / (frequency + SATURATION))));
        Ok(())
    }

    /// BM25's inverse document frequency.
    fn rarity(&self, documents: usize) -> f32 {
        let others = self.population - documents;
        (1.0 + (others as f32 + 0.5) / (documents as f32 + 0.5)).ln()
    }

    /// The best of the candidates, in order. Of equal scores, the newest comes first.
    pub fn best(&self, mut candidates: Vec<(Doc, f32)>, count: usize) -> Vec<Hit> {
        if count == 0 {
            return Vec::new();
        }
        if count < candidates.len() {
            let (_, &mut (_, least), _) = candidates
                .select_nth_unstable_by(count - 1, |left, right| right.1.total_cmp(&left.1));
            candidates.retain(|(_, score)| *score >= least);
        }
        let mut dated: Vec<_> = candidates
            .into_iter()
            .map(|(doc, score)| (doc, score, self.corpus.time(doc)))
            .collect();
        let order = |left: &(Doc, f32, i64), right: &(Doc, f32, i64)| {
            let by_key = || self.corpus.key(right.0).cmp(&self.corpus.key(left.0));
            right
                .1
                .total_cmp(&left.1)
                .then(right.2.cmp(&left.2))
                .then_with(by_key)
        };
        if count < dated.len() {
            dated.select_nth_unstable_by(count, order);
            dated.truncate(count);
        }
        dated.sort_unstable_by(order);
        dated
            .into_iter()
            .map(|(doc, score, _)| self.hit(doc, score))
            .collect()
    }

    fn hit(&self, doc: Doc, score: f32) -> Hit {
        let tally = self.tallies[doc];
        Hit {
            key: self.corpus.key(doc),
            matched: if tally.words == self.ideal.words {
                Matched::All
            } else {
                Matched::Some
            },
            score,
            share: if self.ideal.words == 0 {
                0.0
            } else {
                (tally.score / self.ideal.score).min(1.0)
            },
        }
    }
}

/// What one occurrence counts for in each document, given the length of its zone.
struct LengthWeights {
    codes: Vec<u8>,
    by_code: [f32; 256],
}

impl LengthWeights {
    fn new(corpus: &Corpus<'_>, zone: Zone, penalty: f32) -> Result<Self, IndexError> {
        let codes = corpus.length_codes(zone)?;
        let lengths: [u32; 256] =
            std::array::from_fn(|code| FieldNormReader::id_to_fieldnorm(code as u8));
        let mut total = 0;
        let mut count = 0;
        for (&code, &is_visible) in codes.iter().zip(&corpus.visible) {
            total += u64::from(is_visible) * u64::from(lengths[usize::from(code)]);
            count += u64::from(is_visible && code > 0);
        }
        let average = total.max(1) as f32 / count.max(1) as f32;
        Ok(Self {
            codes,
            by_code: lengths
                .map(|length| 1.0 / (1.0 - penalty + penalty * length as f32 / average)),
        })
    }

    fn of(&self, doc: Doc) -> f32 {
        self.by_code[usize::from(self.codes[doc])]
    }
}

/// A positive number for some documents, which is emptied in time proportional to how many they
/// are.
struct Accumulator {
    values: Vec<f32>,
    touched: Vec<Doc>,
}

impl Accumulator {
    fn new(size: usize) -> Self {
        Self {
            values: vec![0.0; size],
            touched: Vec::new(),
        }
    }

    fn add(&mut self, doc: Doc, value: f32) {
        self.raise(doc, self.values[doc] + value);
    }

    fn raise(&mut self, doc: Doc, value: f32) {
        let slot = &mut self.values[doc];
        if *slot == 0.0 {
            self.touched.push(doc);
        }
        *slot = slot.max(value);
    }

    fn drain(&mut self, mut visit: impl FnMut(Doc, f32)) {
        for doc in self.touched.drain(..) {
            visit(doc, std::mem::take(&mut self.values[doc]));
        }
    }
}
