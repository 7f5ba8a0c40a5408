//! Writes blocks as Slack's `rich_text`.

use slack_morphism::blocks::{
    SlackRichTextBlock, SlackRichTextChannel, SlackRichTextElement as Element, SlackRichTextEmoji,
    SlackRichTextInlineElement as Inline, SlackRichTextLink, SlackRichTextList,
    SlackRichTextListStyle, SlackRichTextPreformatted, SlackRichTextQuote, SlackRichTextSection,
    SlackRichTextStyle, SlackRichTextText, SlackRichTextUser, SlackRichTextUserGroup,
};

use super::{
    document::{Block, Role, Shape, Span, Style, append},
    mention::Target,
    text::language_name,
};

/// Stands between two paragraphs of one section.
pub const PARAGRAPH_BREAK: &str = "\n\n";

/// The most JSON that a block takes besides its spans: a list of its own, with one item.
pub const BLOCK_BYTES: usize = 160;

/// The most JSON that a span takes besides its text. Any span may turn bold, in a heading.
pub fn wrapping_bytes(span: &Span) -> usize {
    let role = match &span.role {
        Role::Text => 0,
        Role::Link(url) => 10 + text_bytes(url),
        Role::Emoji => 10,
        Role::Mention(_, id) => 20 + id.len(),
    };
    role + if span.style == Style::NONE { 50 } else { 90 }
}

/// The most that text takes inside a JSON string.
pub fn text_bytes(text: &str) -> usize {
    let escaped = |byte| match byte {
        b'"' | b'\\' | b'\n' | b'\t' => 2,
        ..b' ' => 6,
        _ => 1,
    };
    text.bytes().map(escaped).sum()
}

pub fn write(blocks: Vec<Block>) -> SlackRichTextBlock {
    let mut elements = Vec::new();
    for Block {
        shape,
        quoted,
        spans,
    } in merge_paragraphs(blocks)
    {
        let inline = spans.into_iter().map(inline).collect();
        let border = quoted.then_some(1);
        match shape {
            Shape::Item { depth, number } => add_item(&mut elements, inline, depth, number, border),
            Shape::Code { language } => {
                let language = language_name(&language).map(str::to_owned);
                elements.push(
                    SlackRichTextPreformatted {
                        elements: inline,
                        border,
                        language,
                    }
                    .into(),
                );
            }
            _ if quoted => elements.push(SlackRichTextQuote::new(inline).into()),
            _ => elements.push(SlackRichTextSection::new(inline).into()),
        }
    }
    SlackRichTextBlock::new(elements)
}

/// Slack puts no space between sections, so running text is one section with blank lines, and
/// headings are bold.
fn merge_paragraphs(blocks: Vec<Block>) -> Vec<Block> {
    let mut merged: Vec<Block> = Vec::new();
    for Block {
        shape,
        quoted,
        spans,
    } in blocks
    {
        let (shape, style) = if shape == Shape::Heading {
            (Shape::Paragraph, Style::BOLD)
        } else {
            (shape, Style::NONE)
        };
        let mut block = match merged.pop_if(|last| {
            shape == Shape::Paragraph && last.shape == shape && last.quoted == quoted
        }) {
            Some(mut last) => {
                append(&mut last.spans, Span::plain(PARAGRAPH_BREAK));
                last
            }
            None => Block::new(shape, quoted, Vec::new()),
        };
        for span in spans {
            append(
                &mut block.spans,
                Span {
                    style: span.style.with(style),
                    ..span
                },
            );
        }
        merged.push(block);
    }
    merged
}

fn add_item(
    elements: &mut Vec<Element>,
    inline: Vec<Inline>,
    depth: usize,
    number: Option<u64>,
    border: Option<u64>,
) {
    let item = SlackRichTextSection::new(inline).into();
    let style = if number.is_some() {
        SlackRichTextListStyle::Ordered
    } else {
        SlackRichTextListStyle::Bullet
    };
    let indent = Some(depth as u64);
    if let Some(Element::List(list)) = elements.last_mut()
        && (&list.style, list.indent, list.border) == (&style, indent, border)
        && number.is_none_or(|number| {
            number == list.offset.unwrap_or(0) + list.elements.len() as u64 + 1
        })
    {
        return list.elements.push(item);
    }
    let offset = number.filter(|&number| number > 1).map(|number| number - 1);
    elements.push(
        SlackRichTextList {
            style,
            elements: vec![item],
            indent,
            offset,
            border,
        }
        .into(),
    );
}

fn inline(Span { text, style, role }: Span) -> Inline {
    let flag = |flag| style.has(flag).then_some(true);
    let style = (style != Style::NONE).then(|| SlackRichTextStyle {
        bold: flag(Style::BOLD),
        italic: flag(Style::ITALIC),
        strike: flag(Style::STRIKE),
        code: flag(Style::CODE),
        ..SlackRichTextStyle::new()
    });
    match role {
        Role::Text => SlackRichTextText { text, style }.into(),
        Role::Link(url) => {
            let text = (*url != text).then_some(text);
            SlackRichTextLink {
                url: url.to_string().into(),
                text,
                unsafe_: None,
                style,
            }
            .into()
        }
        Role::Emoji => SlackRichTextEmoji::new(text.trim_matches(':').into()).into(),
        Role::Mention(Target::User, id) => SlackRichTextUser {
            user_id: id.into(),
            style,
        }
        .into(),
        Role::Mention(Target::Channel, id) => SlackRichTextChannel {
            channel_id: id.into(),
            style,
        }
        .into(),
        Role::Mention(Target::Group, id) => SlackRichTextUserGroup {
            usergroup_id: id.into(),
            style,
        }
        .into(),
    }
}
