//! A cell's shape: whether it is spelled like a code, a word, a date or an amount, alone and beside
//! the others in its column.

use std::collections::HashMap;

use crate::clock::{TimeError, spelling::leading_date};

pub fn has_digit(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit())
}

fn has_space(cell: &str) -> bool {
    cell.contains(char::is_whitespace)
}

/// Has small letters, or those of a script without capitals.
pub fn is_wordy(cell: &str) -> bool {
    cell.contains(|c: char| c.is_alphabetic() && !c.is_uppercase())
}

/// Several words, one of them spelled as people write: `Order 12`, unlike `Xd1Y ZZ3Z`.
pub fn is_sentence(cell: &str) -> bool {
    let is_word = |word: &str| {
        let word = word.trim_matches(|c: char| !c.is_alphanumeric());
        is_wordy(word) && !has_digit(word) && !word.chars().skip(1).any(char::is_uppercase)
    };
    has_space(cell) && cell.split_whitespace().any(is_word)
}

pub fn is_digits(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit())
}

/// A number, a date or a code, as no heading would be.
pub fn is_figure(cell: &str) -> bool {
    has_digit(cell) && (!is_wordy(cell) || cell.starts_with(char::is_numeric))
}

pub fn is_date(cell: &str) -> bool {
    match leading_date(cell) {
        Ok((_, rest)) => rest.is_empty() || rest.starts_with([' ', 'T', '~']),
        Err(error) => matches!(error, TimeError::Ambiguous { .. }),
    }
}

/// `4,500`, `4.50`, `$5`, `4500원` or `10%`.
pub fn is_amount(cell: &str) -> bool {
    let number = cell.trim_matches(|c| "$€£₩¥원% ".contains(c));
    !is_digits(cell) && number.split([',', '.']).all(is_digits)
}

/// A code that a spreadsheet saved as a number: `1.23E+12` or `123456.0`.
pub fn is_ruined(cell: &str) -> bool {
    let scientific = cell.split_once("E+").or_else(|| cell.split_once("e+"));
    scientific
        .is_some_and(|(digits, power)| digits.split(['.', ',']).all(is_digits) && is_digits(power))
        || cell.strip_suffix(".0").is_some_and(is_digits)
}

/// Excel keeps 15 digits of a number and writes zeros for the rest.
pub fn is_rounded(cell: &str) -> bool {
    is_digits(cell) && cell.len() > 15 && cell.trim_end_matches('0').len() <= 15
}

/// A spreadsheet's error, a placeholder, leftover HTML, or cells that ran together.
pub fn is_debris(cell: &str) -> bool {
    let placeholders = [
        "n/a", "#n/a", "null", "nan", "#ref!", "#value!", "#name?", "#num!", "#div/0!",
    ];
    cell.contains(|c: char| c.is_control() || ",;|\"<>".contains(c))
        || placeholders.contains(&cell.to_lowercase().as_str())
}

/// Whether `first` is a word unlike all the `others`, as a heading would be.
pub fn stands_out<'a>(
    first: &str,
    mut others: impl ExactSizeIterator<Item = &'a str> + Clone,
) -> bool {
    let differs_in_length = |other: &str| has_digit(other) && other.len() != first.len();
    let differs_in_case = |other: &str| is_wordy(first) && !is_wordy(other);
    !has_digit(first)
        && others.len() > 0
        && (others.clone().all(differs_in_length)
            || others.clone().all(differs_in_case)
            || others.all(is_digits))
}

/// A cell's length, and where its first space is.
type Outline = (usize, Option<usize>);

fn outline(cell: &str) -> Outline {
    (cell.len(), cell.find(' '))
}

/// What most cells of the code column are like.
pub struct UsualShape {
    outline: Outline,
    has_digit: bool,
    has_space: bool,
    is_wordy: bool,
    pub is_sentence: bool,
    is_ascii: bool,
}

impl UsualShape {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut cells: Vec<_> = cells.filter(|cell| !cell.is_empty()).collect();
        // In a short list, titles and remarks may outnumber the codes.
        if cells.len() < 10 && !cells.iter().all(|cell| is_sentence(cell)) {
            let kept: Vec<_> = cells
                .iter()
                .filter(|cell| !is_sentence(cell))
                .map(|cell| outline(cell))
                .collect();
            cells.retain(|cell| kept.contains(&outline(cell)));
        }
        let most = |test: fn(&str) -> bool| {
            cells.iter().filter(|cell| test(cell)).count() * 2 > cells.len()
        };
        let mut counts = HashMap::<Outline, usize>::new();
        for cell in &cells {
            *counts.entry(outline(cell)).or_default() += 1;
        }
        Self {
            outline: counts
                .into_iter()
                .max_by_key(|(outline, count)| (*count, *outline))
                .unwrap_or_default()
                .0,
            has_digit: most(has_digit),
            has_space: most(has_space),
            is_wordy: most(is_wordy),
            is_sentence: most(is_sentence),
            is_ascii: !most(|cell| !cell.is_ascii()),
        }
    }

    /// Whether a cell is so like the codes that passing over it could lose one.
    pub fn is_lookalike(&self, cell: &str) -> bool {
        !cell.is_empty()
            && outline(cell) == self.outline
            && (has_digit(cell) || !self.has_digit)
            && (self.is_wordy || !is_wordy(cell))
            && !is_date(cell)
    }

    /// Whether a cell is words, where the codes are not.
    pub fn is_prose(&self, cell: &str) -> bool {
        let is_phrase = match self.has_space {
            true => !self.is_sentence && is_sentence(cell) && outline(cell) != self.outline,
            false => has_space(cell) && cell.contains(char::is_alphabetic),
        };
        is_phrase || self.is_ascii && !cell.is_ascii() && !has_digit(cell)
    }
}
