//! Between Slack's two markups and the CommonMark that notes are stored in.
//!
//! Every conversion passes through the flat blocks of [`document`], so none recurses on its input.
//! Lists deeper than [`MAX_LIST_DEPTH`] and quotes inside quotes are flattened, and keep their
//! text.
//!
//! Time, memory and output grow in step with the input: [`parser`] and [`links`] see to that, and
//! the tests in `cost` watch it. Large texts are converted off the async workers, so callers need
//! no care.
//!
//! The stored dialect is CommonMark with GitHub's tables, task lists and strikethrough. A newline
//! in a paragraph is a line break, and a mention is a link such as
//! `[@U024BE7LH](slack:user/U024BE7LH)`.

mod autolink;
mod document;
mod escaping;
mod html;
mod links;
mod mention;
mod offload;
mod pages;
mod parser;
mod read_attachments;
mod read_markdown;
mod read_mrkdwn;
mod read_rich_text;
mod source;
mod tags;
#[cfg(test)]
mod tests;
mod text;
mod write_inline;
mod write_markdown;
mod write_rich_text;

use std::collections::{HashMap, HashSet};

pub use document::MAX_LIST_DEPTH;
use document::{Block, Role, Shape, Span};
use mention::Target;
pub use parser::nests_too_deeply;
pub use read_attachments::Forwards;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use slack_morphism::blocks::SlackRichTextBlock;
pub use text::{escape, link, shorten, utf16_len};

use crate::ids::UserId;

/// Display names. A person who is missing here appears by id.
pub type Names = HashMap<UserId, String>;

const MAX_TITLE_CHARS: usize = 80;
/// A heading further down than this names a section, not the note.
const TITLE_BLOCKS: usize = 3;
/// Of JSON, within a view's 250 kB.
const MAX_EDITOR_BYTES: usize = 200_000;

/// The text of a note. It never holds NUL, which PostgreSQL refuses, and its lines end in `\n`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, sea_orm::DeriveValueType)]
#[serde(transparent)]
pub struct Markdown(String);

impl<'de> Deserialize<'de> for Markdown {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::new)
    }
}

impl Markdown {
    pub fn new(source: impl Into<String>) -> Self {
        let source = source.into();
        Self(if source.contains(['\0', '\r']) {
            document::unix_text(&source)
        } else {
            source
        })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn into_string(self) -> String {
        self.0
    }

    /// Whether there is nothing but white space.
    pub fn is_empty(&self) -> bool {
        self.0.trim().is_empty()
    }

    /// Reads a message's `rich_text` blocks or, if it has none, its mrkdwn text.
    pub fn from_message(text: &str, blocks: &[Value]) -> Self {
        let mut rich: Vec<Block> = blocks
            .iter()
            .filter(|block| block["type"] == "rich_text")
            .flat_map(read_rich_text::read)
            .collect();
        if rich.is_empty() {
            return Self::from_mrkdwn(text);
        }
        offload::if_large(text.len(), || {
            mention::copy_labels(&read_mrkdwn::read(text), &mut rich)
        });
        Self::from_blocks(rich)
    }

    /// Reads what a message holds besides its text.
    pub fn from_attachments(blocks: &[Value], attachments: &[Value], forwards: Forwards) -> Self {
        Self::from_blocks(read_attachments::read(blocks, attachments, forwards))
    }

    /// Reads the value of a `rich_text_input`.
    pub fn from_rich_text(value: &Value) -> Self {
        Self::from_blocks(read_rich_text::read(value))
    }

    /// Reads a retrieved message's text, or a slash command's with `should_escape` on.
    pub fn from_mrkdwn(text: &str) -> Self {
        offload::if_large(text.len(), || Self::from_blocks(read_mrkdwn::read(text)))
    }

    /// Takes every character literally.
    pub fn from_plain(text: &str) -> Self {
        Self::from_blocks(vec![Block::new(
            Shape::Paragraph,
            false,
            vec![Span::plain(text)],
        )])
    }

    fn from_blocks(blocks: Vec<Block>) -> Self {
        let bytes = blocks
            .iter()
            .flat_map(|block| &block.spans)
            .map(|span| span.text.len())
            .sum();
        Self::new(offload::if_large(bytes, || write_markdown::write(&blocks)))
    }

    /// Makes one note of a thread's messages. What one part leaves open ends with that part.
    pub fn join(parts: impl IntoIterator<Item = Markdown>) -> Self {
        let parts = parts.into_iter().filter(|part| !part.is_empty());
        Self(
            parts
                .map(|part| part.convert(source::closed))
                .collect::<Vec<_>>()
                .join("\n\n"),
        )
    }

    /// The people mentioned, once each, in order.
    pub fn mentions(&self) -> Vec<UserId> {
        if !self.0.contains(mention::SCHEME) {
            return Vec::new();
        }
        let mut seen = HashSet::new();
        let spans = self
            .convert(read_markdown::read)
            .blocks
            .into_iter()
            .flat_map(|block| block.spans);
        spans
            .filter_map(|span| match span.role {
                Role::Mention(Target::User, id) => seen.insert(id.clone()).then_some(UserId(id)),
                _ => None,
            })
            .collect()
    }

    /// What [`Markdown::to_pages`] shows, as one block of any size.
    #[cfg(test)]
    fn to_rich_text(&self, names: &Names) -> SlackRichTextBlock {
        self.convert(|source| write_rich_text::write(shown(source, names)))
    }

    /// The initial value of a `rich_text_input`. Its mentions are live, so it must not be posted.
    pub fn to_editable(&self) -> SlackRichTextBlock {
        self.convert(|source| {
            write_rich_text::write(autolink::apply(read_markdown::read(source).blocks))
        })
    }

    /// Whether Slack's editor can hold all of the note and hand it back. If not, offer the Markdown
    /// itself.
    ///
    /// Slack fails to submit a form whose editor was given a mention and then left untouched.
    pub fn survives_editing(&self) -> bool {
        self.convert(|source| {
            let document = read_markdown::read(source);
            let mut spans = document.blocks.iter().flat_map(|block| &block.spans);
            let has_mention = spans.any(|span| matches!(span.role, Role::Mention(..)));
            document.fits_editor
                && !has_mention
                && pages::json_bytes(&autolink::apply(document.blocks)) <= MAX_EDITOR_BYTES
        })
    }

    /// The whole note for display, in pieces of at most `max_chars` UTF-16 units (at least 2), URLs
    /// included, and at most 40 kB of JSON. It notifies nobody.
    pub fn to_pages(&self, names: &Names, max_chars: usize) -> Vec<SlackRichTextBlock> {
        self.convert(|source| {
            pages::split(shown(source, names), max_chars)
                .into_iter()
                .map(write_rich_text::write)
                .collect()
        })
    }

    /// What a reader sees, without markup.
    pub fn plain_text(&self, names: &Names) -> String {
        self.convert(|source| {
            named(source, names)
                .iter()
                .map(Block::text)
                .collect::<Vec<_>>()
                .join("\n")
        })
    }

    /// A heading near the top, or else the first line, in at most 80 characters.
    pub fn title(&self, names: &Names) -> String {
        let blocks = self.opening(names, |blocks| blocks.len() > TITLE_BLOCKS);
        let heading = blocks
            .iter()
            .take(TITLE_BLOCKS)
            .find(|block| block.shape == Shape::Heading);
        let text = heading
            .or(blocks.first())
            .map(Block::text)
            .unwrap_or_default();
        let line = if heading.is_some() {
            &text
        } else {
            text.trim_start().lines().next().unwrap_or_default()
        };
        shorten(&text::one_line(line), MAX_TITLE_CHARS).into_owned()
    }

    /// The opening as one plain line of at most `max_chars` UTF-16 units.
    pub fn excerpt(&self, names: &Names, max_chars: usize) -> String {
        let line = |blocks: &[Block]| {
            text::one_line(&blocks.iter().map(Block::text).collect::<Vec<_>>().join(" "))
        };
        let blocks = self.opening(names, |blocks| utf16_len(&line(blocks)) / 2 > max_chars);
        shorten(&line(&blocks), max_chars).into_owned()
    }

    /// Reads ever longer openings until one is `enough`, so a list of long notes does not parse
    /// them whole.
    fn opening(&self, names: &Names, enough: impl Fn(&[Block]) -> bool) -> Vec<Block> {
        let mut bytes = 4096;
        loop {
            let opening = &self.0[..self.0.floor_char_boundary(bytes)];
            let blocks = offload::if_large(opening.len(), || named(opening, names));
            if bytes >= self.0.len() || enough(&blocks) {
                return blocks;
            }
            bytes *= 4;
        }
    }

    /// The `#tags` outside code and links: lower-cased, without the `#`, once each, in order.
    pub fn tags(&self) -> Vec<String> {
        // An entity can spell a `#`.
        if !self.0.contains(['#', '&']) {
            return Vec::new();
        }
        self.convert(|source| tags::find(&autolink::apply(read_markdown::read(source).blocks)))
    }

    /// The Markdown for use outside Slack, with mentions as `@name`.
    pub fn with_names(&self, names: &Names) -> String {
        self.convert(|text| source::with_names(text, names))
    }

    /// Every reading of the whole note goes through here.
    fn convert<T>(&self, convert: impl FnOnce(&str) -> T) -> T {
        offload::if_large(self.0.len(), || convert(&self.0))
    }
}

fn named(source: &str, names: &Names) -> Vec<Block> {
    mention::resolve(read_markdown::read(source).blocks, names)
}

/// Names go in last, so that one which looks like a URL stays text.
fn shown(source: &str, names: &Names) -> Vec<Block> {
    mention::resolve(autolink::apply(read_markdown::read(source).blocks), names)
}
