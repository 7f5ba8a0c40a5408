//! Reads coupon codes from a list as a vendor sends it. Where the list leaves a doubt, the error
//! names it.

mod column;
mod labels;
mod shape;
mod table;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use self::{
    shape::UsualShape,
    table::{Row, Table},
};
use crate::{clock::spelling::excerpt, text_file::NotText};

pub const MAX_CODES: usize = 100_000;
pub const MAX_CODE_CHARS: usize = 256;
pub const MAX_BYTES: usize = 32 << 20;
pub const MAX_COLUMNS: usize = 256;
pub const MAX_CELLS: usize = 4_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    /// The line of the file, from 1.
    pub row: usize,
    pub code: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CodeListError {
    #[error("a code list is at most {limit} bytes long")]
    TooLarge { limit: usize },
    #[error("a code list holds at most {limit} codes")]
    TooManyCodes { limit: usize },
    #[error(
        "a code list has at most {columns} columns and {cells} cells; put each code on its own row"
    )]
    TooManyCells { columns: usize, cells: usize },
    #[error("this is a workbook or an archive; save the sheet as CSV UTF-8")]
    Workbook,
    #[error(transparent)]
    NotText(#[from] NotText),
    #[error("row {row} opens a quotation mark that is never closed")]
    UnclosedQuote { row: usize },
    #[error("the list holds no codes")]
    Empty,
    #[error("it is not clear which column holds the codes; choose one of: {}", columns.join(", "))]
    AmbiguousColumn { columns: Vec<String> },
    #[error("there is no column \"{column}\"; choose one of: {}", columns.join(", "))]
    NoSuchColumn {
        column: String,
        columns: Vec<String>,
    },
    #[error(
        "row {row}: \"{text}\" could be a heading or a code; start the codes with a row that says \"code\""
    )]
    HeadingOrCode { row: usize, text: String },
    #[error("row {row} has no code in the column of codes")]
    MissingCode { row: usize },
    #[error("row {row} seems to hold more than one code; put each on its own row")]
    SeveralCodes { row: usize },
    #[error("row {row}: \"{text}\" does not look like a code")]
    NotACode { row: usize, text: String },
    #[error("row {row}: a code is at most {limit} characters long")]
    CodeTooLong { row: usize, limit: usize },
    #[error(
        "row {row}: a spreadsheet turned the code into the number {text}; export it again with the column as text"
    )]
    Ruined { row: usize, text: String },
    #[error("row {row} repeats the code of row {first_row}")]
    Duplicate { row: usize, first_row: usize },
}

/// Reads the codes in order. `column`, a heading or a number from 1, is needed only if several
/// could hold them.
pub fn read(bytes: &[u8], column: Option<&str>) -> Result<Vec<Code>, CodeListError> {
    let table = Table::read(bytes)?;
    let column = column.map(str::trim).filter(|column| !column.is_empty());
    let header = labels::find_header(&table, column);
    let (above, rows) = table.rows.split_at(header.map_or(0, |index| index + 1));
    let header = above.last();
    let rows: Vec<_> = rows
        .iter()
        .filter(|row| header.is_none_or(|header| !header.repeats(row)))
        .collect();
    if rows.is_empty() {
        return Err(CodeListError::Empty);
    }
    let column = column::choose(&table, header, &rows, column)?;
    let reader = Reader {
        column,
        is_wide: table.is_wide,
        usual: UsualShape::of(rows.iter().map(|row| row.cell(column))),
    };

    // Something like a code above the header would be lost without a word.
    let stray = above
        .iter()
        .rev()
        .skip(1)
        .find(|row| reader.usual.is_lookalike(row.cell(column)));
    if let Some(row) = stray {
        return Err(reader.heading_or_code(row));
    }
    let end = rows
        .iter()
        .rposition(|row| !reader.is_footer(row))
        .map_or(0, |last| last + 1);
    let rows = if header.is_some() {
        &rows[..end]
    } else {
        reader.without_title(&rows[..end])?
    };
    let codes = rows
        .iter()
        .filter_map(|row| reader.code(row).transpose())
        .collect::<Result<Vec<_>, _>>()?;
    check_together(&codes)?;
    Ok(codes)
}

/// Tells the rows with codes from the titles, remarks and totals around them.
struct Reader {
    column: usize,
    is_wide: bool,
    usual: UsualShape,
}

impl Reader {
    fn heading_or_code(&self, row: &Row) -> CodeListError {
        CodeListError::HeadingOrCode {
            row: row.number,
            text: excerpt(row.cell(self.column)),
        }
    }

    /// Drops the titles, and a header in words that we do not know, from the top.
    fn without_title<'a>(&self, rows: &'a [&'a Row]) -> Result<&'a [&'a Row], CodeListError> {
        let is_title = |row: &Row| {
            let cell = row.cell(self.column);
            let is_other_width = self.is_wide != (row.filled().count() > 1);
            self.is_remark(row)
                || is_other_width && !shape::has_digit(cell) && !self.usual.is_lookalike(cell)
        };
        let rows = &rows[rows.iter().take_while(|row| is_title(row)).count()..];
        let [first, rest @ ..] = rows else {
            return Ok(rows);
        };
        // Among codes that read like words, only a header tells them from a title.
        if self.usual.is_sentence {
            return Err(self.heading_or_code(first));
        }
        if !shape::stands_out(
            first.cell(self.column),
            rest.iter().map(|row| row.cell(self.column)),
        ) {
            return Ok(rows);
        }
        // A word above a column of numbers or dates is a heading, and so is the rest of its row.
        let heads_figures = |column| {
            column != self.column
                && first.cell(column).contains(char::is_alphabetic)
                && !shape::has_digit(first.cell(column))
                && rest
                    .first()
                    .is_some_and(|row| row.cell(column).starts_with(char::is_numeric))
        };
        if (0..first.width()).any(heads_figures) {
            Ok(rest)
        } else {
            Err(self.heading_or_code(first))
        }
    }

    /// A row with words or nothing where the code would be, and no code elsewhere.
    fn is_remark(&self, row: &Row) -> bool {
        let cell = row.cell(self.column);
        let starts_with_code = cell
            .split_whitespace()
            .next()
            .is_some_and(|word| self.usual.is_lookalike(word));
        cell.is_empty() && !row.filled().any(|cell| self.usual.is_lookalike(cell))
            || self.usual.is_prose(cell) && shape::is_wordy(cell) && !starts_with_code
    }

    fn is_footer(&self, row: &Row) -> bool {
        self.is_remark(row) || self.is_total(row)
    }

    fn code(&self, source: &Row) -> Result<Option<Code>, CodeListError> {
        let row = source.number;
        let code = source.cell(self.column);
        if code.is_empty() {
            let is_gap = self.is_remark(source)
                && (!source.filled().any(shape::is_figure) || self.is_total(source));
            return if is_gap {
                Ok(None)
            } else {
                Err(CodeListError::MissingCode { row })
            };
        }
        if code.chars().count() > MAX_CODE_CHARS {
            return Err(CodeListError::CodeTooLong {
                row,
                limit: MAX_CODE_CHARS,
            });
        }
        if shape::is_ruined(code) {
            return Err(CodeListError::Ruined {
                row,
                text: excerpt(code),
            });
        }
        if self.has_several_codes(source) {
            return Err(CodeListError::SeveralCodes { row });
        }
        if shape::is_debris(code) || self.usual.is_prose(code) || self.is_total(source) {
            return Err(CodeListError::NotACode {
                row,
                text: excerpt(code),
            });
        }
        Ok(Some(Code {
            row,
            code: code.into(),
        }))
    }

    /// In the code's own cell, or beside it in a list that has one column.
    fn has_several_codes(&self, row: &Row) -> bool {
        let is_code = |text: &&str| self.usual.is_lookalike(text);
        let in_cell = row
            .cell(self.column)
            .split_whitespace()
            .filter(is_code)
            .count();
        in_cell > 1 || !self.is_wide && row.filled().filter(is_code).count() > 1
    }

    fn is_total(&self, row: &Row) -> bool {
        row.filled().next().is_some_and(labels::is_total)
            && !self.usual.is_lookalike(row.cell(self.column))
    }
}

/// The checks that need the whole list: its length, rounded numbers and duplicates.
pub(super) fn check_together(codes: &[Code]) -> Result<(), CodeListError> {
    let Some(first) = codes.first() else {
        return Err(CodeListError::Empty);
    };
    if codes.len() > MAX_CODES {
        return Err(CodeListError::TooManyCodes { limit: MAX_CODES });
    }
    // One code in ten ends in a zero by chance; five of five do so once in 100,000 lists.
    if codes.len() >= 5 && codes.iter().all(|code| shape::is_rounded(&code.code)) {
        return Err(CodeListError::Ruined {
            row: first.row,
            text: excerpt(&first.code),
        });
    }
    let mut seen = HashMap::with_capacity(codes.len());
    for Code { row, code } in codes {
        if let Some(first_row) = seen.insert(code, *row) {
            return Err(CodeListError::Duplicate {
                row: *row,
                first_row,
            });
        }
    }
    Ok(())
}
