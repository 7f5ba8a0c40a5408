//! Writes blocks as Markdown.

use super::{
    document::{Block, MAX_LIST_DEPTH, Shape, lines, unix_text},
    escaping,
    text::language_name,
    write_inline,
};

/// A list marker has at most nine digits.
const MAX_ITEM_NUMBER: u64 = 999_999_999;

pub fn write(blocks: &[Block]) -> String {
    let mut writer = Writer::default();
    for block in blocks {
        writer.block(block);
    }
    writer.out.pop();
    writer.out
}

/// The latest item of an open list.
struct Level {
    /// As Slack gave it. Slack can skip levels, and Markdown cannot.
    depth: usize,
    number: Option<u64>,
    delimiter: char,
    content_column: usize,
}

#[derive(Default)]
struct Writer {
    out: String,
    quoted: bool,
    levels: Vec<Level>,
}

impl Writer {
    fn block(&mut self, block: &Block) {
        let content = content(block);
        if content.iter().all(|line| line.trim().is_empty()) {
            return;
        }
        if self.quoted != block.quoted {
            self.levels.clear();
        }
        let (marker, follows_directly) = match block.shape {
            Shape::Item { depth, number } => {
                self.item(depth, number.map(|number| number.min(MAX_ITEM_NUMBER)))
            }
            _ => {
                self.levels.clear();
                (String::new(), false)
            }
        };
        if !self.out.is_empty() && !follows_directly {
            self.out += if self.quoted && block.quoted {
                ">\n"
            } else {
                "\n"
            };
        }
        self.quoted = block.quoted;
        let indent = " ".repeat(marker.len());
        for (index, line) in content.iter().enumerate() {
            if block.quoted {
                self.out += if line.is_empty() { ">" } else { "> " };
            }
            if !line.is_empty() {
                self.out
                    .extend([if index == 0 { &marker } else { &indent }, line].map(String::as_str));
            }
            self.out.push('\n');
        }
    }

    /// The item's indented marker, and whether it can follow the last line without a blank one.
    fn item(&mut self, depth: usize, number: Option<u64>) -> (String, bool) {
        let parents = self
            .levels
            .partition_point(|level| level.depth < depth)
            .min(MAX_LIST_DEPTH - 1);
        let sibling = self.levels.drain(parents..).next();
        let continues = sibling
            .as_ref()
            .is_some_and(|sibling| sibling.number.map(|last| last + 1) == number);
        // Only a change of delimiter starts the count again.
        let delimiter = match sibling.filter(|sibling| sibling.number.is_some()) {
            Some(sibling) if continues => sibling.delimiter,
            Some(Level { delimiter: '.', .. }) => ')',
            _ => '.',
        };
        let indent = " ".repeat(self.levels.last().map_or(0, |parent| parent.content_column));
        let marker = number.map_or_else(
            || format!("{indent}- "),
            |number| format!("{indent}{number}{delimiter} "),
        );
        self.levels.push(Level {
            depth,
            number,
            delimiter,
            content_column: marker.len(),
        });
        (
            marker,
            continues || (parents > 0 && matches!(number, None | Some(1))),
        )
    }
}

fn content(block: &Block) -> Vec<String> {
    if let Shape::Code { language } = &block.shape {
        return fenced(&unix_text(&block.text()), language);
    }
    let in_item = matches!(block.shape, Shape::Item { .. });
    let lines = lines(&block.spans);
    let paragraphs = lines
        .split(Vec::is_empty)
        .filter(|paragraph| !paragraph.is_empty())
        .enumerate();
    let written =
        paragraphs.map(|(index, paragraph)| write_inline::write(paragraph, in_item && index == 0));
    written.collect::<Vec<_>>().join(&String::new())
}

fn fenced(code: &str, language: &str) -> Vec<String> {
    if code.trim().is_empty() {
        return Vec::new();
    }
    let fence = escaping::backticks(code, 3);
    let opening = format!("{fence}{}", language_name(language).unwrap_or_default());
    [opening]
        .into_iter()
        .chain(code.trim_matches('\n').split('\n').map(str::to_owned))
        .chain([fence])
        .collect()
}
