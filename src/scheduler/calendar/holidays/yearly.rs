//! The recurrence rules that holidays use: a date, or a numbered weekday of a month, each year.

use chrono::{Datelike, NaiveDate, Weekday};

pub struct Yearly {
    start: NaiveDate,
    month: u32,
    day: Day,
    interval: usize,
    count: usize,
    until: NaiveDate,
}

enum Day {
    Fixed(u32),
    /// Counted from the end of the month if negative.
    Nth(i8, Weekday),
}

impl Yearly {
    /// `None` for a rule with any part that is not understood. `date` reads the rule's end.
    pub fn parse(
        rule: &str,
        start: NaiveDate,
        date: impl Fn(&str) -> Option<NaiveDate>,
    ) -> Option<Self> {
        let rule = rule.to_uppercase();
        let mut parts = std::collections::HashMap::new();
        for part in rule.split(';').filter(|part| !part.is_empty()) {
            let (key, value) = part.split_once('=')?;
            parts.insert(key, value);
        }
        parts.remove("WKST");
        let month = parts.remove("BYMONTH");
        // Without a month, the other parts range over the whole year.
        let day = match (
            month,
            parts.remove("BYMONTHDAY"),
            parts.remove("BYDAY"),
            parts.remove("BYSETPOS"),
        ) {
            (_, None, None, None) => Day::Fixed(start.day()),
            (Some(_), Some(day), None, None) => Day::Fixed(day.parse().ok()?),
            (Some(_), None, Some(weekday), Some(nth)) => Day::nth(nth, weekday)?,
            (Some(_), None, Some(both), None) => {
                let (nth, weekday) = both.split_at_checked(both.len().checked_sub(2)?)?;
                Day::nth(nth, weekday)?
            }
            _ => return None,
        };
        let mut number = |key, default| {
            parts
                .remove(key)
                .map_or(Some(default), |it| it.parse().ok().filter(|n| *n > 0))
        };
        let yearly = Self {
            start,
            month: month.map_or(Some(start.month()), |month| month.parse().ok())?,
            day,
            interval: number("INTERVAL", 1)?,
            count: number("COUNT", usize::MAX)?,
            until: parts.remove("UNTIL").map_or(Some(NaiveDate::MAX), date)?,
        };
        (parts.remove("FREQ") == Some("YEARLY") && parts.is_empty()).then_some(yearly)
    }

    /// Every date up to the end of `last_year`. The start is always the first, as RFC 5545 has it.
    pub fn dates(&self, last_year: i32) -> impl Iterator<Item = NaiveDate> {
        let years = (self.start.year()..=last_year).step_by(self.interval);
        let later = years
            .filter_map(|year| self.in_year(year))
            .filter(|date| self.start < *date && *date <= self.until);
        std::iter::once(self.start).chain(later).take(self.count)
    }

    fn in_year(&self, year: i32) -> Option<NaiveDate> {
        match self.day {
            Day::Fixed(day) => NaiveDate::from_ymd_opt(year, self.month, day),
            Day::Nth(nth, weekday) => {
                let mut all = (1..=5).filter_map(|n| {
                    NaiveDate::from_weekday_of_month_opt(year, self.month, weekday, n)
                });
                let index = usize::from(nth.unsigned_abs()) - 1;
                if nth > 0 {
                    all.nth(index)
                } else {
                    all.nth_back(index)
                }
            }
        }
    }
}

impl Day {
    fn nth(nth: &str, weekday: &str) -> Option<Self> {
        let index = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"]
            .iter()
            .position(|name| *name == weekday)?;
        Some(Self::Nth(
            nth.parse().ok().filter(|nth| *nth != 0)?,
            Weekday::try_from(index as u8).ok()?,
        ))
    }
}
