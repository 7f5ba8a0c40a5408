//! Which column holds the codes.

use std::collections::HashSet;

use super::{
    CodeListError,
    labels::{self, Label},
    shape,
    table::{Row, SAMPLE_ROWS, Table},
};
use crate::clock::spelling::excerpt;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likelihood {
    /// Row numbers, dates, prices, addresses, or much the same in every row.
    No,
    /// Words or short numbers.
    Possible,
    Likely,
    /// Its heading says so.
    Named,
}

/// The index of the column that is `wanted`, or else of the one likeliest to hold the codes.
pub fn choose(
    table: &Table,
    header: Option<&Row>,
    rows: &[&Row],
    wanted: Option<&str>,
) -> Result<usize, CodeListError> {
    let columns = Column::all(header, &sample(table, rows));
    let candidates = match wanted {
        Some(wanted) => columns
            .iter()
            .filter(|column| column.is_called(wanted))
            .collect(),
        None => likeliest(&columns),
    };
    let all_names = || columns.iter().map(Column::name).collect();
    match (&candidates[..], wanted) {
        ([column], _) => Ok(column.index),
        ([], Some(wanted)) => Err(CodeListError::NoSuchColumn {
            column: excerpt(wanted),
            columns: all_names(),
        }),
        ([], None) => Err(CodeListError::AmbiguousColumn {
            columns: all_names(),
        }),
        _ => Err(CodeListError::AmbiguousColumn {
            columns: candidates.into_iter().map(Column::name).collect(),
        }),
    }
}

/// The first rows, without titles and totals if there are any others.
fn sample<'a>(table: &Table, rows: &[&'a Row]) -> Vec<&'a Row> {
    let is_data = |row: &&Row| {
        table.is_wide == (row.filled().count() > 1)
            && !row.filled().next().is_some_and(labels::is_total)
    };
    let mut sample: Vec<_> = rows
        .iter()
        .copied()
        .filter(is_data)
        .take(SAMPLE_ROWS)
        .collect();
    if sample.is_empty() {
        sample.extend(rows.iter().take(SAMPLE_ROWS));
    }
    sample
}

struct Column<'a> {
    index: usize,
    /// Empty if it has none.
    heading: &'a str,
    /// Those of the sample that are filled.
    cells: Vec<&'a str>,
}

impl<'a> Column<'a> {
    /// Those that are not blank.
    fn all(header: Option<&'a Row>, sample: &[&'a Row]) -> Vec<Self> {
        let width = sample.iter().chain(&header).map(|row| row.width()).max();
        let column = |index| Self {
            index,
            heading: header.map_or("", |header| header.cell(index)),
            cells: sample
                .iter()
                .map(|row| row.cell(index))
                .filter(|cell| !cell.is_empty())
                .collect(),
        };
        (0..width.unwrap_or(0))
            .map(column)
            .filter(|column| !column.cells.is_empty() || !column.heading.is_empty())
            .collect()
    }

    /// Its heading, or else its number from 1.
    fn name(&self) -> String {
        match self.heading {
            "" => (self.index + 1).to_string(),
            heading => excerpt(heading),
        }
    }

    fn is_called(&self, name: &str) -> bool {
        match name.parse::<usize>() {
            Ok(number) => number == self.index + 1,
            Err(_) => {
                !self.heading.is_empty() && labels::squeeze(self.heading) == labels::squeeze(name)
            }
        }
    }
}

/// All that share the best rating, unless none could hold the codes.
fn likeliest<'a, 'cell>(columns: &'a [Column<'cell>]) -> Vec<&'a Column<'cell>> {
    let rate = |column: &Column<'_>| match labels::label(column.heading) {
        Some(Label::Code) => Likelihood::Named,
        Some(Label::Other) => Likelihood::No,
        _ if columns.len() == 1 => Likelihood::Likely,
        _ => by_content(&column.cells),
    };
    match columns.iter().map(rate).max() {
        None | Some(Likelihood::No) => Vec::new(),
        Some(best) => columns
            .iter()
            .filter(|column| rate(column) == best)
            .collect(),
    }
}

fn by_content(cells: &[&str]) -> Likelihood {
    let most =
        |test: fn(&str) -> bool| cells.iter().filter(|cell| test(cell)).count() * 2 > cells.len();
    let is_short_number =
        |cell: &str| shape::is_digits(cell) && cell.len() <= 6 && !cell.starts_with('0');
    let numbers: Vec<u16> = cells.iter().filter_map(|cell| cell.parse().ok()).collect();
    let counts_rows = numbers.len() * 2 > cells.len()
        && numbers
            .iter()
            .zip(numbers[0]..=u16::MAX)
            .all(|(a, b)| *a == b);
    let is_varied = cells.iter().collect::<HashSet<_>>().len() * 2 > cells.len();
    if most(|cell| shape::is_ruined(cell) && !shape::is_amount(cell)) {
        Likelihood::Likely
    } else if !is_varied
        || counts_rows && numbers[0] <= 1
        || most(shape::is_date)
        || most(shape::is_amount)
        || most(|cell| cell.contains('@'))
    {
        Likelihood::No
    } else if most(is_short_number)
        || most(|cell| shape::is_wordy(cell) && !shape::has_digit(cell) || shape::is_sentence(cell))
    {
        Likelihood::Possible
    } else {
        Likelihood::Likely
    }
}
