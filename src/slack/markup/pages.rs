//! Cuts a note into pages, at the largest boundary that fits.

use super::document::{Block, Role, Shape, Span, append, spell_out};
use super::text::utf16_len;
use super::write_rich_text::PARAGRAPH_BREAK;

/// The longest character.
const SMALLEST_PAGE: usize = 2;

pub fn split(blocks: Vec<Block>, max_units: usize) -> Vec<Vec<Block>> {
    let limit = max_units.max(SMALLEST_PAGE);
    let mut pager = Pager { limit, used: 0, pages: Vec::new(), page: Vec::new() };
    for Block { shape, quoted, spans } in blocks {
        let spans: Vec<Span> = spans.into_iter().map(|span| divisible_if_over(limit, span)).collect();
        if !pager.page.is_empty() {
            pager.used += PARAGRAPH_BREAK.len();
        }
        pager.page.push(Block::new(shape, quoted, Vec::new()));
        pager.place(spans, &[|c| c == '\n', char::is_whitespace, |_| true]);
    }
    pager.turn();
    pager.pages
}

fn units(span: &Span) -> usize {
    utf16_len(&span.text) + if let Role::Link(url) = &span.role { utf16_len(url) } else { 0 }
}

/// Only text can be cut, so a link that is longer than a page is spelled out.
fn divisible_if_over(limit: usize, span: Span) -> Span {
    match &span.role {
        _ if units(&span) <= limit => span,
        Role::Link(url) => Span::new(spell_out(url, &span.text), span.style, Role::Text),
        _ => Span { role: Role::Text, ..span },
    }
}

struct Pager {
    limit: usize,
    used: usize,
    pages: Vec<Vec<Block>>,
    /// Its last block is the one being filled.
    page: Vec<Block>,
}

impl Pager {
    /// Keeps the spans together if a page can hold them, or else cuts them at the first of `boundaries`.
    fn place(&mut self, spans: Vec<Span>, boundaries: &[fn(char) -> bool]) {
        let size: usize = spans.iter().map(units).sum();
        if size > self.limit
            && let Some((boundary, finer)) = boundaries.split_first()
        {
            return self.place_in_pieces(spans, *boundary, finer);
        }
        if self.used + size > self.limit {
            self.turn();
        }
        self.used += size;
        if let Some(block) = self.page.last_mut() {
            spans.into_iter().for_each(|span| append(&mut block.spans, span));
        }
    }

    fn place_in_pieces(&mut self, spans: Vec<Span>, boundary: fn(char) -> bool, finer: &[fn(char) -> bool]) {
        let mut piece = Vec::new();
        for span in &spans {
            for text in span.text.split_inclusive(|c| span.role == Role::Text && boundary(c)) {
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
            Shape::Item { .. } if !last.is_blank() => Block::new(Shape::Paragraph, last.quoted, Vec::new()),
            _ => Block::new(last.shape.clone(), last.quoted, Vec::new()),
        });
        let mut page = std::mem::replace(&mut self.page, carried.into_iter().collect());
        page.retain(|block| !block.is_blank());
        page.iter_mut().for_each(Block::trim_newlines);
        if !page.is_empty() {
            self.pages.push(page);
        }
        self.used = 0;
    }
}
