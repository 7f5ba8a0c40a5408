//! Days off as people type them.

use chrono::{NaiveDate, Weekday};

use super::{Holiday, HolidayError, List, check_size, tidy};
use crate::{
    clock::{TimeError, spelling::leading_date},
    text_file::normalize,
};

/// Reads a date or a range from each line, then its name: `2027-09-14 ~ 2027-09-16 Chuseok`.
/// Blank lines and those that start with `#` are passed over.
pub fn from_lines(text: &str) -> Result<Vec<Holiday>, HolidayError> {
    check_size(text.as_bytes())?;
    let mut list = List::default();
    for (text, line) in normalize(text).lines().zip(1..) {
        let text =
            text.trim_start_matches(|c: char| c.is_whitespace() || "\u{feff}-*•".contains(c));
        if text.is_empty() || text.starts_with('#') {
            continue;
        }
        let (first, last, rest) =
            range(text).map_err(|reason| HolidayError::Date { line, reason })?;
        let name =
            tidy(rest.trim_start_matches(|c: char| c.is_whitespace() || ",;:|-–—".contains(c)));
        if holds_a_date(&name) {
            return Err(HolidayError::SeveralDates { line });
        }
        list.add(first, last, &name)?;
    }
    Ok(list.finish())
}

/// A whole date, or a shortened one as in `2027-09-14, 15, 16`.
fn holds_a_date(name: &str) -> bool {
    let first_word = name.split([' ', ',']).next().unwrap_or_default();
    first_word.starts_with(char::is_numeric)
        && first_word
            .chars()
            .all(|c| c.is_numeric() || "-/.월일".contains(c))
        || name
            .match_indices(char::is_numeric)
            .any(|(start, _)| leading_date(&name[start..]).is_ok())
}

fn range(text: &str) -> Result<(NaiveDate, NaiveDate, &str), TimeError> {
    let (first, rest) = date(text)?;
    let marks = [
        "~", "～", "〜", "..", ".", "-", "–", "—", "/", "to ", "through ", "until ", "부터",
    ];
    let Some((mark, end)) = marks
        .iter()
        .find_map(|mark| Some((*mark, rest.strip_prefix(mark)?.trim_start())))
    else {
        return Ok((first, first, rest));
    };
    match date(end) {
        Ok((last, rest)) => Ok((first, last, rest.strip_prefix("까지").unwrap_or(rest))),
        // A dash also stands before a name. A number after it may be a shortened end, which must
        // not pass for one.
        Err(_) if ".-–—".contains(mark) && !end.starts_with(char::is_numeric) => {
            Ok((first, first, end))
        }
        Err(error) => Err(error),
    }
}

/// A date and what follows it, less a weekday in brackets.
fn date(text: &str) -> Result<(NaiveDate, &str), TimeError> {
    let (date, rest) = leading_date(text)?;
    let is_weekday = |word: &str| {
        word.parse::<Weekday>().is_ok() || "월화수목금토일".contains(word.trim_end_matches("요일"))
    };
    let bracketed = rest
        .trim_start()
        .strip_prefix('(')
        .and_then(|rest| rest.split_once(')'));
    Ok((
        date,
        bracketed
            .filter(|(word, _)| is_weekday(word))
            .map_or(rest, |(_, rest)| rest)
            .trim_start(),
    ))
}
