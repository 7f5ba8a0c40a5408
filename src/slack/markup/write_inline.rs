//! Writes a paragraph in the plainest spelling that reads back the same.
//!
//! CommonMark's rules for emphasis and escapes depend on context, so the parser is the judge of
//! each spelling.

use super::{
    document::{Block, Role, Shape, Span, Style, lines},
    escaping::{self, Escaping},
    mention, read_markdown,
};

struct Emphasis {
    style: Style,
    mark: &'static str,
    /// For where a mark would not count, as in `**f()**를`.
    tag: &'static str,
}

const EMPHASES: [Emphasis; 3] = [
    Emphasis {
        style: Style::ITALIC,
        mark: "*",
        tag: "em",
    },
    Emphasis {
        style: Style::BOLD,
        mark: "**",
        tag: "strong",
    },
    Emphasis {
        style: Style::STRIKE,
        mark: "~~",
        tag: "del",
    },
];

#[derive(Clone, Copy)]
struct Spelling {
    escaping: Escaping,
    marks: bool,
}

const PLAINEST_FIRST: [Spelling; 3] = [
    Spelling {
        escaping: Escaping::Nothing,
        marks: true,
    },
    Spelling {
        escaping: Escaping::Likely,
        marks: true,
    },
    Spelling {
        escaping: Escaping::Likely,
        marks: false,
    },
];
const SAFEST: Spelling = Spelling {
    escaping: Escaping::Everything,
    marks: false,
};

/// Writes lines that are canonical and not empty.
pub fn write(paragraph: &[Vec<Span>], in_item: bool) -> Vec<String> {
    let spell = |spelling: Spelling| {
        paragraph
            .iter()
            .map(|line| spelling.line(line))
            .collect::<Vec<_>>()
    };
    let reads_back = |written: &Vec<String>| {
        let source = if in_item {
            format!("- {}\n", written.join("\n  "))
        } else {
            written.join("\n")
        };
        let read = read_markdown::read(&source);
        let shape = if in_item {
            Shape::Item {
                depth: 0,
                number: None,
            }
        } else {
            Shape::Paragraph
        };
        let same = |block: &Block| {
            block.shape == shape && !block.quoted && lines(&block.spans) == paragraph
        };
        read.fits_editor && matches!(read.blocks.as_slice(), [block] if same(block))
    };
    // Alone it reads back, but under another item `- |` would start a table.
    let underlines = in_item
        && paragraph[0]
            .iter()
            .all(|span| escaping::is_underline(&span.text));
    PLAINEST_FIRST
        .into_iter()
        .skip(usize::from(underlines))
        .map(spell)
        .find(reads_back)
        .unwrap_or_else(|| spell(SAFEST))
}

impl Spelling {
    fn line(self, spans: &[Span]) -> String {
        let mut out = String::new();
        self.spans(&mut out, spans, Style::NONE);
        out
    }

    /// Recurses once for each kind of emphasis, the longest run outermost.
    fn spans(self, out: &mut String, mut spans: &[Span], applied: Style) {
        while let Some(first) = spans.first() {
            let runs = EMPHASES
                .iter()
                .filter(|emphasis| first.style.without(applied).has(emphasis.style));
            let runs = runs.map(|emphasis| {
                (
                    emphasis,
                    spans
                        .iter()
                        .take_while(|s| s.style.has(emphasis.style))
                        .count(),
                )
            });
            let Some((emphasis, length)) = runs.max_by_key(|(_, length)| *length) else {
                self.span(out, first);
                spans = &spans[1..];
                continue;
            };
            let (run, rest) = spans.split_at(length);
            let marked =
                self.marks && marks_count(out, run, rest.first(), applied.with(emphasis.style));
            *out += &if marked {
                emphasis.mark.to_owned()
            } else {
                format!("<{}>", emphasis.tag)
            };
            self.spans(out, run, applied.with(emphasis.style));
            *out += &if marked {
                emphasis.mark.to_owned()
            } else {
                format!("</{}>", emphasis.tag)
            };
            spans = rest;
        }
    }

    fn span(self, out: &mut String, span: &Span) {
        let address = match &span.role {
            Role::Text | Role::Emoji => return self.label(out, span),
            Role::Link(url) if **url == span.text && !span.style.has(Style::CODE) => {
                return *out += &format!("<{url}>");
            }
            Role::Link(url) => url.to_string(),
            Role::Mention(target, id) => mention::address(*target, id),
        };
        if self.escaping == Escaping::Likely && out.ends_with('!') {
            out.insert(out.len() - 1, '\\');
        }
        out.push('[');
        self.label(out, span);
        out.push_str("](");
        for character in address.chars() {
            let entity = character == '&' && self.escaping == Escaping::Everything;
            if entity || (self.escaping != Escaping::Nothing && "()\\".contains(character)) {
                out.push('\\');
            }
            out.push(character);
        }
        out.push(')');
    }

    fn label(self, out: &mut String, span: &Span) {
        let text = &span.text;
        if !span.style.has(Style::CODE) {
            return escaping::push(out, text, self.escaping);
        }
        // In backticks, a label with `]:` would make its line a link definition.
        if self.escaping == Escaping::Everything && text.contains("]:") {
            out.push_str("<code>");
            escaping::push(out, text, self.escaping);
            return out.push_str("</code>");
        }
        let ticks = escaping::backticks(text, 1);
        let padded = text.starts_with('`')
            || text.ends_with('`')
            || (text.starts_with(' ') && text.ends_with(' '));
        let padding = if padded { " " } else { "" };
        out.extend([&ticks, padding, text, padding, &ticks]);
    }
}

/// A mark with punctuation on its inner side counts only if no letter is on its outer side.
fn marks_count(before: &str, run: &[Span], next: Option<&Span>, applied: Style) -> bool {
    let bare = |span: &&Span| span.role == Role::Text && span.style.without(applied) == Style::NONE;
    let starts_with_letter = |span: &Span| span.text.starts_with(char::is_alphanumeric);
    let opens = !before.ends_with(char::is_alphanumeric)
        || run.first().filter(bare).is_some_and(starts_with_letter);
    let closes = !next.filter(bare).is_some_and(starts_with_letter)
        || run
            .last()
            .filter(bare)
            .is_some_and(|last| last.text.ends_with(char::is_alphanumeric));
    opens && closes
}
