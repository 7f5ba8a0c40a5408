//! The form that every conversion passes through: a flat list of blocks of styled spans, as in
//! Slack's rich text.

use super::{mention::Target, text::safe_url};

/// Levels of list nesting that are kept. Deeper items join the last level.
pub const MAX_LIST_DEPTH: usize = 8;

/// A set of text styles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style(u8);

impl Style {
    pub const NONE: Self = Self(0);
    pub const BOLD: Self = Self(1);
    pub const ITALIC: Self = Self(2);
    pub const STRIKE: Self = Self(4);
    pub const CODE: Self = Self(8);

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    fn shared_with(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Text,
    /// Holds a URL that passed [`safe_url`]. It is shared because each styled part of a label
    /// repeats it.
    Link(std::rc::Rc<str>),
    Mention(Target, String),
    Emoji,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub text: String,
    pub style: Style,
    pub role: Role,
}

impl Span {
    pub fn new(text: impl Into<String>, style: Style, role: Role) -> Self {
        Self {
            text: text.into(),
            style,
            role,
        }
    }

    pub fn plain(text: impl Into<String>) -> Self {
        Self::new(text, Style::NONE, Role::Text)
    }

    /// A link, or its label and address as text if it may not be one.
    pub fn link(url: &str, label: &str, style: Style) -> Self {
        let label = if label.trim().is_empty() { url } else { label };
        match safe_url(url) {
            Some(url) => Self::new(
                label.replace(['\r', '\n'], " "),
                style,
                Role::Link(url.into()),
            ),
            None => Self::new(spell_out(url, label), style, Role::Text),
        }
    }

    /// The same style and role on other text.
    pub fn part(&self, text: &str) -> Self {
        Self::new(text, self.style, self.role.clone())
    }

    pub fn is_prose(&self) -> bool {
        self.role == Role::Text && !self.style.has(Style::CODE)
    }
}

/// A link written as text.
pub fn spell_out(url: &str, label: &str) -> String {
    if label == url || url.is_empty() {
        label.to_owned()
    } else {
        format!("{label} ({url})")
    }
}

/// Adds a span, merging it into the last one if only their text differs.
pub fn append(spans: &mut Vec<Span>, span: Span) {
    let mergeable = matches!(span.role, Role::Text | Role::Link(_));
    match spans.last_mut() {
        _ if span.text.is_empty() => {}
        Some(last) if mergeable && last.style == span.style && last.role == span.role => {
            last.text += &span.text
        }
        _ => spans.push(span),
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Paragraph,
    Heading,
    /// A list item; a bullet has no number.
    Item {
        depth: usize,
        number: Option<u64>,
    },
    Code {
        language: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub shape: Shape,
    pub quoted: bool,
    pub spans: Vec<Span>,
}

impl Block {
    pub fn new(shape: Shape, quoted: bool, spans: Vec<Span>) -> Self {
        Self {
            shape,
            quoted,
            spans,
        }
    }

    pub fn code(text: &str, language: &str, quoted: bool) -> Self {
        Self::new(
            Shape::Code {
                language: language.to_owned(),
            },
            quoted,
            vec![Span::plain(text)],
        )
    }

    pub fn is_code(&self) -> bool {
        matches!(self.shape, Shape::Code { .. })
    }

    pub fn is_blank(&self) -> bool {
        self.spans.iter().all(|span| span.text.trim().is_empty())
    }

    /// Drops the line breaks at both ends.
    pub fn trim_newlines(&mut self) {
        if let Some(first) = self.spans.first_mut() {
            first
                .text
                .drain(..first.text.len() - first.text.trim_start_matches('\n').len());
        }
        if let Some(last) = self.spans.last_mut() {
            last.text.truncate(last.text.trim_end_matches('\n').len());
        }
        self.spans.retain(|span| !span.text.is_empty());
    }

    pub fn text(&self) -> String {
        self.spans.iter().map(|span| span.text.as_str()).collect()
    }
}

/// Splits spans into lines in a canonical form, in which two lines that look the same are equal.
pub fn lines(spans: &[Span]) -> Vec<Vec<Span>> {
    let mut lines = Vec::new();
    let mut line = Vec::new();
    for span in spans {
        for (index, text) in unix_text(&span.text).split('\n').enumerate() {
            if index > 0 {
                lines.push(settle_spaces(std::mem::take(&mut line)));
            }
            append(&mut line, span.part(text));
        }
    }
    lines.push(settle_spaces(line));
    lines
}

pub fn unix_text(text: &str) -> String {
    text.replace('\0', "")
        .replace("\r\n", "\n")
        .replace('\r', "\n")
}

/// Drops trailing space and gives other space the styles of both neighbours: emphasis cannot start
/// or end with it.
fn settle_spaces(line: Vec<Span>) -> Vec<Span> {
    let mut settled: Vec<Span> = Vec::new();
    let mut space = String::new();
    for span in line {
        let mut core = span.text.as_str();
        let mut trailing = "";
        if span.is_prose() || core.trim().is_empty() {
            let (leading, rest) = core.split_at(core.len() - core.trim_start().len());
            space += leading;
            (core, trailing) = rest.split_at(rest.trim_end().len());
        }
        if !core.is_empty() {
            let before = settled.last().map_or(Style::NONE, |last| last.style);
            let style = before.shared_with(span.style).without(Style::CODE);
            append(
                &mut settled,
                Span::new(
                    std::mem::replace(&mut space, trailing.to_owned()),
                    style,
                    Role::Text,
                ),
            );
            append(&mut settled, span.part(core));
        }
    }
    settled
}
