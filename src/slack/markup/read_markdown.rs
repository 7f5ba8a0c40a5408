//! Reads stored Markdown. What Slack has no form for becomes readable text.

use std::collections::HashSet;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Tag, TagEnd};

use super::{
    document::{Block, MAX_LIST_DEPTH, Role, Shape, Span, Style, append},
    html::{self, Html},
    links::{self, Allowance},
    mention, parser,
    text::{language_name, safe_url},
};

const DONE: &str = "☑ ";
const OPEN: &str = "☐ ";

pub struct Document {
    pub blocks: Vec<Block>,
    /// Whether the blocks hold all of the source's structure.
    pub fits_editor: bool,
}

pub fn read(source: &str) -> Document {
    let Some(parser) = parser::new(source) else {
        let as_typed = Block::new(Shape::Paragraph, false, vec![Span::plain(source.trim())]);
        return Document {
            blocks: [as_typed]
                .into_iter()
                .filter(|block| !block.is_blank())
                .collect(),
            fits_editor: false,
        };
    };
    let mut events = parser.into_offset_iter();
    let mut addresses = Allowance::of(source);
    let mut reader = Reader::default();
    let mut cell_end = 0;
    for (event, range) in events.by_ref() {
        match event {
            Event::End(TagEnd::TableCell) => cell_end = range.end,
            // The parser drops the cells that have no column.
            Event::End(TagEnd::TableRow) => {
                let surplus = source
                    .get(cell_end..range.end)
                    .unwrap_or_default()
                    .trim()
                    .trim_matches('|')
                    .trim();
                if !surplus.is_empty() {
                    reader.text(&format!(" | {surplus}"));
                }
            }
            // Reference links can repeat one long address. Past the budget, only the label stays.
            Event::Start(
                Tag::Link {
                    dest_url, title, ..
                }
                | Tag::Image {
                    dest_url, title, ..
                },
            ) if !addresses.spend(dest_url.len() + title.len()) => {
                reader.open_link("", "");
            }
            event => reader.event(event),
        }
    }
    let mut definitions: Vec<_> = events.reference_definitions().iter().collect();
    definitions.retain(|(label, _)| !reader.references.contains(&label.to_lowercase()));
    definitions.sort_by_key(|(_, definition)| definition.span.start);
    for (_, definition) in definitions {
        reader.lossy = true;
        reader.text(source[definition.span.clone()].trim());
        reader.finish_block();
    }
    // Slack refuses an empty block, so markup with nothing in it shows as typed.
    if reader.blocks.is_empty() {
        reader.text(source.trim());
        reader.finish_block();
    }
    reader.lossy |= links::limit(&mut reader.blocks, Allowance::of(source));
    Document {
        blocks: reader.blocks,
        fits_editor: !reader.lossy,
    }
}

struct OpenLink {
    address: String,
    title: String,
    role: Role,
    label: String,
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    lossy: bool,
    /// The block being read; a paragraph if it has no shape.
    shape: Option<Shape>,
    spans: Vec<Span>,
    /// Each open emphasis, combined with those around it.
    emphasis: Vec<Style>,
    html_style: Style,
    html_block: String,
    links: Vec<OpenLink>,
    references: HashSet<String>,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    quotes: usize,
    row_started: bool,
}

impl Reader {
    fn event(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) => self.text(&text),
            Event::Code(code) => self.styled(&code, Style::CODE),
            Event::SoftBreak | Event::HardBreak => self.text("\n"),
            Event::Html(html) => self.html_block += &html,
            Event::InlineHtml(html) => self.html(&html),
            Event::Rule => {
                self.begin(Shape::Paragraph);
                self.stand_in("———");
                self.finish_block();
            }
            Event::TaskListMarker(done) => self.stand_in(if done { DONE } else { OPEN }),
            Event::InlineMath(text) | Event::DisplayMath(text) | Event::FootnoteReference(text) => {
                self.stand_in(&text)
            }
        }
    }

    fn start(&mut self, tag: Tag) {
        self.lossy |= matches!(
            tag,
            Tag::Heading { .. } | Tag::Table(_) | Tag::HtmlBlock | Tag::Image { .. }
        );
        match tag {
            Tag::Paragraph | Tag::HtmlBlock if matches!(self.shape, Some(Shape::Item { .. })) => {
                let started = self
                    .spans
                    .last()
                    .is_some_and(|last| ![DONE, OPEN].contains(&last.text.as_str()));
                self.text(if started { "\n\n" } else { "" });
            }
            Tag::Paragraph | Tag::HtmlBlock | Tag::Table(_) => self.begin(Shape::Paragraph),
            Tag::Heading { .. } => self.begin(Shape::Heading),
            Tag::CodeBlock(kind) => {
                let info = if let CodeBlockKind::Fenced(info) = &kind {
                    &**info
                } else {
                    ""
                };
                let language = language_name(info).unwrap_or_default().to_owned();
                self.lossy |= !info.is_empty();
                // More than a language, such as a file name, shows above the code.
                if language != info {
                    self.begin(Shape::Paragraph);
                    self.styled(info, Style::CODE);
                }
                self.begin(Shape::Code { language });
            }
            Tag::BlockQuote(_) => {
                self.finish_block();
                self.lossy |= self.quotes > 0 || !self.lists.is_empty();
                self.quotes += 1;
            }
            Tag::List(first) => self.lists.push(first),
            Tag::Item => self.item(),
            Tag::TableHead => self.emphasise(Style::BOLD),
            Tag::TableRow => {
                self.row_started = false;
                self.text("\n");
            }
            Tag::TableCell if self.row_started => self.text(" | "),
            Tag::TableCell => self.row_started = true,
            Tag::Strong => self.emphasise(Style::BOLD),
            Tag::Emphasis => self.emphasise(Style::ITALIC),
            Tag::Strikethrough => self.emphasise(Style::STRIKE),
            Tag::Link {
                link_type: LinkType::Email,
                dest_url,
                ..
            } => self.open_link(&format!("mailto:{dest_url}"), ""),
            Tag::Link {
                dest_url,
                title,
                id,
                ..
            }
            | Tag::Image {
                dest_url,
                title,
                id,
                ..
            } => {
                self.references.insert(id.to_lowercase());
                self.open_link(&dest_url, &title);
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Strong | TagEnd::Emphasis | TagEnd::Strikethrough | TagEnd::TableHead => {
                self.emphasis.pop();
            }
            TagEnd::Link | TagEnd::Image => self.close_link(),
            TagEnd::HtmlBlock => {
                let html = std::mem::take(&mut self.html_block);
                self.html(html.trim());
                self.end(TagEnd::Paragraph);
            }
            TagEnd::Paragraph if matches!(self.shape, Some(Shape::Item { .. })) => {}
            TagEnd::BlockQuote(_) => {
                self.finish_block();
                self.quotes -= 1;
            }
            TagEnd::List(_) => {
                self.lists.pop();
            }
            _ => self.finish_block(),
        }
    }

    fn item(&mut self) {
        self.finish_block();
        let Some(next) = self.lists.last_mut() else {
            return;
        };
        let number = std::mem::replace(next, next.map(|number| number + 1));
        // Slack counts from one.
        self.lossy |= self.lists.len() > MAX_LIST_DEPTH || number == Some(0);
        self.shape = Some(Shape::Item {
            depth: self.lists.len().min(MAX_LIST_DEPTH) - 1,
            number,
        });
    }

    /// Starts a block that Slack cannot nest in a list.
    fn begin(&mut self, shape: Shape) {
        self.finish_block();
        self.lossy |= !self.lists.is_empty();
        self.shape = Some(shape);
    }

    fn finish_block(&mut self) {
        let shape = self.shape.take();
        self.lossy |= shape.is_none() && !self.spans.is_empty();
        let mut block = Block::new(
            shape.unwrap_or(Shape::Paragraph),
            self.quotes > 0,
            std::mem::take(&mut self.spans),
        );
        block.trim_newlines();
        if !block.is_blank() {
            self.blocks.push(block);
        }
        self.html_style = Style::NONE;
        self.row_started = false;
    }

    fn style(&self) -> Style {
        self.emphasis
            .last()
            .copied()
            .unwrap_or_default()
            .with(self.html_style)
    }

    fn emphasise(&mut self, style: Style) {
        self.emphasis.push(
            self.emphasis
                .last()
                .map_or(style, |outer| outer.with(style)),
        );
    }

    fn text(&mut self, text: &str) {
        self.styled(text, Style::NONE);
    }

    /// Text in place of something that Slack cannot show.
    fn stand_in(&mut self, text: &str) {
        self.lossy = true;
        self.text(text);
    }

    fn styled(&mut self, text: &str, style: Style) {
        let mut span = Span::new(text, self.style().with(style), Role::Text);
        if let Some(link) = self.links.last_mut() {
            link.label += text;
            if matches!(link.role, Role::Mention(..)) {
                return;
            }
            span.role = link.role.clone();
        }
        append(&mut self.spans, span);
    }

    fn open_link(&mut self, address: &str, title: &str) {
        let role = match mention::parse(address) {
            Some((target, id)) => Role::Mention(target, id.to_owned()),
            None => safe_url(address).map_or(Role::Text, |url| Role::Link(url.into())),
        };
        self.links.push(OpenLink {
            address: address.to_owned(),
            title: title.to_owned(),
            role,
            label: String::new(),
        });
    }

    fn close_link(&mut self) {
        let Some(OpenLink {
            address,
            title,
            role,
            label,
        }) = self.links.pop()
        else {
            return;
        };
        let style = self.style();
        self.lossy |= role == Role::Text || !title.is_empty();
        let span = match role {
            Role::Mention(target, id) if label == address => mention::span(target, &id, "", style),
            Role::Mention(target, id) => mention::span(target, &id, &label, style),
            _ if label.trim().is_empty() => Span::new(address, style, role),
            Role::Text if label != address && !address.is_empty() => {
                Span::plain(format!(" ({address})"))
            }
            _ => Span::plain(""),
        };
        append(&mut self.spans, span);
        if !title.is_empty() && title != label {
            append(&mut self.spans, Span::plain(format!(" ({title})")));
        }
    }

    fn html(&mut self, source: &str) {
        for piece in html::pieces(source) {
            match piece {
                Html::Open(style) => self.html_style = self.html_style.with(style),
                Html::Close(style) => self.html_style = self.html_style.without(style),
                Html::Text(text) => self.stand_in(text),
                Html::Image { address, label } => {
                    self.open_link(address, "");
                    self.stand_in(label);
                    self.close_link();
                }
            }
        }
    }
}
