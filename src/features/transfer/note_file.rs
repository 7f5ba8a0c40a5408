//! A note as a Markdown file: read as people keep them, and written so that it reads back the same.

use std::ops::Range;

use chrono::{Datelike, NaiveDate, SecondsFormat};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::front_matter::{FrontMatter, Value};
pub use crate::content::notes::MAX_NOTE_BYTES;
use crate::{
    clock::{Time, TimeError, Zone, spelling::leading_date},
    text_file::{NotText, decode, normalize},
};

pub const MAX_FRONT_MATTER_BYTES: usize = 32 << 10;
pub const MAX_FRONT_MATTER_DEPTH: usize = 16;
/// No larger file holds a note within the limits above, so none is read further.
pub const MAX_FILE_BYTES: usize = MAX_NOTE_BYTES + MAX_FRONT_MATTER_BYTES + 64;
/// A longer heading is a paragraph with a rule under it.
const MAX_HEADING_CHARS: usize = 300;

const CREATED_KEYS: [&str; 9] = [
    "created",
    "createdat",
    "datecreated",
    "creationdate",
    "date",
    "pubdate",
    "publishdate",
    "publishedat",
    "작성일",
];
const UPDATED_KEYS: [&str; 9] = [
    "updated",
    "updatedat",
    "updateddate",
    "lastupdated",
    "lastmod",
    "modified",
    "datemodified",
    "lastmodifiedat",
    "수정일",
];
const TAG_KEYS: [&str; 5] = ["tags", "tag", "태그", "categories", "category"];
/// The key that marks a file as our own, from which nothing is inferred.
const OURS: &str = "tilbot";
/// Its value for a note that tidying would change, such as one that ends in a blank line.
const VERBATIM: &str = "verbatim";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NoteFile {
    pub title: String,
    /// Markdown, without the front matter or an opening heading that became the title.
    pub body: String,
    pub tags: Vec<String>,
    pub created: Option<Time>,
    pub updated: Option<Time>,
    /// What an export called the note. Anyone can write it into a file, so it proves no ownership.
    pub id: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoteError {
    #[error("a note is at most {limit} bytes long")]
    TooLarge { limit: usize },
    #[error("the file is empty")]
    Empty,
    #[error(transparent)]
    NotText(#[from] NotText),
    #[error("the front matter cannot be read at line {line}: {reason}")]
    FrontMatter { line: usize, reason: String },
    #[error("the front matter has no closing line")]
    FrontMatterUnclosed,
    #[error("front matter is at most {limit} bytes long")]
    FrontMatterTooLarge { limit: usize },
    #[error("front matter is nested at most {limit} levels deep")]
    FrontMatterTooDeep { limit: usize },
    #[error("the front matter repeats too much through YAML aliases (*name); write the values out")]
    FrontMatterAliases,
    #[error("the front matter's \"{key}\": {reason}")]
    Date {
        key: &'static str,
        reason: TimeError,
    },
    #[error("the front matter holds a NUL character")]
    Nul,
    #[error(
        "the name is not UTF-8; rename the file, or pack it with a tool that writes UTF-8 names"
    )]
    NameNotText,
    #[error("links and special files are not followed")]
    NotAFile,
    #[error("the file is protected by a password")]
    Encrypted,
    #[error("the file cannot be read: {reason}")]
    Unreadable { reason: String },
}

impl NoteFile {
    /// `path` is relative to the imported folder, with `/` between its parts. `zone` places dates
    /// that name none.
    pub fn read(path: &str, bytes: &[u8], zone: &Zone) -> Result<Self, NoteError> {
        let too_large = NoteError::TooLarge {
            limit: MAX_NOTE_BYTES,
        };
        if bytes.len() > MAX_FILE_BYTES {
            return Err(too_large);
        }
        let saved = decode(bytes)?;
        let text = normalize(&saved);
        if text.trim().is_empty() {
            return Err(NoteError::Empty);
        }
        let (matter, body) = FrontMatter::split(&text)?;
        let note = if matter.text(OURS) == Some(VERBATIM) {
            let (matter, body) = FrontMatter::split(&saved)?;
            let body = body.strip_prefix('\n').unwrap_or(body);
            Self::declared(&matter, body.strip_suffix('\n').unwrap_or(body), zone)?
        } else {
            let mut note = Self::declared(&matter, body, zone)?;
            if matter.get(OURS).is_none() {
                note.infer(&normalize(path), zone);
            }
            note.tidied()
        };
        // An escape in a quoted value can spell a NUL.
        let has_nul = |text: &String| text.contains('\0');
        if has_nul(&note.title) || note.tags.iter().chain(&note.id).any(has_nul) {
            return Err(NoteError::Nul);
        }
        if note.body.len() > MAX_NOTE_BYTES {
            Err(too_large)
        } else {
            Ok(note)
        }
    }

    /// The file's text, from which [`NoteFile::read`] gives this note again under any path and
    /// zone.
    pub fn write(&self) -> String {
        let is_tidy = normalize(&self.body) == self.body && self.clone().tidied() == *self;
        let tags: Vec<_> = self.tags.iter().map(|tag| quote(tag)).collect();
        let time = |time: Time| time.to_rfc3339_opts(SecondsFormat::AutoSi, true);
        let fields = [
            ("title", Some(quote(&self.title))),
            ("tags", Some(format!("[{}]", tags.join(", ")))),
            ("date", self.created.map(time)),
            ("updated", self.updated.map(time)),
            (OURS, Some(if is_tidy { "note" } else { VERBATIM }.into())),
            ("tilbot_id", self.id.as_deref().map(quote)),
        ];
        let lines = fields
            .into_iter()
            .filter_map(|(key, value)| Some(format!("{key}: {}\n", value?)));
        format!("---\n{}---\n\n{}\n", lines.collect::<String>(), self.body)
    }

    /// The note as its front matter states it.
    fn declared(matter: &FrontMatter, body: &str, zone: &Zone) -> Result<Self, NoteError> {
        Ok(Self {
            title: matter
                .text("title")
                .or(matter.text("제목"))
                .unwrap_or_default()
                .into(),
            body: body.into(),
            tags: declared_tags(matter),
            created: declared_time(matter, &CREATED_KEYS, zone)?,
            updated: declared_time(matter, &UPDATED_KEYS, zone)?,
            id: matter.text("tilbotid").map(Into::into),
        })
    }

    /// Fills in from the first heading and the path.
    fn infer(&mut self, path: &str, zone: &Zone) {
        if let Some((heading, removable)) = first_heading(&self.body) {
            if self.title.trim().is_empty() {
                self.title.clone_from(&heading);
            }
            if let Some(range) = removable.filter(|_| self.title == heading) {
                let after = without_leading_blank_lines(&self.body[range.end..]);
                self.body = format!("{}{after}", &self.body[..range.start]);
            }
        }
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        let (date, title) = date_and_title(name.rsplit_once('.').map_or(name, |(stem, _)| stem));
        if self.title.trim().is_empty() {
            self.title = title;
        }
        self.created = self.created.or(date.map(|date| zone.start_of(date)));
        // Folders such as `2027/01` and Jekyll's `_posts` name no subject.
        let is_subject =
            |folder: &&str| folder.contains(char::is_alphabetic) && !folder.starts_with('_');
        self.tags
            .splice(0..0, folders.split('/').filter(is_subject).map(Into::into));
    }

    fn tidied(mut self) -> Self {
        let words = |text: &str, between| {
            normalize(text)
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(between)
        };
        let mut seen = std::collections::HashSet::new();
        let tags = self
            .tags
            .iter()
            .map(|tag| words(&tag.trim().trim_start_matches('#').to_lowercase(), "-"));
        self.tags = tags
            .filter(|tag| !tag.is_empty() && seen.insert(tag.clone()))
            .collect();
        self.id = self.id.as_deref().map(normalize);
        self.title = words(&self.title, " ");
        self.body = without_leading_blank_lines(self.body.trim_end()).into();
        self
    }
}

/// The time under the first of `keys` that has a value.
fn declared_time(
    matter: &FrontMatter,
    keys: &[&'static str],
    zone: &Zone,
) -> Result<Option<Time>, NoteError> {
    for key in keys {
        if let Some(text) = matter.text(key)
            && !text.trim().is_empty()
        {
            let time = zone.parse_time(text);
            return time
                .map(Some)
                .map_err(|reason| NoteError::Date { key, reason });
        }
    }
    Ok(None)
}

fn declared_tags(matter: &FrontMatter) -> Vec<String> {
    let mut tags = Vec::new();
    for key in TAG_KEYS {
        match matter.get(key) {
            Some(Value::List(list)) => tags.extend_from_slice(list),
            // A category is one name, even with spaces in it.
            Some(Value::One(text)) if text.contains(',') || key == "category" => {
                tags.extend(text.split(',').map(String::from));
            }
            Some(Value::One(text)) => tags.extend(text.split_whitespace().map(String::from)),
            None => {}
        }
    }
    tags
}

fn without_leading_blank_lines(text: &str) -> &str {
    let blank_bytes: usize = text
        .split_inclusive('\n')
        .take_while(|line| line.trim().is_empty())
        .map(str::len)
        .sum();
    &text[blank_bytes..]
}

/// The text of the first heading, and its place if taking it out loses nothing: no link in it, only
/// quotes above it.
fn first_heading(body: &str) -> Option<(String, Option<Range<usize>>)> {
    if crate::slack::markup::nests_too_deeply(body) {
        return None;
    }
    let mut events = Parser::new(body).into_offset_iter();
    let mut depth = 0;
    let mut is_removable = true;
    let range = loop {
        match events.next()? {
            (Event::Start(Tag::Heading { .. }), range) if depth == 0 => break range,
            (Event::Start(tag), _) => {
                is_removable &= depth > 0 || matches!(tag, Tag::BlockQuote(_));
                depth += 1;
            }
            (Event::End(_), _) => depth -= 1,
            _ => {}
        }
    };
    let mut text = String::new();
    for (event, _) in events {
        match event {
            Event::End(TagEnd::Heading(_)) => break,
            // To Markdown, the `<T>` of `Vec<T>` is HTML.
            Event::Text(part) | Event::Code(part) | Event::InlineHtml(part) => text.push_str(&part),
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => is_removable = false,
            _ => {}
        }
    }
    (1..=MAX_HEADING_CHARS)
        .contains(&text.trim().chars().count())
        .then(|| (text, is_removable.then_some(range)))
}

/// What a file name such as `2027-01-08-row-locks` says.
fn date_and_title(stem: &str) -> (Option<NaiveDate>, String) {
    let Some((date, range)) = find_date(stem) else {
        return (None, slug_to_words(stem));
    };
    let rest = &stem[range.end..];
    let is_prefix = range.start == 0 && rest.contains(char::is_alphanumeric);
    let title = if is_prefix {
        slug_to_words(rest.trim_start_matches(['-', '_', ' ']))
    } else {
        stem.into()
    };
    (Some(date), title)
}

/// The first date in a file name that begins with its year, and where it stands.
fn find_date(stem: &str) -> Option<(NaiveDate, Range<usize>)> {
    let dashed = stem.replace('_', "-");
    for (start, _) in dashed.match_indices(|c: char| c.is_ascii_digit()) {
        let (before, text) = dashed.split_at(start);
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        let starts_with_year = matches!(digits, 4 | 8) && !before.ends_with(char::is_numeric);
        if starts_with_year
            && let Ok((date, rest)) = leading_date(text)
            && date.year() < 2100
        {
            return Some((date, start..stem.len() - rest.len()));
        }
    }
    None
}

/// `row-locks` becomes `row locks`. A name with spaces keeps its dashes.
fn slug_to_words(name: &str) -> String {
    if name.contains(' ') {
        name.into()
    } else {
        name.replace(['-', '_'], " ")
    }
}

/// A YAML string in double quotes, with whatever could break its line escaped.
fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    let mut is_escaped = false;
    for c in text.chars() {
        // An accent would merge with the last letter of an escape before it.
        is_escaped = c.is_control()
            || matches!(
                c,
                '"' | '\\' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
            )
            || is_escaped && unicode_normalization::char::is_combining_mark(c);
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            _ if is_escaped => quoted.push_str(&format!("\\U{:08x}", u32::from(c))),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}
