//! The YAML or TOML block at the top of a Markdown file.

use std::collections::HashMap;

use yaml_rust2::{
    parser::{Event, Parser},
    scanner::TScalarStyle,
};

use super::note_file::{MAX_FRONT_MATTER_BYTES, MAX_FRONT_MATTER_DEPTH, NoteError};
use crate::text_file::line_at;

const YAML_FENCE: &str = "---";
const TOML_FENCE: &str = "+++";
/// Tools write an alias for a repeated date. More of them, or one for a whole list, could multiply
/// the text.
const MAX_ALIASES: usize = 16;
/// Zola keeps its tags in a table of this name.
const TAXONOMIES: &str = "taxonomies";

/// The top-level values, by their key's letters and digits in lower case: `created_at` is
/// `createdat`.
#[derive(Default)]
pub struct FrontMatter(HashMap<String, Value>);

pub enum Value {
    One(String),
    List(Vec<String>),
}

impl FrontMatter {
    /// The front matter, empty if there is none, and the text after it.
    pub fn split(text: &str) -> Result<(Self, &str), NoteError> {
        let none = Ok((Self::default(), text));
        let Some((fence, rest)) = text.trim_start().split_once('\n') else {
            return none;
        };
        let fence = fence.trim_end();
        if fence != YAML_FENCE && fence != TOML_FENCE {
            return none;
        }
        let closes = |line: &str| {
            line.trim_end() == fence || fence == YAML_FENCE && line.trim_end() == "..."
        };
        let length = rest
            .split_inclusive('\n')
            .take_while(|line| !closes(line))
            .map(str::len)
            .sum();
        let (block, rest_from_fence) = rest.split_at(length);
        if !is_front_matter(fence, block) {
            return none;
        }
        if rest_from_fence.is_empty() {
            return Err(NoteError::FrontMatterUnclosed);
        }
        if block.len() > MAX_FRONT_MATTER_BYTES {
            return Err(NoteError::FrontMatterTooLarge {
                limit: MAX_FRONT_MATTER_BYTES,
            });
        }
        let lines_above = line_at(text, text.len() - rest.len()) - 1;
        let matter = if fence == YAML_FENCE {
            Self::yaml(block, lines_above)?
        } else {
            Self::toml(block, lines_above)?
        };
        let (_, body) = rest_from_fence.split_once('\n').unwrap_or_default();
        Ok((matter, body))
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        match self.get(key)? {
            Value::One(text) => Some(text),
            Value::List(_) => None,
        }
    }

    /// Follows the parser's events instead of building a tree, so nothing recurses and no
    /// collection is copied.
    fn yaml(block: &str, lines_above: usize) -> Result<Self, NoteError> {
        enum Open {
            List(Vec<String>),
            Map { key: Option<String> },
        }
        let mut matter = Self::default();
        let mut parser = Parser::new_from_str(block);
        // The lists and maps that have begun and not ended, outermost first.
        let mut open = Vec::new();
        let mut anchors = HashMap::new();
        let mut aliases = 0;
        loop {
            let (event, _) = parser
                .next_token()
                .map_err(|error| NoteError::FrontMatter {
                    line: lines_above + error.marker().line(),
                    reason: error.info().into(),
                })?;
            let value = match event {
                Event::StreamEnd => return Ok(matter),
                Event::SequenceStart(..) | Event::MappingStart(..)
                    if open.len() == MAX_FRONT_MATTER_DEPTH =>
                {
                    return Err(NoteError::FrontMatterTooDeep {
                        limit: MAX_FRONT_MATTER_DEPTH,
                    });
                }
                Event::SequenceStart(..) => {
                    open.push(Open::List(Vec::new()));
                    continue;
                }
                Event::MappingStart(..) => {
                    open.push(Open::Map { key: None });
                    continue;
                }
                Event::SequenceEnd | Event::MappingEnd => match open.pop() {
                    Some(Open::List(items)) => Some(Value::List(items)),
                    _ => None,
                },
                Event::Scalar(text, style, anchor, _) => {
                    let is_null = style == TScalarStyle::Plain
                        && matches!(&*text, "" | "~" | "null" | "Null" | "NULL");
                    let text = Some(text).filter(|_| !is_null);
                    if anchor != 0 {
                        anchors.insert(anchor, text.clone());
                    }
                    text.map(Value::One)
                }
                Event::Alias(anchor) => {
                    aliases += 1;
                    let text = anchors.get(&anchor).filter(|_| aliases <= MAX_ALIASES);
                    text.ok_or(NoteError::FrontMatterAliases)?
                        .clone()
                        .map(Value::One)
                }
                _ => continue,
            };
            let is_kept = match &open[..] {
                [Open::Map { key: Some(key) }, _] => key == TAXONOMIES,
                other => other.len() == 1,
            };
            match (open.last_mut(), value) {
                (Some(Open::List(items)), Some(Value::One(item))) => items.push(item),
                (Some(Open::List(items)), Some(Value::List(inner))) => items.extend(inner),
                (Some(Open::Map { key }), value) => match (key.take(), value) {
                    (None, Some(Value::One(text))) => *key = Some(text),
                    (None, _) => *key = Some(String::new()),
                    (Some(key), Some(value)) if is_kept => matter.insert(&key, value),
                    _ => {}
                },
                _ => {}
            }
        }
    }

    /// The TOML parser bounds its own depth.
    fn toml(block: &str, lines_above: usize) -> Result<Self, NoteError> {
        let document =
            toml_edit::Document::parse(block).map_err(|error| NoteError::FrontMatter {
                line: lines_above + line_at(block, error.span().map_or(0, |span| span.start)),
                reason: error.message().into(),
            })?;
        let text = |value: &toml_edit::Value| match value.as_str() {
            Some(text) => Some(text.to_owned()),
            None if value.is_array() || value.is_inline_table() => None,
            None => Some(block.get(value.span()?)?.to_owned()),
        };
        let taxonomies = document
            .get(TAXONOMIES)
            .and_then(toml_edit::Item::as_table_like);
        let mut matter = Self::default();
        for (key, item) in document
            .iter()
            .chain(taxonomies.into_iter().flat_map(|table| table.iter()))
        {
            let list = item
                .as_array()
                .map(|items| Value::List(items.iter().filter_map(text).collect()));
            if let Some(value) = list.or_else(|| item.as_value().and_then(text).map(Value::One)) {
                matter.insert(key, value);
            }
        }
        Ok(matter)
    }

    fn insert(&mut self, key: &str, value: Value) {
        self.0.insert(
            key.to_lowercase()
                .replace(|c: char| !c.is_alphanumeric(), ""),
            value,
        );
    }
}

/// Tells front matter from a note that opens with a horizontal rule, which is YAML's fence too.
fn is_front_matter(fence: &str, block: &str) -> bool {
    let mut lines = block.lines().map(str::trim);
    match lines.find(|line| !line.is_empty() && !line.starts_with('#')) {
        Some(first) => fence == TOML_FENCE || is_yaml_entry(first),
        // Lines that start with `#` and nothing else are headings rather than comments.
        None => block.trim().is_empty(),
    }
}

/// Whether a line reads `key: value`. A URL does not count.
fn is_yaml_entry(line: &str) -> bool {
    let Some((key, value)) = line.split_once(':') else {
        return false;
    };
    let fits_a_key = |c: char| c.is_alphanumeric() || " _-.\"'".contains(c);
    key.chars().all(fits_a_key) && !value.starts_with("//")
}
