//! From a file to rows of clean cells.

use csv::StringRecord;

use super::{CodeListError, MAX_BYTES, MAX_CELLS, MAX_CODES, MAX_COLUMNS, shape};
use crate::{
    sheet::unguard,
    text_file::{decode, normalize},
};

/// How many rows are looked at to tell the layout.
pub const SAMPLE_ROWS: usize = 200;
/// Room for titles, repeated headers and totals beside the codes.
const MAX_ROWS: usize = MAX_CODES + MAX_CODES / 10;
/// A last row of our own, which an open quotation mark would swallow. Decoded text holds no NUL.
const END: &str = "\0";

pub struct Table {
    /// Without the blank ones.
    pub rows: Vec<Row>,
    /// Whether most rows, titles and remarks aside, have more than one cell.
    pub is_wide: bool,
}

pub struct Row {
    pub number: usize,
    cells: StringRecord,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    pub fn repeats(&self, other: &Row) -> bool {
        self.filled().eq(other.filled())
    }
}

impl Table {
    pub fn read(bytes: &[u8]) -> Result<Self, CodeListError> {
        if bytes.len() > MAX_BYTES {
            return Err(CodeListError::TooLarge { limit: MAX_BYTES });
        }
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(CodeListError::Workbook);
        }
        let text = normalize(&decode(bytes)?) + "\n" + END;
        let too_many_cells = CodeListError::TooManyCells {
            columns: MAX_COLUMNS,
            cells: MAX_CELLS,
        };
        let declared = declared_separator(&text);
        if text
            .bytes()
            .filter(|byte| b",;\t|\n".contains(byte) || Some(*byte) == declared)
            .count()
            > MAX_CELLS
        {
            return Err(too_many_cells);
        }
        let separator = declared.unwrap_or_else(|| likeliest_separator(&text));
        let mut rows = Vec::new();
        for (number, record) in records(&text, separator).skip(declared.map_or(0, |_| 1)) {
            if record.as_slice().ends_with(END) {
                if record.as_slice() == END {
                    break;
                }
                return Err(CodeListError::UnclosedQuote { row: number });
            }
            if record.len() > MAX_COLUMNS {
                return Err(too_many_cells);
            }
            if record.as_slice().contains(char::is_alphanumeric) {
                rows.push(Row {
                    number,
                    cells: record.iter().map(clean).collect(),
                });
            }
            if rows.len() > MAX_ROWS {
                return Err(CodeListError::TooManyCodes { limit: MAX_CODES });
            }
        }
        let wide_rows = rows.iter().filter(|row| row.filled().count() > 1).count();
        let is_narrow =
            |row: &&Row| row.filled().count() == 1 && !row.filled().all(shape::is_sentence);
        Ok(Self {
            is_wide: wide_rows >= rows.iter().filter(is_narrow).count().max(1),
            rows,
        })
    }
}

/// Each record with the line that it starts on.
fn records(text: &str, separator: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    // Valid text in memory, split at an ASCII byte into rows of any length, gives the reader
    // nothing to fail on.
    reader.into_records().flatten().filter_map(|record| {
        // The reader's position lies before the empty lines that it skipped.
        let start = record.position()?;
        let skipped = text.as_bytes()[start.byte() as usize..]
            .iter()
            .take_while(|byte| **byte == b'\n')
            .count();
        Some((start.line() as usize + skipped, record))
    })
}

/// Excel's `sep=;` on the first line.
fn declared_separator(text: &str) -> Option<u8> {
    match text.lines().next()?.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] if separator.is_ascii() => {
            Some(*separator)
        }
        _ => None,
    }
}

/// The one that splits the most rows. In a tie the comma loses, since it also stands inside prices.
fn likeliest_separator(text: &str) -> u8 {
    let splits =
        |record: &StringRecord| record.iter().filter(|cell| !cell.trim().is_empty()).count() > 1;
    let score = |separator: &u8| {
        let sample: Vec<_> = records(text, *separator)
            .take(SAMPLE_ROWS)
            .map(|(_, record)| record)
            .collect();
        let padded = sample.iter().filter(|record| record.len() > 1).count();
        (
            sample.iter().filter(|record| splits(record)).count(),
            padded,
            padded == 0 && *separator == b',',
        )
    };
    [b',', b'|', b';', b'\t']
        .into_iter()
        .max_by_key(score)
        .unwrap_or(b',')
}

/// Zero-width characters, marks of writing direction, and the byte-order mark.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}')
}

fn clean(cell: &str) -> String {
    let cell = cell.replace(is_invisible, "").replace('\u{a0}', " ");
    let cell = cell.trim();
    // The CSV reader leaves on the quotes that follow a space, and any that are not double.
    let mut pairs = [('"', '"'), ('\'', '\''), ('“', '”')].into_iter();
    let unquoted = pairs.find_map(|(open, close)| {
        cell.strip_prefix(open)?
            .strip_suffix(close)
            .filter(|inner| !inner.starts_with(open))
    });
    let cell = unguard(unquoted.unwrap_or(cell));
    if cell.contains(char::is_alphanumeric) {
        cell
    } else {
        String::new()
    }
}
