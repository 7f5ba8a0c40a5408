//! A search from start to end.

use super::{
    Correction, Filter, Highlighter, IndexError, Key, Query, Snapshot, Thesaurus, Viewer,
    corpus::{Corpus, Doc, Zone},
    error::catch_damage,
    index::schema::Label,
    pattern::Pattern,
    plan::{self, Clause, Role},
    rank::Scorer,
    spelling::Speller,
};

/// A partial hit must score this many times as much as a hit with every word to pass it.
const ALL_WORDS_BOOST: f32 = 1.25;
/// A partial hit needs this share of the query's words, weighed by their rarity. One word among
/// nonsense is not enough.
const LEAST_COVERAGE: f32 = 0.2;
/// It also needs this share of the best hit's score.
const LEAST_OF_BEST: f32 = 0.3;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub query: &'a Query,
    pub viewer: &'a Viewer,
    pub filter: &'a Filter,
    pub thesaurus: &'a Thesaurus,
    /// Finds only texts with every word, stop words too, and corrects no typo.
    pub all_words: bool,
    pub offset: usize,
    pub limit: usize,
}

#[derive(Clone, Debug)]
pub struct Results {
    /// The page that was asked for, best first.
    pub hits: Vec<Hit>,
    /// How many hits there are on all pages.
    pub total: usize,
    pub corrections: Vec<Correction>,
    pub highlighter: Highlighter,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub key: Key,
    pub matched: Matched,
    /// What hits are ordered by. It compares only within one search.
    pub score: f32,
    /// The score as a share of the most that the query's words could score, from 0 to 1. A word
    /// that occurs nowhere counts as a rare one, so this says how well the words matched, whatever
    /// else was found.
    pub share: f32,
}

/// How many of the query's words a hit has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matched {
    All,
    Some,
}

impl Snapshot {
    pub fn search(&self, request: &Request<'_>) -> Result<Results, IndexError> {
        let (results, _) = self.search_and_score(request, &[])?;
        Ok(results)
    }

    /// Also gives those of `keys` that are hits on any page, best first.
    pub fn search_and_score(
        &self,
        request: &Request<'_>,
        keys: &[Key],
    ) -> Result<(Results, Vec<Hit>), IndexError> {
        catch_damage(|| {
            let corpus = Corpus::new(&self.searcher, request.viewer)?;
            let (mut allowed, unused_tags) = allowed(&corpus, request)?;
            let (clauses, corrections) = clauses(&corpus, request, &unused_tags)?;
            let mut scorer = Scorer::new(&corpus)?;
            for clause in &clauses {
                scorer.add(clause, 1.0)?;
            }
            if request.all_words {
                narrow(
                    &mut allowed,
                    scorer
                        .tallies
                        .iter()
                        .map(|tally| tally.words == scorer.ideal.words),
                );
            }
            let candidates = candidates(&scorer, &allowed);
            let total = candidates.len();
            let scored = scorer.best(among(&corpus, &candidates, keys)?, keys.len());
            let best = scorer.best(candidates, request.offset.saturating_add(request.limit));
            let hits = best.into_iter().skip(request.offset).collect();
            let results = Results {
                hits,
                total,
                corrections,
                highlighter: Highlighter::new(clauses),
            };
            Ok((results, scored))
        })
    }

    /// Every document that the request's viewer, filter, tags and binding phrases allow, in no
    /// order.
    ///
    /// This holds documents that were found in another way, such as by meaning, to the same rules.
    pub fn admitted(&self, request: &Request<'_>) -> Result<Vec<Key>, IndexError> {
        catch_damage(|| {
            let corpus = Corpus::new(&self.searcher, request.viewer)?;
            let (mut allowed, _) = allowed(&corpus, request)?;
            for phrase in request
                .query
                .phrases
                .iter()
                .filter(|_| phrase_role(request) == Role::Required)
            {
                let mut has_phrase = vec![false; allowed.len()];
                corpus.each(&Pattern::phrase(phrase), Zone::Text, |doc, _| {
                    has_phrase[doc] = true
                })?;
                narrow(&mut allowed, has_phrase);
            }
            let admitted = (0..allowed.len()).filter(|doc| allowed[*doc]);
            Ok(admitted.map(|doc| corpus.key(doc)).collect())
        })
    }
}

/// The candidates that have one of the keys.
fn among(
    corpus: &Corpus<'_>,
    candidates: &[(Doc, f32)],
    keys: &[Key],
) -> Result<Vec<(Doc, f32)>, IndexError> {
    if keys.is_empty() {
        return Ok(Vec::new());
    }
    let labels: Vec<Label<'_>> = keys.iter().copied().map(Label::Key).collect();
    let has_key = corpus.labelled(&labels)?;
    let chosen = candidates.iter().filter(|(doc, _)| has_key[*doc]);
    Ok(chosen.copied().collect())
}

/// Which documents pass the filter and have the tags, and the "tags" that are better taken for
/// words.
fn allowed<'a>(
    corpus: &Corpus<'_>,
    request: &Request<'a>,
) -> Result<(Vec<bool>, Vec<&'a str>), IndexError> {
    let filter = request.filter;
    let mut allowed = corpus.visible.clone();
    let choices: [Vec<Label<'_>>; 3] = [
        filter.kinds.iter().copied().map(Label::Kind).collect(),
        filter.authors.iter().map(Label::Author).collect(),
        filter.channels.iter().map(Label::Channel).collect(),
    ];
    for labels in choices.iter().filter(|labels| !labels.is_empty()) {
        narrow(&mut allowed, corpus.labelled(labels)?);
    }
    let mut unused_tags = Vec::new();
    for tag in &request.query.tags {
        let tagged = corpus.labelled(&[Label::Tag(tag)])?;
        // Such as `#include` in a compiler's message.
        if !tagged.contains(&true) && is_lenient(request) {
            unused_tags.push(tag.as_str());
        } else {
            narrow(&mut allowed, tagged);
        }
    }
    if filter.since.or(filter.until).is_some() {
        let since = filter
            .since
            .map_or(i64::MIN, |since| since.timestamp_micros());
        let until = filter
            .until
            .map_or(i64::MAX, |until| until.timestamp_micros());
        narrow(
            &mut allowed,
            (0..corpus.visible.len()).map(|doc| (since..until).contains(&corpus.time(doc))),
        );
    }
    Ok((allowed, unused_tags))
}

fn narrow(allowed: &mut [bool], passes: impl IntoIterator<Item = bool>) {
    for (is_allowed, passes) in allowed.iter_mut().zip(passes) {
        *is_allowed &= passes;
    }
}

/// Whether quotes and `#` may be a pasted message's own, as in `relation "users" does not exist`.
fn is_lenient(request: &Request<'_>) -> bool {
    !request.all_words && request.query.is_prose()
}

fn phrase_role(request: &Request<'_>) -> Role {
    if is_lenient(request) {
        Role::Word
    } else {
        Role::Required
    }
}

fn clauses(
    corpus: &Corpus<'_>,
    request: &Request<'_>,
    more_words: &[&str],
) -> Result<(Vec<Clause>, Vec<Correction>), IndexError> {
    let Request {
        query,
        thesaurus,
        all_words,
        ..
    } = *request;
    let typed = [&[query.words.as_str()], more_words].concat().join(" ");
    let (words, corrections) = if all_words {
        (typed, Vec::new())
    } else {
        Speller { corpus, thesaurus }.repair(&typed)?
    };
    let mut clauses = plan::clauses(plan::keywords(&words, thesaurus, all_words));
    clauses.extend(
        query
            .phrases
            .iter()
            .map(|phrase| Clause::of(phrase_role(request), Pattern::phrase(phrase))),
    );
    Ok((clauses, corrections))
}

/// Every hit, with the score that it is ordered by.
fn candidates(scorer: &Scorer<'_>, allowed: &[bool]) -> Vec<(Doc, f32)> {
    let ideal = scorer.ideal;
    let mut candidates = Vec::new();
    let mut best: f32 = 0.0;
    for (doc, tally) in scorer.tallies.iter().enumerate() {
        if tally.covered >= LEAST_COVERAGE * ideal.covered
            && tally.required == ideal.required
            && allowed[doc]
        {
            let boost = if tally.words == ideal.words {
                ALL_WORDS_BOOST
            } else {
                1.0
            };
            candidates.push((doc, boost * tally.score));
            best = best.max(tally.score);
        }
    }
    candidates.retain(|&(doc, score)| {
        score >= LEAST_OF_BEST * best || scorer.tallies[doc].words == ideal.words
    });
    candidates
}
