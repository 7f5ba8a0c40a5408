//! English stems, stop words and camel case.

use std::{collections::HashSet, sync::LazyLock};

use frostem::{Algorithm, Stemmer};

/// Grammar, and the words that a question is wrapped in.
const STOP_WORDS: &str = "\
    a about am an and any anyone are as at be been being but by can could d did didn do does \
    doesn doing don for from had has have he her here his how i if in into is isn it its just ll \
    m me might my of on or our please re s she should so some someone something such t than that \
    the their them then there these they this those to us ve via want was way we were what whats \
    when where whether which who why will with would you your";

/// Names that the stemmer would take for forms of other words.
const NAMES: [&str; 11] = [
    "aws", "dns", "https", "ios", "jenkins", "less", "pandas", "rails", "redis", "sass", "tls",
];

pub fn is_stop_word(word: &str) -> bool {
    static SET: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split_whitespace().collect());
    SET.contains(word)
}

/// What a folded word's forms have in common, by Snowball's English stemmer: `fix` for fixing and
/// fixed.
pub fn stem(word: &str) -> String {
    if word.len() <= 2
        || NAMES.contains(&word)
        || !word.bytes().all(|byte| byte.is_ascii_lowercase())
    {
        return word.to_owned();
    }
    // Plurals that Snowball does not know.
    match word {
        "cpus" | "gpus" | "urls" | "pdfs" | "jwts" | "cdns" | "sdks" | "prs" | "vms" | "dbs" => {
            word[..word.len() - 1].to_owned()
        }
        "indices" => "index".to_owned(),
        "children" => "child".to_owned(),
        "aliases" | "aliased" | "aliasing" | "alias" => "alias".to_owned(),
        _ => Stemmer::new(Algorithm::English).stem(word).into_owned(),
    }
}

/// The parts of `HTTPServerError` or `utf8`. Empty for a word that has only one.
pub fn parts(word: &str) -> Vec<&str> {
    const MOST: usize = 8;
    let bytes = word.as_bytes();
    if !word.is_ascii() || bytes.iter().skip(1).all(u8::is_ascii_lowercase) {
        return Vec::new();
    }
    let starts_a_part = |&at: &usize| {
        let before = bytes[at - 1];
        let ends_an_acronym =
            bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase) && &bytes[at + 1..] != b"s";
        (bytes[at].is_ascii_uppercase() && (!before.is_ascii_uppercase() || ends_an_acronym))
            || (bytes[at].is_ascii_digit() && before.is_ascii_alphabetic())
    };
    let mut parts = Vec::new();
    let mut start = 0;
    for end in (1..bytes.len()).filter(starts_a_part) {
        parts.push(&word[start..end]);
        start = end;
    }
    parts.push(&word[start..]);
    // With digits in the middle it is a hash or a token, whose parts mean nothing.
    let is_random = parts[..parts.len() - 1]
        .iter()
        .any(|part| part.starts_with(|letter: char| letter.is_ascii_digit()));
    if parts.len() == 1 || parts.len() > MOST || is_random {
        Vec::new()
    } else {
        parts
    }
}
