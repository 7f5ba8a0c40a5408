//! Finding documents that share a document's most telling words.

use std::collections::BTreeMap;

use super::{
    Document, Hit, IndexError, Snapshot, Thesaurus, Viewer,
    corpus::Corpus,
    error::catch_damage,
    pattern::Pattern,
    plan::{self, Clause, Role},
    rank::Scorer,
    text::{self, Script, english},
};

const MAX_WORDS: usize = 24;
/// How many words of the body are read.
const MAX_READ: usize = 2_000;
/// How many occurrences in the body one in the title or the tags is worth.
const HEADING_WEIGHT: u32 = 4;
/// Less than this is what any two texts have in common.
const LEAST_SHARE: f32 = 0.15;
const LEAST_SHARED_WORDS: u8 = 2;

impl Snapshot {
    /// The documents of its kind that are most like this one and that the viewer may see, best
    /// first. Only its key and its texts are read.
    pub fn related(
        &self,
        document: &Document,
        viewer: &Viewer,
        limit: usize,
    ) -> Result<Vec<Hit>, IndexError> {
        catch_damage(|| {
            let corpus = Corpus::new(&self.searcher, viewer)?;
            let mut scorer = Scorer::new(&corpus)?;
            for (pattern, count) in commonest_words(document) {
                scorer.add(&Clause::of(Role::Word, pattern), (count as f32).sqrt())?;
            }
            let least = LEAST_SHARE * scorer.ideal.score;
            let candidates = scorer.tallies.iter().enumerate().filter(|(doc, tally)| {
                tally.score >= least
                    && tally.words >= LEAST_SHARED_WORDS
                    && corpus.key(*doc).kind == document.key.kind
                    && corpus.key(*doc) != document.key
            });
            Ok(scorer.best(
                candidates.map(|(doc, tally)| (doc, tally.score)).collect(),
                limit,
            ))
        })
    }
}

fn commonest_words(document: &Document) -> Vec<(Pattern, u32)> {
    let thesaurus = Thesaurus::default();
    let headings = document
        .tags
        .iter()
        .chain([&document.title])
        .map(|text| (text, HEADING_WEIGHT));
    let mut counts: BTreeMap<String, (Pattern, u32)> = BTreeMap::new();
    for (text, weight) in headings.chain([(&document.body, 1)]) {
        let text = text::composed(text);
        let is_telling = |word: &text::Word<'_>| {
            !word.is_stop_word()
                && word.text.contains(char::is_alphabetic)
                && (2..=40).contains(&word.text.chars().count())
        };
        for word in text::words(&text).take(MAX_READ).filter(is_telling) {
            let stem = match word.script {
                Script::Spaced => english::stem(&word.text),
                Script::Dense => plan::reading(&word.text, &thesaurus).stem.to_owned(),
            };
            let entry = counts
                .entry(stem)
                .or_insert_with_key(|stem| match word.script {
                    Script::Spaced => (Pattern::term(stem.clone()), 0),
                    Script::Dense => (Pattern::phrase(stem), 0),
                });
            entry.1 += weight;
        }
    }
    // Of equally common words, the longer says more.
    let mut words: Vec<_> = counts.into_iter().collect();
    words.sort_by_key(|(stem, (_, count))| std::cmp::Reverse((*count, stem.len())));
    words
        .into_iter()
        .take(MAX_WORDS)
        .map(|(_, word)| word)
        .collect()
}
