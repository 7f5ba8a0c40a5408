//! What the index holds for a text. The database only knows whether a text has a term, so whatever
//! makes one match better than another is a term too: a word's place in the title, its repetition,
//! and its neighbour.

use std::{borrow::Cow, collections::HashMap};

use super::words::{self, Script, Word};
use crate::slack::{
    File,
    markup::{Markdown, Names},
};

/// Marks that start a term of each kind. A bare term is a word that stands anywhere.
pub const IN_TITLE: &str = "^";
pub const STRESSED: &str = "!";
const WHOLE_TITLE: &str = "=";
const NEIGHBOURS: &str = "~";
const AUDIENCE: &str = "@";

/// A word is stressed when it comes this often, or is a tag.
const OFTEN: u32 = 3;
/// Neighbours are nearly all different, which makes them the dearest terms to write. Kept are this
/// many from the start of a text, and as many of the later ones that come twice.
const MOST_NEIGHBOURS: usize = 100;
const LONGEST_WHOLE_TITLE: usize = 200;
/// A `tsvector` holds 1 MB, with a segment's number before each term. The longest note of real
/// words has under 200 kB.
const MOST_BYTES: usize = 400_000;

/// The term of what may be open to others than its owner.
pub const SHARED: &str = AUDIENCE;

pub fn owned_by(owner: &str) -> String {
    AUDIENCE
        .chars()
        .chain(owner.chars().filter(char::is_ascii_alphanumeric).take(40))
        .collect()
}

/// All that is searched besides the title and tags.
pub fn searchable(remark: &str, body: &Markdown, files: &[File], names: &Names) -> String {
    let mut text = body.plain_text(names);
    text.extend(
        files
            .iter()
            .map(|file| &*file.name)
            .chain([remark])
            .flat_map(|line| ["\n", line]),
    );
    text.truncate(text.trim_end().len());
    text
}

/// The terms of a text, each after a space.
pub fn of(title: &str, tags: &[String], text: &str) -> String {
    let tags = tags.join(" ");
    let (title, tags, text) = (
        words::composed(title),
        words::composed(&tags),
        words::composed(text),
    );
    let (title, tags, text) = (
        words::split(&title),
        words::split(&tags),
        words::split(&text),
    );
    let mut counts: HashMap<Cow<'_, str>, u32> = HashMap::with_capacity(text.len());
    let mut anywhere = Vec::new();
    for (words, weight) in [(&title, 0), (&tags, OFTEN), (&text, 1)] {
        each_term(words, |word, term| {
            let count = counts.entry(term).or_insert_with_key(|term| {
                anywhere.push(term.clone());
                0
            });
            *count += if word.is_filler() { 0 } else { weight };
        });
    }
    let mut terms = String::new();
    let mut add = |mark: &str, term: &str| {
        if terms.len() < MOST_BYTES {
            terms.extend([" ", mark, term]);
        }
    };
    whole_title(&title).iter().for_each(|term| add("", term));
    each_term(&title, |_, term| add(IN_TITLE, &term));
    neighbours(&title)
        .chain(telling(neighbours(&text)))
        .for_each(|term| add("", &term));
    anywhere.iter().for_each(|term| add("", term));
    anywhere
        .iter()
        .filter(|term| counts[*term] >= OFTEN)
        .for_each(|term| add(STRESSED, term));
    terms
}

fn each_term<'a>(words: &'a [Word<'_>], mut take: impl FnMut(&Word<'_>, Cow<'a, str>)) {
    for (index, word) in words.iter().enumerate() {
        match word.script {
            Script::Spaced => take(word, word.stem()),
            Script::Dense => {
                words::bigrams(&word.text)
                    .chain(word.single_letters())
                    .for_each(|term| take(word, term.into()));
            }
        }
        if word.joined {
            take(word, identifier(&words[index - 1], word).into());
        }
    }
}

/// Two parts of a `snake_case` name.
pub fn identifier(first: &Word<'_>, second: &Word<'_>) -> String {
    format!("{}_{}", first.stem(), second.stem())
}

pub fn whole_title(words: &[Word<'_>]) -> Option<String> {
    let stems: String = words.iter().map(Word::stem).collect();
    (1..=LONGEST_WHOLE_TITLE)
        .contains(&stems.len())
        .then(|| format!("{WHOLE_TITLE}{stems}"))
}

/// A term for every two words that follow each other, fillers aside.
pub fn neighbours<'a>(words: &'a [Word<'_>]) -> impl Iterator<Item = String> + 'a {
    let keys: Vec<Cow<'_, str>> = words
        .iter()
        .filter(|word| !word.is_filler())
        .map(neighbour_key)
        .collect();
    (1..keys.len())
        .map(move |index| [NEIGHBOURS, &keys[index - 1], NEIGHBOURS, &keys[index]].concat())
}

/// Two syllables stand for a Korean word, whichever ending follows them.
fn neighbour_key<'a>(word: &'a Word<'_>) -> Cow<'a, str> {
    match (word.script, word.stem()) {
        (Script::Dense, Cow::Borrowed(stem)) => words::bigrams(stem).next().unwrap_or(stem).into(),
        (_, stem) => stem,
    }
}

fn telling(neighbours: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    let mut seen: HashMap<String, u32> = HashMap::new();
    let is_telling = move |term: &String| {
        let is_early = seen.len() < MOST_NEIGHBOURS;
        let count = seen.entry(term.clone()).or_insert(u32::from(is_early));
        *count += 1;
        *count == 2
    };
    neighbours.filter(is_telling).take(2 * MOST_NEIGHBOURS)
}
