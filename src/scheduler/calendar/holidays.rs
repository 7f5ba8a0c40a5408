//! Reads days off, typed or from a calendar file.

mod ics;
mod lines;
#[cfg(test)]
mod tests;
mod yearly;

use std::collections::BTreeMap;

use chrono::NaiveDate;

pub use self::{
    ics::{Imported, LeftOut, Reason, YEARS_AHEAD, from_ics},
    lines::from_lines,
};
use crate::{clock::TimeError, text_file::NotText};

pub const MAX_BYTES: usize = 4 << 20;
/// The most days in one list.
pub const MAX_DAYS: usize = 10_000;
/// The most days in one range or event.
pub const MAX_RANGE_DAYS: i64 = 366;
/// A longer name is cut.
pub const MAX_NAME_CHARS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Holiday {
    pub date: NaiveDate,
    /// May be empty.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum HolidayError {
    #[error("a list of days off is at most {limit} bytes long")]
    TooLarge { limit: usize },
    #[error("a list holds at most {limit} days off")]
    TooManyDays { limit: usize },
    #[error("line {line}: {reason}")]
    Date { line: usize, reason: TimeError },
    #[error(
        "line {line}: put each date on its own line, or write a range like 2027-09-14 ~ 2027-09-16"
    )]
    SeveralDates { line: usize },
    #[error("{first} to {last} is not a range of 1 to {limit} days")]
    Range {
        first: NaiveDate,
        last: NaiveDate,
        limit: i64,
    },
    #[error(transparent)]
    NotText(#[from] NotText),
    #[error("this is not a whole .ics file, from BEGIN:VCALENDAR to END:VCALENDAR")]
    NotACalendar,
    #[error("the {property} of the event \"{name}\" is missing or cannot be read")]
    Event {
        name: String,
        property: &'static str,
    },
}

/// Days in order, each once.
#[derive(Default)]
struct List {
    names: BTreeMap<NaiveDate, Vec<String>>,
    added: usize,
}

impl List {
    fn add(&mut self, first: NaiveDate, last: NaiveDate, name: &str) -> Result<(), HolidayError> {
        if !(0..MAX_RANGE_DAYS).contains(&(last - first).num_days()) {
            return Err(HolidayError::Range {
                first,
                last,
                limit: MAX_RANGE_DAYS,
            });
        }
        let name = tidy(name);
        for date in first.iter_days().take_while(|date| *date <= last) {
            self.added += 1;
            let names = self.names.entry(date).or_default();
            if !name.is_empty() && !names.contains(&name) {
                names.push(name.clone());
            }
        }
        if self.added > MAX_DAYS {
            Err(HolidayError::TooManyDays { limit: MAX_DAYS })
        } else {
            Ok(())
        }
    }

    fn finish(self) -> Vec<Holiday> {
        self.names
            .into_iter()
            .map(|(date, names)| Holiday {
                date,
                name: tidy(&names.join(", ")),
            })
            .collect()
    }
}

fn tidy(name: &str) -> String {
    name.split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .chars()
        .take(MAX_NAME_CHARS)
        .collect()
}

fn check_size(bytes: &[u8]) -> Result<(), HolidayError> {
    if bytes.len() > MAX_BYTES {
        Err(HolidayError::TooLarge { limit: MAX_BYTES })
    } else {
        Ok(())
    }
}
