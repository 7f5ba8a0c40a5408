//! Which column holds the codes.

use std::collections::HashSet;

use super::{
    CodeListError,
    labels::{self, Label},
    look,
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

pub fn choose(
    table: &Table,
    header: Option<&Row>,
    rows: &[&Row],
    wanted: Option<&str>,
) -> Result<usize, CodeListError> {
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
    let heading = |column| header.map_or("", |header| header.cell(column));
    let cells = |column| {
        sample
            .iter()
            .map(|row| row.cell(column))
            .filter(|cell| !cell.is_empty())
            .collect::<Vec<_>>()
    };
    let width = sample
        .iter()
        .chain(&header)
        .map(|row| row.width())
        .max()
        .unwrap_or(0);
    let columns: Vec<_> = (0..width)
        .filter(|column| !(cells(*column).is_empty() && heading(*column).is_empty()))
        .collect();
    let names = |columns: &[usize]| {
        let name = |column: usize| {
            if heading(column).is_empty() {
                (column + 1).to_string()
            } else {
                excerpt(heading(column))
            }
        };
        columns.iter().copied().map(name).collect()
    };

    let candidates: Vec<_> = if let Some(wanted) = wanted {
        let is_wanted = |column: &usize| match wanted.parse::<usize>() {
            Ok(number) => number == column + 1,
            Err(_) => {
                !heading(*column).is_empty()
                    && labels::squeeze(heading(*column)) == labels::squeeze(wanted)
            }
        };
        if !columns.iter().any(is_wanted) {
            return Err(CodeListError::NoSuchColumn {
                column: excerpt(wanted),
                columns: names(&columns),
            });
        }
        columns.iter().copied().filter(is_wanted).collect()
    } else {
        let rate = |column: usize| match labels::label(heading(column)) {
            Some(Label::Code) => Likelihood::Named,
            Some(Label::Other) => Likelihood::No,
            _ if columns.len() == 1 => Likelihood::Likely,
            _ => by_content(&cells(column)),
        };
        let best = columns
            .iter()
            .map(|column| rate(*column))
            .max()
            .filter(|best| *best != Likelihood::No);
        columns
            .iter()
            .copied()
            .filter(|column| Some(rate(*column)) == best)
            .collect()
    };
    match candidates[..] {
        [column] => Ok(column),
        [] => Err(CodeListError::AmbiguousColumn {
            columns: names(&columns),
        }),
        _ => Err(CodeListError::AmbiguousColumn {
            columns: names(&candidates),
        }),
    }
}

fn by_content(cells: &[&str]) -> Likelihood {
    let most =
        |test: fn(&str) -> bool| cells.iter().filter(|cell| test(cell)).count() * 2 > cells.len();
    let is_short_number =
        |cell: &str| look::is_digits(cell) && cell.len() <= 6 && !cell.starts_with('0');
    let numbers: Vec<u16> = cells.iter().filter_map(|cell| cell.parse().ok()).collect();
    let counts_rows = numbers.len() * 2 > cells.len()
        && numbers
            .iter()
            .zip(numbers[0]..=u16::MAX)
            .all(|(a, b)| *a == b);
    let is_varied = cells.iter().collect::<HashSet<_>>().len() * 2 > cells.len();
    if most(|cell| look::is_ruined(cell) && !look::is_amount(cell)) {
        Likelihood::Likely
    } else if !is_varied
        || counts_rows && numbers[0] <= 1
        || most(look::is_date)
        || most(look::is_amount)
        || most(|cell| cell.contains('@'))
    {
        Likelihood::No
    } else if most(is_short_number)
        || most(|cell| look::is_wordy(cell) && !look::has_digit(cell) || look::is_sentence(cell))
    {
        Likelihood::Possible
    } else {
        Likelihood::Likely
    }
}
