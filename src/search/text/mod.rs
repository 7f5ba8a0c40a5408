//! Cutting text into words and terms, the same way for what is stored and for what is asked.
//!
//! A change to the terms that a text yields needs a new `index::FORMAT`.

pub mod english;
pub mod korean;
pub mod terms;

use std::{borrow::Cow, ops::Range};

use unicode_normalization::{
    IsNormalized, UnicodeNormalization, char::is_combining_mark, is_nfc_quick,
};

/// Hashes and the like are told apart by their start.
const LONGEST_WORD: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Script {
    /// Latin and the like, where spaces part the words.
    Spaced,
    /// Hangul, Han, kana and Thai, where words run together and are found inside each other.
    Dense,
}

#[derive(Clone, Debug)]
pub struct Word<'a> {
    pub typed: &'a str,
    /// Without case or accents.
    pub text: Cow<'a, str>,
    pub script: Script,
    /// What makes it an option or a dotted name: the start of `--hard`, `-p` or `.net`. Mostly
    /// empty.
    pub sigil: &'static str,
    /// What ties it to the word before, as in `user_id` and `N+1`.
    pub joint: Option<char>,
    /// A spaced word takes one position, and a dense word one for each letter. Spaces take none,
    /// which is what makes 격리 수준 and 격리수준 alike.
    pub position: u32,
    pub bytes: Range<usize>,
}

impl Word<'_> {
    /// Whether it is there for the grammar, and says nothing of the subject.
    pub fn is_stop_word(&self) -> bool {
        match self.script {
            Script::Spaced => self.sigil.is_empty() && english::is_stop_word(&self.text),
            Script::Dense => korean::is_stop_word(&self.text),
        }
    }
}

/// The NFC form, which [`words`] expects. macOS writes Hangul decomposed.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes {
        text.into()
    } else {
        text.nfc().collect::<String>().into()
    }
}

pub fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let mut cursor = 0;
    let mut position = 0;
    let mut last_spaced_end = None;
    std::iter::from_fn(move || {
        loop {
            let (bytes, script) = next_run(text, cursor)?;
            cursor = bytes.end;
            let typed = &text[bytes.clone()];
            let before = &text[..bytes.start];
            let folded = if script == Script::Dense {
                typed.into()
            } else {
                fold(typed)
            };
            if folded.is_empty() || (script == Script::Dense && is_attached_ending(before, typed)) {
                continue;
            }
            let mut word = Word {
                typed,
                text: folded,
                script,
                sigil: "",
                joint: None,
                position,
                bytes,
            };
            if script == Script::Spaced {
                word.sigil = sigil(before, &word.text);
                word.joint = last_spaced_end.and_then(|end| joint(&before[end..]));
                last_spaced_end = Some(cursor);
                position += 1;
            } else {
                position += typed.chars().count() as u32;
            }
            return Some(word);
        }
    })
}

/// The next letters of one script, at or after `from`.
fn next_run(text: &str, from: usize) -> Option<(Range<usize>, Script)> {
    let mut letters = text[from..].char_indices();
    let (start, script) = letters.find_map(|(at, letter)| Some((from + at, script_of(letter)?)))?;
    let other = letters.find(|(_, letter)| script_of(*letter) != Some(script));
    let end = other.map_or(text.len(), |(at, _)| from + at);
    let suffix = match (script, &text.as_bytes()[end..]) {
        (Script::Dense, _) => 0,
        // `C++` and `C#`, but not `Array#map`.
        (_, [b'+', b'+', ..]) => 2,
        (_, [b'#', next, ..]) if next.is_ascii_alphabetic() => 0,
        (_, [b'#', ..]) if end - start == 1 => 1,
        _ => 0,
    };
    Some((start..end + suffix, script))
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

/// Whether the run is only the Korean ending of something else, as in Redis를 and `git`에서.
fn is_attached_ending(before: &str, run: &str) -> bool {
    let attaches = |letter: char| letter.is_alphanumeric() || "`)]'\"*+#”’".contains(letter);
    before.ends_with(attaches) && korean::is_ending(run)
}

fn sigil(before: &str, word: &str) -> &'static str {
    let Some(sigil) = ["--", "-", "."]
        .into_iter()
        .find(|sigil| before.ends_with(sigil))
    else {
        return "";
    };
    let previous = before[..before.len() - sigil.len()].chars().next_back();
    let starts_a_word =
        previous.is_none_or(|letter| letter.is_whitespace() || "`'\"([/".contains(letter));
    // ASP.NET is a kind of .NET.
    let is_dotnet = sigil == "." && word == "net";
    if (starts_a_word && word.starts_with(char::is_alphabetic)) || is_dotnet {
        sigil
    } else {
        ""
    }
}

fn joint(gap: &str) -> Option<char> {
    match gap {
        "_" | "__" => Some('_'),
        "+" => Some('+'),
        _ => None,
    }
}

/// Drops case, accents and compatibility forms, such as full-width letters.
fn fold(word: &str) -> Cow<'_, str> {
    if word.is_ascii() {
        let word = &word[..word.len().min(LONGEST_WORD)];
        let has_capitals = word.bytes().any(|byte| byte.is_ascii_uppercase());
        return if has_capitals {
            word.to_ascii_lowercase().into()
        } else {
            word.into()
        };
    }
    let is_accent = |letter: char| ('\u{300}'..='\u{36f}').contains(&letter);
    // By way of upper case, so that ß becomes ss.
    let letters = word
        .nfkd()
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase);
    let kept = letters.filter(|&letter| {
        (script_of(letter).is_some() || "+#".contains(letter)) && !is_accent(letter)
    });
    kept.take(LONGEST_WORD).collect::<String>().into()
}

/// A tag as it is compared: whole, without case or compatibility forms.
pub fn fold_tag(tag: &str) -> String {
    tag.trim_start_matches('#')
        .nfkc()
        .flat_map(char::to_lowercase)
        .take(200)
        .collect()
}
