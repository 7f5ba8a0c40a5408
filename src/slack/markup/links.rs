//! Keeps a note from spelling its addresses over and over.
//!
//! Markdown can state an address once and use it thousands of times, by a reference or under a
//! label of many styles. Slack's rich text repeats it each time.

use std::collections::HashSet;

use super::document::{Block, Role, Span, Style, append};

/// The bytes of addresses that one source may give.
pub struct Allowance(usize);

impl Allowance {
    const BYTES_PER_SOURCE_BYTE: usize = 8;

    pub fn of(source: &str) -> Self {
        Self(Self::BYTES_PER_SOURCE_BYTE * source.len())
    }

    /// Tells whether that many bytes were left.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.0
            .checked_sub(bytes)
            .map(|left| self.0 = left)
            .is_some()
    }
}

/// Past the allowance, labels lose their styles, and then repeats of a link become text. Tells
/// whether it was passed.
pub fn limit(blocks: &mut [Block], mut allowance: Allowance) -> bool {
    let address_bytes = |span: &Span| {
        if let Role::Link(url) = &span.role {
            url.len()
        } else {
            0
        }
    };
    if blocks
        .iter()
        .flat_map(|block| &block.spans)
        .map(address_bytes)
        .sum::<usize>()
        <= allowance.0
    {
        return false;
    }
    for block in blocks.iter_mut() {
        for span in std::mem::take(&mut block.spans) {
            let style = if matches!(span.role, Role::Link(_)) {
                Style::NONE
            } else {
                span.style
            };
            append(&mut block.spans, Span { style, ..span });
        }
    }
    let mut seen = HashSet::new();
    for span in blocks.iter_mut().flat_map(|block| &mut block.spans) {
        let Role::Link(url) = &span.role else {
            continue;
        };
        // By identity, since hashing the address at each repeat is the very cost to avoid.
        let is_repeat = !seen.insert(url.as_ptr());
        if is_repeat && !allowance.spend(url.len()) {
            span.role = Role::Text;
        }
    }
    true
}
