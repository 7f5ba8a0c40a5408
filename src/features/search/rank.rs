//! How well a text answers a query. It depends on nothing but the two, so every engine gives the
//! same order.

use std::ops::Range;

use super::{
    excerpt::Excerpt,
    query::{Fit, Query},
    terms,
    words::{self, Word},
};

/// BM25's usual constants: how soon repeating a word stops counting, and how much length counts
/// against a text.
const SATURATION: f64 = 1.2;
const LENGTH_PENALTY: f64 = 0.75;
const USUAL_WORDS: f64 = 150.0;

/// Compared field by field; greater is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    whole_words: bool,
    is_the_title: bool,
    phrase_in_title: Phrase,
    all_in_title: bool,
    phrase: Phrase,
    weight: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Phrase {
    Absent,
    /// In order, with other fillers between them.
    Near,
    Exact,
}

/// Where a query's words stand in one text.
struct Sightings<'a> {
    words: Vec<Word<'a>>,
    /// The index of a word of the text, that of a word of the query, and how they fit; in the
    /// text's order.
    seen: Vec<(usize, usize, Fit)>,
}

/// `None` if a word is missing, as when the index saw all of its bigrams, but in different words.
/// Of a text that is not `whole`, the index is believed.
pub(super) fn rank(
    query: &Query,
    title: &str,
    tags: &[String],
    text: &str,
    whole: bool,
) -> Option<(Rank, Excerpt)> {
    let tags = tags.join(" ");
    let (title, tags, text) = (
        words::composed(title),
        words::composed(&tags),
        words::composed(text),
    );
    let text = text.trim_start();
    let text = text
        .strip_prefix(&*title)
        .filter(|rest| !rest.starts_with(char::is_alphanumeric))
        .unwrap_or(text);
    let [in_title, in_tags, in_text] =
        [&*title, &*tags, text].map(|part| Sightings::of(query, part));

    let (mut whole_words, mut weight) = (true, 0.0);
    for wanted in 0..query.wanted.len() {
        let best = [&in_title, &in_tags, &in_text]
            .into_iter()
            .flat_map(|part| part.fits(wanted))
            .max();
        whole_words &= best.or((!whole).then_some(Fit::Stem))? > Fit::Loose;
        if !query.wanted[wanted].is_filler {
            let times = in_text.times(wanted);
            let length =
                1.0 - LENGTH_PENALTY + LENGTH_PENALTY * in_text.words.len() as f64 / USUAL_WORDS;
            let share_of_title =
                in_title.times(wanted).min(1.0) * (1.0 + 2.0 / in_title.words.len().max(1) as f64);
            weight += times / (times + SATURATION * length)
                + share_of_title
                + in_tags.times(wanted).min(1.0) / 2.0;
        }
    }
    let ((phrase_in_title, _), (phrase, phrase_at)) =
        (in_title.phrase(query), in_text.phrase(query));
    let rank = Rank {
        whole_words,
        is_the_title: query.whole_title.is_some()
            && terms::whole_title(&in_title.words) == query.whole_title,
        phrase_in_title,
        all_in_title: (0..query.wanted.len()).all(|wanted| in_title.fits(wanted).next().is_some()),
        phrase: phrase.max(phrase_in_title),
        weight: (weight * 1000.0) as u32,
    };
    Some((rank, in_text.excerpt(query, text, phrase_at)))
}

impl<'a> Sightings<'a> {
    fn of(query: &Query, text: &'a str) -> Self {
        let (words, mut seen) = (words::split(text), Vec::new());
        for (at, word) in words.iter().enumerate() {
            seen.extend(
                query
                    .wanted
                    .iter()
                    .enumerate()
                    .filter_map(|(index, one)| Some((at, index, one.fit(word)?))),
            );
        }
        Self { words, seen }
    }

    fn fits(&self, wanted: usize) -> impl Iterator<Item = Fit> {
        self.seen
            .iter()
            .filter(move |seen| seen.1 == wanted)
            .map(|seen| seen.2)
    }

    fn times(&self, wanted: usize) -> f64 {
        let worth = |fit| match fit {
            Fit::Loose => 0.4,
            Fit::Stem => 0.9,
            Fit::AsTyped => 1.0,
        };
        self.fits(wanted).map(worth).sum()
    }

    /// The best way in which the words stand together, and which words of the text those are.
    fn phrase(&self, query: &Query) -> (Phrase, Option<Range<usize>>) {
        let run = |fillers: bool| {
            let wanted = || {
                query
                    .wanted
                    .iter()
                    .enumerate()
                    .filter(|(_, wanted)| fillers || !wanted.is_filler)
            };
            wanted().nth(1)?;
            let first = wanted().next()?.0;
            self.seen
                .iter()
                .filter(|seen| seen.1 == first)
                .find_map(|&(start, ..)| {
                    let mut words = self
                        .words
                        .iter()
                        .enumerate()
                        .skip(start)
                        .filter(|(_, word)| fillers || !word.is_filler());
                    let end = wanted().try_fold(start, |_, (_, wanted)| {
                        words
                            .next()
                            .filter(|(_, word)| wanted.fit(word).is_some())
                            .map(|(at, _)| at + 1)
                    });
                    Some(start..end?)
                })
        };
        match run(true) {
            Some(at) => (Phrase::Exact, Some(at)),
            None => run(false).map_or((Phrase::Absent, None), |at| (Phrase::Near, Some(at))),
        }
    }

    /// Around the phrase, or else where most of the words stand close together.
    fn excerpt(&self, query: &Query, text: &str, phrase: Option<Range<usize>>) -> Excerpt {
        const NEARBY_WORDS: usize = 15;
        let in_phrase = |at| phrase.as_ref().is_some_and(|phrase| phrase.contains(&at));
        let marked: Vec<_> = self
            .seen
            .iter()
            .filter(|(at, wanted, _)| !query.wanted[*wanted].is_filler || in_phrase(*at))
            .collect();
        let variety = |from: &usize| {
            let nearby = marked[*from..]
                .iter()
                .take_while(|seen| seen.0 < marked[*from].0 + NEARBY_WORDS);
            nearby
                .fold(0_u32, |found, seen| found | 1 << seen.1)
                .count_ones()
        };
        let densest = || {
            (0..marked.len())
                .rev()
                .max_by_key(variety)
                .map(|from| marked[from].0)
        };
        let focus = phrase.as_ref().map(|phrase| phrase.start).or_else(densest);
        let marks = marked.iter().map(|seen| self.words[seen.0].at.clone());
        Excerpt::around(text, focus.map_or(0, |at| self.words[at].at.start), marks)
    }
}
