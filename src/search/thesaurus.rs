//! Groups of terms that mean the same. They widen the query, so a change needs no reindexing.

use std::{collections::HashMap, sync::LazyLock};

use super::{
    pattern::{self, Pattern},
    text::{self, Script, Word, korean},
};

/// The most words in one term.
pub(super) const MAX_WORDS: usize = 4;
const MAX_TERM_CHARS: usize = 60;
const MAX_TERMS_IN_GROUP: usize = 20;

static SHIPPED: LazyLock<Groups> = LazyLock::new(|| {
    let lists = [
        include_str!("thesaurus/names.txt"),
        include_str!("thesaurus/concepts.txt"),
        include_str!("thesaurus/everyday.txt"),
    ];
    Groups::parse(&lists.join("\n")).expect("the shipped lists are valid")
});

/// Each names its line, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ThesaurusError {
    #[error("line {0} needs from 2 to {MAX_TERMS_IN_GROUP} terms, with commas between them")]
    GroupSize(usize),
    #[error(
        "line {0}: `{1}` must have from 1 to {MAX_WORDS} words, and at most {MAX_TERM_CHARS} characters"
    )]
    TermSize(usize, String),
}

/// The shipped terms and a company's own. The default is the shipped ones alone.
#[derive(Clone, Debug, Default)]
pub struct Thesaurus {
    own: Groups,
}

impl Thesaurus {
    /// Adds a company's groups: one on each line, with commas between its terms.
    ///
    /// A line that starts with `~` holds terms that are only related. One that starts with `#` is a
    /// comment.
    pub fn with_groups(lines: &str) -> Result<Self, ThesaurusError> {
        Ok(Self {
            own: Groups::parse(lines)?,
        })
    }

    /// The groups that hold the term with this [`key`].
    pub(super) fn groups(&self, key: &str) -> impl Iterator<Item = &Group> {
        self.own.holding(key).chain(SHIPPED.holding(key))
    }

    pub(super) fn knows(&self, key: &str) -> bool {
        self.groups(key).next().is_some()
    }
}

#[derive(Clone, Debug)]
pub(super) struct Group {
    /// The terms name one thing, rather than related things.
    pub is_same: bool,
    terms: Vec<String>,
}

impl Group {
    pub fn patterns(&self) -> impl Iterator<Item = Pattern> {
        self.terms.iter().flat_map(|term| match verb_stem(term) {
            Some(stem) if stem.chars().count() > 1 => {
                let forms = korean::conjugations(stem)
                    .into_iter()
                    .chain([stem.to_owned()]);
                forms.map(|form| Pattern::phrase(&form)).collect()
            }
            stem => vec![Pattern::phrase(stem.unwrap_or(term))],
        })
    }
}

#[derive(Clone, Debug, Default)]
struct Groups {
    groups: Vec<Group>,
    by_key: HashMap<String, Vec<usize>>,
}

impl Groups {
    fn parse(lines: &str) -> Result<Self, ThesaurusError> {
        let mut parsed = Self::default();
        for (number, line) in (1..).zip(text::composed(lines).lines().map(str::trim)) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let terms = line
                .trim_start_matches('~')
                .split(',')
                .map(str::trim)
                .filter(|term| !term.is_empty());
            let terms: Vec<String> = terms.map(str::to_owned).collect();
            if !(2..=MAX_TERMS_IN_GROUP).contains(&terms.len()) {
                return Err(ThesaurusError::GroupSize(number));
            }
            for term in &terms {
                let words: Vec<_> = text::words(verb_stem(term).unwrap_or(term)).collect();
                if !(1..=MAX_WORDS).contains(&words.len()) || term.chars().count() > MAX_TERM_CHARS
                {
                    return Err(ThesaurusError::TermSize(number, term.clone()));
                }
                let holders = parsed.by_key.entry(key(&words)).or_default();
                holders.push(parsed.groups.len());
                holders.dedup();
            }
            parsed.groups.push(Group {
                is_same: !line.starts_with('~'),
                terms,
            });
        }
        Ok(parsed)
    }

    fn holding(&self, key: &str) -> impl Iterator<Item = &Group> + use<'_> {
        self.by_key
            .get(key)
            .into_iter()
            .flatten()
            .map(|&index| &self.groups[index])
    }
}

/// A Korean verb is listed as its stem and a hyphen: `바꾸-`.
fn verb_stem(term: &str) -> Option<&str> {
    term.strip_suffix('-').filter(|stem| !stem.is_ascii())
}

/// What a term is looked up by: its stems, without the spaces between Korean words.
pub(super) fn key(words: &[Word<'_>]) -> String {
    let mut key = String::new();
    for run in words.chunk_by(|left, right| left.script == right.script) {
        match run[0].script {
            Script::Dense => key.extend(run.iter().map(|word| &*word.text)),
            Script::Spaced => {
                key.extend(pattern::slots(run).into_iter().map(|slot| slot.term + " "))
            }
        }
    }
    key
}
