//! Cuts a note into pages, at the largest boundary that fits.

use std::ops::Add;

use super::{
    document::{Block, Role, Shape, Span, append, spell_out},
    text::utf16_len,
    write_rich_text::{BLOCK_BYTES, PARAGRAPH_BREAK, text_bytes, wrapping_bytes},
};

/// The longest character.
const SMALLEST_PAGE: usize = 2;
/// Of JSON. A view holds 250 kB; Slack states no limit for a message's blocks, so this stays well
/// below that.
pub const MAX_PAGE_BYTES: usize = 40_000;
/// The page's own wrapping, and the block that is carried over to it.
const OPENING_BYTES: usize = 2 * BLOCK_BYTES;

#[derive(Clone, Copy, Default)]
struct Size {
    /// UTF-16 units of text and addresses.
    units: usize,
    /// At most this many bytes of JSON.
    bytes: usize,
}

impl Size {
    fn of(span: &Span) -> Self {
        let address = if let Role::Link(url) = &span.role {
            utf16_len(url)
        } else {
            0
        };
        Self {
            units: utf16_len(&span.text) + address,
            bytes: text_bytes(&span.text) + wrapping_bytes(span),
        }
    }

    fn of_all(spans: &[Span]) -> Self {
        spans.iter().map(Self::of).fold(Self::default(), Add::add)
    }

    fn fits(self, limit: Self) -> bool {
        self.units <= limit.units && self.bytes <= limit.bytes
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            units: self.units + other.units,
            bytes: self.bytes + other.bytes,
        }
    }
}

/// The most JSON that the blocks take in one piece.
pub fn json_bytes(blocks: &[Block]) -> usize {
    blocks
        .iter()
        .map(|block| BLOCK_BYTES + Size::of_all(&block.spans).bytes)
        .sum()
}

pub fn split(blocks: Vec<Block>, max_units: usize) -> Vec<Vec<Block>> {
    let limit = Size {
        units: max_units.max(SMALLEST_PAGE),
        bytes: MAX_PAGE_BYTES - OPENING_BYTES,
    };
    let mut pager = Pager {
        limit,
        used: Size::default(),
        pages: Vec::new(),
        page: Vec::new(),
    };
    for Block {
        shape,
        quoted,
        spans,
    } in blocks
    {
        let spans: Vec<Span> = spans
            .into_iter()
            .map(|span| divisible_if_over(limit, span))
            .collect();
        if !pager.page.is_empty() {
            pager.used = pager.used
                + Size {
                    units: PARAGRAPH_BREAK.len(),
                    bytes: BLOCK_BYTES,
                };
        }
        pager.page.push(Block::new(shape, quoted, Vec::new()));
        pager.place(spans, &[|c| c == '\n', char::is_whitespace, |_| true]);
    }
    pager.turn();
    pager.pages
}

/// Only text can be cut, so a link that is longer than a page is spelled out.
fn divisible_if_over(limit: Size, span: Span) -> Span {
    match &span.role {
        _ if Size::of(&span).fits(limit) => span,
        Role::Link(url) => Span::new(spell_out(url, &span.text), span.style, Role::Text),
        _ => Span {
            role: Role::Text,
            ..span
        },
    }
}

struct Pager {
    limit: Size,
    used: Size,
    pages: Vec<Vec<Block>>,
    /// Its last block is the one being filled.
    page: Vec<Block>,
}

impl Pager {
    /// Keeps the spans together if a page can hold them, or else cuts them at the first of
    /// `boundaries`.
    fn place(&mut self, spans: Vec<Span>, boundaries: &[fn(char) -> bool]) {
        let size = Size::of_all(&spans);
        if !size.fits(self.limit)
            && let Some((boundary, finer)) = boundaries.split_first()
        {
            return self.place_in_pieces(spans, *boundary, finer);
        }
        if !(self.used + size).fits(self.limit) {
            self.turn();
        }
        self.used = self.used + size;
        let Some(block) = self.page.last_mut() else {
            return;
        };
        for span in spans {
            let count = block.spans.len();
            let wrapping = wrapping_bytes(&span);
            append(&mut block.spans, span);
            // A span that merged into the last one shares its wrapping.
            if block.spans.len() == count {
                self.used.bytes -= wrapping;
            }
        }
    }

    fn place_in_pieces(
        &mut self,
        spans: Vec<Span>,
        boundary: fn(char) -> bool,
        finer: &[fn(char) -> bool],
    ) {
        let mut piece = Vec::new();
        for span in &spans {
            for text in span
                .text
                .split_inclusive(|c| span.role == Role::Text && boundary(c))
            {
                piece.push(span.part(text));
                if text.ends_with(boundary) {
                    self.place(std::mem::take(&mut piece), finer);
                }
            }
        }
        self.place(piece, finer);
    }

    /// Ends the page and carries the block being filled over to the next.
    fn turn(&mut self) {
        let carried = self.page.last().map(|last| match last.shape {
            Shape::Item { .. } if !last.is_blank() => {
                Block::new(Shape::Paragraph, last.quoted, Vec::new())
            }
            _ => Block::new(last.shape.clone(), last.quoted, Vec::new()),
        });
        let mut page = std::mem::replace(&mut self.page, carried.into_iter().collect());
        page.retain(|block| !block.is_blank());
        page.iter_mut().for_each(Block::trim_newlines);
        if !page.is_empty() {
            self.pages.push(page);
        }
        self.used = Size::default();
    }
}
