//! Parsing what a person typed. Any text with a word in it is a query.

use chrono::NaiveDate;

use super::text;

/// The rest of a longer query is ignored.
const MAX_CHARS: usize = 2_000;
const MAX_PHRASES: usize = 8;
const MAX_PHRASE_CHARS: usize = 200;
const MAX_TAGS: usize = 8;
/// With this many words beside them, quotes and `#` may be part of a pasted message.
const PROSE_WORDS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QueryError {
    #[error("give a word to search for")]
    Empty,
    #[error("`{0}` is not a day: write it as 2026-03-14")]
    BadDay(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    /// What is neither quoted nor an operator.
    pub words: String,
    pub phrases: Vec<String>,
    /// In lower case, without the `#`.
    pub tags: Vec<String>,
    /// As typed, without a leading `@`. The caller resolves these and the next three into a
    /// `Filter`.
    pub from: Vec<String>,
    /// As typed, without a leading `#`.
    pub channels: Vec<String>,
    pub after: Option<NaiveDate>,
    pub before: Option<NaiveDate>,
    /// The words and phrases in their order, without operators: what the query means.
    pub text: String,
}

impl Query {
    pub fn parse(typed: &str) -> Result<Self, QueryError> {
        let kept: String = typed.chars().take(MAX_CHARS).collect();
        // Phones and Slack turn quotes into curly ones.
        let kept = text::composed(&kept).replace(['“', '”'], "\"");
        let mut query = Self::default();
        let mut bad_day = None;
        let mut rest = kept.trim_start();
        while !rest.is_empty() {
            if let Some((phrase, after)) = query.quoted(rest) {
                query.phrases.push(phrase.to_owned());
                append(&mut query.text, phrase);
                rest = after;
            } else {
                let (token, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
                let is_operator = query.take_operator(token).unwrap_or_else(|error| {
                    let is_date_like = token.contains(|letter: char| letter.is_ascii_digit());
                    bad_day = Some((error, is_date_like));
                    false
                });
                if !is_operator {
                    append(&mut query.words, token);
                    append(&mut query.text, token);
                }
                rest = after;
            }
            rest = rest.trim_start();
        }
        let has_filter =
            !(query.tags.is_empty() && query.from.is_empty() && query.channels.is_empty())
                || query.after.or(query.before).is_some();
        match bad_day {
            // In a pasted message, `before:each` is only words.
            Some((error, is_date_like)) if is_date_like || !query.is_prose() => Err(error),
            _ if query.has_words() || has_filter => Ok(query),
            _ => Err(QueryError::Empty),
        }
    }

    /// False for a query of operators alone, which lists documents from the newest.
    pub fn has_words(&self) -> bool {
        text::words(&self.text).next().is_some()
    }

    /// Whether anything but its words may narrow the search.
    pub fn has_operators(&self) -> bool {
        let lists = [&self.phrases, &self.tags, &self.from, &self.channels];
        lists.iter().any(|list| !list.is_empty()) || self.after.or(self.before).is_some()
    }

    /// Whether it reads as a sentence or a pasted message, rather than as keywords.
    pub fn is_prose(&self) -> bool {
        text::words(&self.words).count() >= PROSE_WORDS
    }

    /// The phrase that `rest` starts with, and what follows it. An unclosed quote is only
    /// punctuation.
    fn quoted<'a>(&self, rest: &'a str) -> Option<(&'a str, &'a str)> {
        let (phrase, after) = rest.strip_prefix('"')?.split_once('"')?;
        let fits = self.phrases.len() < MAX_PHRASES && phrase.chars().count() <= MAX_PHRASE_CHARS;
        // As in "격리 수준"이란.
        let attached = after
            .split(char::is_whitespace)
            .next()
            .filter(|run| text::korean::is_ending(run));
        let after = &after[attached.map_or(0, str::len)..];
        (fits && text::words(phrase).next().is_some()).then_some((phrase, after))
    }

    /// Records the token if it is an operator.
    fn take_operator(&mut self, token: &str) -> Result<bool, QueryError> {
        if let Some(tag) = token.strip_prefix('#') {
            let tag = tag.trim_end_matches([',', '.', '?', '!']);
            let is_spelled = tag
                .chars()
                .all(|letter| letter.is_alphanumeric() || "-_/+.#".contains(letter));
            // #123 is a ticket's number.
            let is_tag =
                is_spelled && tag.contains(char::is_alphabetic) && self.tags.len() < MAX_TAGS;
            self.tags.extend(is_tag.then(|| text::fold_tag(tag)));
            return Ok(is_tag);
        }
        // Not the path `from::x`.
        let operator = token
            .split_once(':')
            .filter(|(_, value)| !value.is_empty() && !value.starts_with(':'));
        let Some((name, value)) = operator else {
            return Ok(false);
        };
        let day = || parse_day(value).ok_or_else(|| QueryError::BadDay(token.to_owned()));
        match name.to_ascii_lowercase().as_str() {
            "from" => self.from.push(value.trim_start_matches('@').to_owned()),
            "in" => self.channels.push(value.trim_start_matches('#').to_owned()),
            "after" => self.after = Some(day()?),
            "before" => self.before = Some(day()?),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn append(text: &mut String, piece: &str) {
    if !text.is_empty() {
        text.push(' ');
    }
    text.push_str(piece);
}

fn parse_day(text: &str) -> Option<NaiveDate> {
    let numbers: Vec<&str> = text.trim_end_matches('.').split(['-', '/', '.']).collect();
    match numbers[..] {
        [year, month, day] if year.len() == 4 => {
            NaiveDate::from_ymd_opt(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?)
        }
        _ => None,
    }
}
