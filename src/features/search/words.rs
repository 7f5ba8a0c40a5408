//! Cutting text into words, the same way for what is stored and for what is asked.

use std::{borrow::Cow, ops::Range};

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark, is_nfc};

/// Hashes and the like are told apart by their start.
const LONGEST_SPACED_WORD: usize = 40;

/// Korean particles and the commonest verb endings, longest first.
#[rustfmt::skip]
const ENDINGS: &[&str] = &[
    "에서부터", "으로부터", "에서는", "에서도", "에서의", "으로는", "으로도", "으로서", "으로써", "이라는", "이라고", "입니다",
    "합니다", "됩니다", "하려면", "에서", "에게", "에는", "에도", "으로", "로는", "부터", "까지", "처럼", "보다", "마다",
    "이나", "이란", "이랑", "이다", "와의", "과의", "라는", "하기", "하는", "하다", "하면", "하고", "한다", "해서", "되는",
    "된다", "을", "를", "은", "는", "에", "이", "가", "의", "와", "과", "로", "도", "만",
];
/// After a single syllable these are more often the end of a word: 차이, 추가, 회의, 결과, 경로,
/// 속도.
const DOUBTFUL_ENDINGS: [&str; 8] = ["이", "가", "의", "와", "과", "로", "도", "만"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Script {
    /// Latin and the like, where a word is found whole or by its start.
    Spaced,
    /// Hangul, Han, kana and Thai, where words run together and are found inside each other.
    Dense,
}

#[derive(Clone, Debug)]
pub struct Word<'a> {
    /// Without case or accents.
    pub text: Cow<'a, str>,
    pub script: Script,
    /// It continues the word before it, as `case` does in `snake_case`.
    pub joined: bool,
    pub at: Range<usize>,
}

/// What [`split`] expects. macOS writes Hangul decomposed.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect::<String>().into()
    }
}

pub fn split(text: &str) -> Vec<Word<'_>> {
    let mut words: Vec<Word<'_>> = Vec::new();
    let mut next = 0;
    while let Some((start, script)) = text[next..]
        .char_indices()
        .find_map(|(at, letter)| Some((next + at, script_of(letter)?)))
    {
        let length = text[start..].find(|letter| script_of(letter) != Some(script));
        next = length.map_or(text.len(), |length| start + length);
        if script == Script::Spaced {
            next += language_mark(&text[next..]).len();
        }
        let gap = words
            .last()
            .filter(|last| last.script == Script::Spaced)
            .map(|last| &text[last.at.end..start]);
        let folded = fold(&text[start..next], script);
        // As in Redis를 and `Redis`를.
        let is_particle = script == Script::Dense
            && !text[..start]
                .chars()
                .next_back()
                .is_none_or(char::is_whitespace)
            && ENDINGS.contains(&&*folded);
        if !is_particle && !folded.is_empty() {
            let joined = script == Script::Spaced && matches!(gap, Some("_" | "__"));
            words.push(Word {
                text: folded,
                script,
                joined,
                at: start..next,
            });
        }
    }
    words
}

fn script_of(letter: char) -> Option<Script> {
    match letter {
        _ if letter.is_ascii() => letter.is_ascii_alphanumeric().then_some(Script::Spaced),
        '가'..='힣'
        | '\u{3041}'..='\u{3096}'
        | '\u{30a1}'..='\u{30fa}'
        | 'ー'
        | '\u{e01}'..='\u{e4e}' => Some(Script::Dense),
        _ if is_han(letter) => Some(Script::Dense),
        // Variation selectors, which follow emoji.
        '\u{fe00}'..='\u{fe0f}' => None,
        _ => (letter.is_alphanumeric() || is_combining_mark(letter)).then_some(Script::Spaced),
    }
}

fn is_han(letter: char) -> bool {
    matches!(letter, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}')
}

/// The end of `C++` or `C#`, but not the middle of `Array#map`.
fn language_mark(rest: &str) -> &str {
    match rest.as_bytes() {
        [b'+', b'+', ..] => "++",
        [b'#', after, ..] if after.is_ascii_alphabetic() => "",
        [b'#', ..] => "#",
        _ => "",
    }
}

fn fold(word: &str, script: Script) -> Cow<'_, str> {
    if script == Script::Dense {
        return word.into();
    }
    if word.is_ascii() {
        let word = &word[..word.len().min(LONGEST_SPACED_WORD)];
        let has_capitals = word.bytes().any(|byte| byte.is_ascii_uppercase());
        return if has_capitals {
            word.to_ascii_lowercase().into()
        } else {
            word.into()
        };
    }
    // A compatibility form can open into spaces and brackets, which must not reach the index's
    // syntax.
    let belongs = |letter: &char| {
        (script_of(*letter).is_some() || "+#".contains(*letter))
            && !('\u{300}'..='\u{36f}').contains(letter)
    };
    let letters = word
        .nfkd()
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
        .filter(belongs);
    letters.take(LONGEST_SPACED_WORD).collect::<String>().into()
}

impl Word<'_> {
    /// What its forms have in common: `cach` for caches and caching, 번역 for 번역을.
    pub fn stem(&self) -> Cow<'_, str> {
        match self.script {
            Script::Spaced => english_stem(&self.text),
            Script::Dense => {
                let without = |ending: &str| {
                    let stem = self.text.strip_suffix(ending)?;
                    (stem.chars().count() > usize::from(DOUBTFUL_ENDINGS.contains(&ending)))
                        .then_some(stem)
                };
                // The last byte rules out nearly every ending, far sooner than comparing each
                // would.
                let mut likely = ENDINGS
                    .iter()
                    .filter(|ending| ending.as_bytes().last() == self.text.as_bytes().last());
                Cow::Borrowed(
                    likely
                        .find_map(|ending| without(ending))
                        .unwrap_or(&self.text),
                )
            }
        }
    }

    /// The one-letter words that it may be or hold: 락 for 락이, and every Han character.
    pub fn single_letters(&self) -> impl Iterator<Item = &str> {
        let stands_alone =
            |at: usize, rest: &str| at == 0 && (rest.is_empty() || ENDINGS.contains(&rest));
        self.text.char_indices().filter_map(move |(at, letter)| {
            let end = at + letter.len_utf8();
            (is_han(letter) || stands_alone(at, &self.text[end..])).then(|| &self.text[at..end])
        })
    }

    /// Too common to say what a text is about. It is still found.
    pub fn is_filler(&self) -> bool {
        matches!(
            &*self.text,
            "a" | "an"
                | "and"
                | "are"
                | "as"
                | "at"
                | "be"
                | "by"
                | "can"
                | "for"
                | "i"
                | "in"
                | "is"
                | "it"
                | "of"
                | "on"
                | "or"
                | "s"
                | "that"
                | "the"
                | "this"
                | "to"
                | "we"
                | "with"
                | "you"
        )
    }
}

/// Every two neighbouring letters.
pub fn bigrams(word: &str) -> impl Iterator<Item = &str> {
    let ends = word
        .char_indices()
        .skip(1)
        .map(|(at, letter)| at + letter.len_utf8());
    word.char_indices()
        .zip(ends)
        .map(|((start, _), end)| &word[start..end])
}

/// Short words keep their endings, so that `string`, `note` and `aws` stay themselves.
fn english_stem(word: &str) -> Cow<'_, str> {
    fn without<'a>(word: &'a str, ending: &str, least: usize) -> Option<&'a str> {
        word.strip_suffix(ending).filter(|stem| stem.len() >= least)
    }
    if let Some(stem) = without(word, "ies", 3) {
        return format!("{stem}y").into();
    }
    let singular = match word.as_bytes() {
        [.., b's' | b'u' | b'i', b's'] if !matches!(word, "apis" | "cpus" | "gpus" | "uris") => {
            word
        }
        [_, _, .., b'x', b'e', b's'] => &word[..word.len() - 2],
        _ => without(word, "s", 3).unwrap_or(word),
    };
    match without(singular, "ing", 4).or_else(|| without(singular, "ed", 4)) {
        Some(stem) => match stem.as_bytes() {
            [.., before, last] if before == last && b"bgmnprt".contains(last) => {
                stem[..stem.len() - 1].into()
            }
            _ => stem.into(),
        },
        None => without(singular, "e", 4).unwrap_or(singular).into(),
    }
}
