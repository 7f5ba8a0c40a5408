//! CSV for spreadsheets, which run some cells as formulas and turn others into numbers or dates.

use std::borrow::Cow;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cell<'a> {
    /// Stays text, whatever it looks like.
    Text(Cow<'a, str>),
    /// Can be added up.
    Number(i64),
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<i64> for Cell<'_> {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

/// A CSV file in the making.
pub struct Sheet(csv::Writer<Vec<u8>>);

const INFALLIBLE: &str = "rows of any length can be written to memory";

impl Sheet {
    pub fn new<'a>(header: impl IntoIterator<Item = impl Into<Cell<'a>>>) -> Self {
        // Without a byte-order mark, Excel reads the file in the system's legacy encoding.
        let writer = csv::WriterBuilder::new()
            .flexible(true)
            .terminator(csv::Terminator::CRLF)
            .quote_style(csv::QuoteStyle::Always)
            .from_writer("\u{feff}".into());
        let mut sheet = Self(writer);
        sheet.row(header);
        sheet
    }

    pub fn row<'a>(&mut self, cells: impl IntoIterator<Item = impl Into<Cell<'a>>>) {
        let fields = cells.into_iter().map(|cell| match cell.into() {
            Cell::Text(text) => guard(&text),
            Cell::Number(number) => number.to_string(),
        });
        self.0.write_record(fields).expect(INFALLIBLE);
    }

    pub fn finish(self) -> Vec<u8> {
        self.0.into_inner().expect(INFALLIBLE)
    }
}

/// Where a spreadsheet may start a cell despite the quotes, if its locale separates cells with
/// semicolons.
const CELL_BREAKS: [char; 3] = [';', '\n', '\r'];
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Puts an apostrophe before what could run, and a tab, which does not show, before what would be
/// converted.
fn guard(text: &str) -> String {
    let mut guarded = String::with_capacity(text.len() + 1);
    for part in text.split_inclusive(CELL_BREAKS) {
        if part.starts_with('\'')
            || part
                .trim_start()
                .trim_start_matches('"')
                .starts_with(FORMULA_STARTS)
        {
            guarded.push('\'');
        }
        guarded.push_str(part);
    }
    if !guarded.starts_with('\'') && would_be_converted(text) {
        guarded.insert(0, '\t');
    }
    guarded
}

/// The text that a cell stands for, without the guards that we or other programs put around it.
pub fn unguard(cell: &str) -> String {
    let cell = cell.trim();
    let cell = cell
        .strip_prefix("=\"")
        .and_then(|quoted| quoted.strip_suffix('"'))
        .unwrap_or(cell);
    cell.split_inclusive(CELL_BREAKS)
        .map(|part| part.strip_prefix('\'').unwrap_or(part))
        .collect()
}

/// Whether the text could pass for a number, a date, a time or a truth value: `007`, `1E5`, `SEP1`,
/// `3월 1일`.
fn would_be_converted(text: &str) -> bool {
    let text = text.trim().to_lowercase();
    let mut words = text
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty());
    let is_notation = |word: &str| {
        word.parse::<chrono::Month>().is_ok()
            || [
                "e", "t", "a", "p", "am", "pm", "sept", "년", "월", "일", "시", "분", "초", "오전",
                "오후",
            ]
            .contains(&word)
    };
    text == "true" || text == "false" || text.contains(char::is_numeric) && words.all(is_notation)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sheet_has_a_byte_order_mark_quoted_cells_and_plain_numbers() {
        let mut sheet = Sheet::new(["이름", "posts"]);
        sheet.row([Cell::from("say \"hi\", twice"), Cell::from(-3)]);
        let expected = "\u{feff}\"이름\",\"posts\"\r\n\"say \"\"hi\"\", twice\",\"-3\"\r\n";
        assert_eq!(String::from_utf8(sheet.finish()).unwrap(), expected);
    }

    #[test]
    fn formulas_are_disarmed_wherever_a_cell_could_start() {
        for formula in ["=1+1", "+82", "-1", "@SUM(A1)", " =1", "\t=1", "＝1"] {
            assert_eq!(guard(formula), format!("'{formula}"));
        }
        assert_eq!(guard("a;=1+1;b\n@c"), "a;'=1+1;b\n'@c");
    }

    #[test]
    fn only_text_that_would_be_converted_gets_a_tab() {
        for text in [
            "007",
            "1234567890123456789",
            "12E5",
            "SEP1",
            "1-2",
            "3월 1일",
            "TRUE",
        ] {
            assert_eq!(guard(text), format!("\t{text}"));
        }
        for text in ["AB12-CD34", "U012AB", "커피 1잔", "", "May"] {
            assert_eq!(guard(text), text);
        }
    }

    #[test]
    fn guards_come_off_again() {
        for text in ["007", "=1", "'a", "''a", "a;=1;'b", "=\"1\""] {
            assert_eq!(unguard(&guard(text)), text);
        }
    }
}
