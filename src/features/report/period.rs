//! Spans of calendar days.

use chrono::{Datelike, Days, Months, NaiveDate};
use serde::Serialize;

use crate::{error::Result, refusal};

const MAX_MONTHS: u32 = 60;
const MONTHS_BY_DEFAULT: u32 = 3;
const YEARS: std::ops::Range<i32> = 1970..9000;

/// Both days are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Period {
    pub from: NaiveDate,
    pub to: NaiveDate,
}

impl Period {
    /// Without `to` it ends with this month, and without `from` it starts two months before its
    /// last.
    pub fn new(from: Option<NaiveDate>, to: Option<NaiveDate>, today: NaiveDate) -> Result<Self> {
        if let Some(day) = from
            .into_iter()
            .chain(to)
            .find(|day| !YEARS.contains(&day.year()))
        {
            return Err(refusal!("report-bad-year", day = day.to_string()));
        }
        let to = to.unwrap_or_else(|| last_of_month(today));
        let period = Self {
            from: from.unwrap_or_else(|| first_of_month(to) - Months::new(MONTHS_BY_DEFAULT - 1)),
            to,
        };
        if period.from > to {
            return Err(refusal!(
                "report-backwards",
                from = period.from.to_string(),
                to = to.to_string()
            ));
        }
        if period.month_count() > MAX_MONTHS {
            return Err(refusal!("report-too-long", months = MAX_MONTHS));
        }
        Ok(period)
    }

    /// `count` whole months, ending with the month of `day`.
    pub(super) fn months_up_to(day: NaiveDate, count: u32) -> Self {
        Self {
            from: first_of_month(day) - Months::new(count - 1),
            to: last_of_month(day),
        }
    }

    /// The period just before this one. It has as many months if this one is whole months, and
    /// otherwise as many days.
    pub(super) fn before(self) -> Self {
        let eve = self.from - Days::new(1);
        if self == Self::months_up_to(self.to, self.month_count()) {
            return Self::months_up_to(eve, self.month_count());
        }
        Self {
            from: eve - (self.to - self.from),
            to: eve,
        }
    }

    /// Its part of each month, in order.
    pub(super) fn by_month(self) -> impl Iterator<Item = Self> {
        (0..self.month_count()).map(move |index| {
            let first = first_of_month(self.from) + Months::new(index);
            Self {
                from: first.max(self.from),
                to: last_of_month(first).min(self.to),
            }
        })
    }

    fn month_count(self) -> u32 {
        let number = |day: NaiveDate| day.year().unsigned_abs() * 12 + day.month0();
        number(self.to) - number(self.from) + 1
    }
}

fn first_of_month(day: NaiveDate) -> NaiveDate {
    day - Days::new(day.day0().into())
}

fn last_of_month(day: NaiveDate) -> NaiveDate {
    first_of_month(day) + Months::new(1) - Days::new(1)
}
