//! What was asked for.

use super::{
    terms::{self, IN_TITLE, STRESSED},
    words::{self, Script, Word},
};
use crate::{db::search::Match, error::Result, refusal};

pub const MAX_QUERY_CHARS: usize = 200;
const MAX_QUERY_WORDS: usize = 16;
const SHORTEST_START: usize = 3;

#[derive(Clone, Debug)]
pub struct Query {
    pub(super) wanted: Vec<Wanted>,
    pub(super) whole_title: Option<String>,
    neighbours: Vec<String>,
    identifiers: Vec<String>,
}

/// One word of a query.
#[derive(Clone, Debug)]
pub(super) struct Wanted {
    typed: String,
    stem: String,
    script: Script,
    pub is_filler: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// `postgres` in PostgreSQL, or 락이 in 락을.
    Loose,
    /// Another form of the same word.
    Stem,
    AsTyped,
}

impl Query {
    pub fn parse(text: &str) -> Result<Self> {
        let too_long = || {
            refusal!(
                "search-too-long",
                characters = MAX_QUERY_CHARS,
                words = MAX_QUERY_WORDS
            )
        };
        let text = words::composed(text);
        if text.trim().chars().nth(MAX_QUERY_CHARS).is_some() {
            return Err(too_long());
        }
        let words = words::split(&text);
        if words.is_empty() {
            return Err(refusal!("search-no-words"));
        }
        if words.len() > MAX_QUERY_WORDS {
            return Err(too_long());
        }
        let joined = words.windows(2).filter(|pair| pair[1].joined);
        Ok(Self {
            wanted: words.iter().map(Wanted::new).collect(),
            whole_title: terms::whole_title(&words),
            neighbours: terms::neighbours(&words).collect(),
            identifiers: joined
                .map(|pair| terms::identifier(&pair[0], &pair[1]))
                .collect(),
        })
    }

    /// The kinds of match, best first. Each is narrowed to what has one of the terms of `audience`.
    pub(super) fn tiers(&self, audience: Vec<String>) -> Vec<Match> {
        let list =
            |terms: &[String]| -> Vec<Match> { terms.iter().cloned().map(Match::Term).collect() };
        let every = |mark| -> Vec<Match> {
            self.wanted
                .iter()
                .map(|wanted| wanted.terms(mark))
                .collect()
        };
        let meaningful = |form: &dyn Fn(&Wanted) -> Match| -> Vec<Match> {
            self.wanted
                .iter()
                .filter(|wanted| !wanted.is_filler)
                .map(form)
                .collect()
        };
        let phrase = list(&self.neighbours);
        let stressed = meaningful(&|wanted| wanted.terms(STRESSED));
        let prominent =
            meaningful(&|wanted| Match::Any(vec![wanted.terms(IN_TITLE), wanted.terms(STRESSED)]));
        let one_in_title =
            Some(meaningful(&|wanted| wanted.terms(IN_TITLE))).filter(|words| words.len() > 1);

        // A tier is left out when the query has nothing to add to its base.
        let tier = |base: Vec<Match>, extra: Vec<Match>| {
            (!extra.is_empty()).then(|| [base, extra].concat())
        };
        let tiers = [
            tier(every(IN_TITLE), list(self.whole_title.as_slice())),
            tier(every(IN_TITLE), phrase.clone()),
            tier(every(IN_TITLE), stressed),
            Some(every(IN_TITLE)),
            tier(every(""), phrase),
            tier(every(""), prominent),
            tier(
                every(""),
                one_in_title.map(Match::Any).into_iter().collect(),
            ),
            Some(every("")),
            Some(self.wanted.iter().map(Wanted::loosely).collect())
                .filter(|loose| *loose != every("")),
        ];
        let always = [list(&self.identifiers), vec![Match::Any(list(&audience))]].concat();
        tiers
            .into_iter()
            .flatten()
            .map(|tier| Match::All([tier, always.clone()].concat()))
            .collect()
    }
}

impl Wanted {
    fn new(word: &Word<'_>) -> Self {
        Self {
            typed: word.text.to_string(),
            stem: word.stem().into(),
            script: word.script,
            is_filler: word.is_filler(),
        }
    }

    fn is_one_letter(&self) -> bool {
        self.stem.chars().nth(1).is_none()
    }

    fn terms(&self, mark: &str) -> Match {
        let term = |term: &str| Match::Term(format!("{mark}{term}"));
        if self.script == Script::Spaced || self.is_one_letter() {
            return term(&self.stem);
        }
        Match::All(words::bigrams(&self.stem).map(term).collect())
    }

    /// The start of a longer word, or the one syllable before what may be a subject's particle.
    fn loose_form(&self) -> Option<&str> {
        match self.script {
            Script::Spaced => {
                Some(&*self.typed).filter(|typed| typed.len() >= SHORTEST_START && !self.is_filler)
            }
            Script::Dense => self
                .stem
                .strip_suffix(['이', '가'])
                .filter(|rest| rest.chars().count() == 1),
        }
    }

    fn loosely(&self) -> Match {
        match (self.loose_form(), self.script) {
            (None, _) => self.terms(""),
            (Some(start), Script::Spaced) => {
                Match::Any(vec![self.terms(""), Match::StartOfTerm(start.into())])
            }
            (Some(letter), Script::Dense) => {
                Match::Any(vec![self.terms(""), Match::Term(letter.into())])
            }
        }
    }

    pub fn fit(&self, word: &Word<'_>) -> Option<Fit> {
        let holds_letter = |letter: &str| {
            word.text.contains(letter) && word.single_letters().any(|one| one == letter)
        };
        match self.script {
            _ if word.script != self.script => None,
            _ if word.text == self.typed => Some(Fit::AsTyped),
            Script::Spaced if word.text.as_bytes()[0] != self.typed.as_bytes()[0] => None,
            Script::Spaced if word.stem() == self.stem => Some(Fit::Stem),
            Script::Spaced => self
                .loose_form()
                .filter(|start| word.text.starts_with(start))
                .map(|_| Fit::Loose),
            Script::Dense if self.is_one_letter() => holds_letter(&self.stem).then_some(Fit::Stem),
            Script::Dense if word.text.contains(&self.stem) => Some(Fit::Stem),
            Script::Dense => self
                .loose_form()
                .filter(|letter| holds_letter(letter))
                .map(|_| Fit::Loose),
        }
    }
}
