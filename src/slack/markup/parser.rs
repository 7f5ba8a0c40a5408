//! The Markdown parser, kept from the inputs on which it would spend far more than their size.
//!
//! pulldown-cmark fills short table rows with cells, and walks every open list and quote at each
//! line. One pass over the source gives an upper bound of both.

use pulldown_cmark::{Options, Parser};

/// A step takes nanoseconds and no memory.
const NESTING_STEPS_PER_BYTE: usize = 64;
/// A cell that is written out takes at least a byte, so only missing ones can pass this.
const CELLS_PER_BYTE: usize = 2;

/// `None` if the source nests too deeply to parse. Tables with too many missing cells stay text.
pub fn new(source: &str) -> Option<Parser<'_>> {
    let mut options = Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    options.set(Options::ENABLE_TABLES, !has_too_many_cells(source));
    (!nests_too_deeply(source)).then(|| Parser::new_ext(source, options))
}

/// Ask this before giving a text to pulldown-cmark, even with no extensions.
pub fn nests_too_deeply(source: &str) -> bool {
    let mut depth = 0;
    let mut steps = 0_usize;
    for line in source.split(['\n', '\r']) {
        depth = depth.max(most_containers(line));
        steps = steps.saturating_add(depth);
    }
    steps > NESTING_STEPS_PER_BYTE * source.len()
}

fn has_too_many_cells(source: &str) -> bool {
    let mut columns = 0;
    let mut cells = 0_usize;
    for line in source.split('\n') {
        columns = if line.trim_matches([' ', '\t']).is_empty() {
            0
        } else {
            columns.max(most_columns(line))
        };
        cells = cells.saturating_add(columns);
    }
    cells > CELLS_PER_BYTE * source.len()
}

/// Each quote that a line opens or continues needs a `>`, and each list item needs white space.
fn most_containers(line: &str) -> usize {
    let containers = |byte| match byte {
        b'>' | b' ' => Some(1),
        b'\t' => Some(4),
        b'-' | b'+' | b'*' | b'.' | b')' | b'0'..=b'9' => Some(0),
        _ => None,
    };
    line.bytes().map_while(containers).sum()
}

/// The columns of a table whose header this line might underline.
fn most_columns(line: &str) -> usize {
    let may_underline = line
        .chars()
        .all(|c| "|-:>".contains(c) || c.is_whitespace());
    if may_underline {
        line.split('|').filter(|cell| cell.contains('-')).count()
    } else {
        0
    }
}
