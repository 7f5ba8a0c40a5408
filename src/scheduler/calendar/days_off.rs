//! The days on which a company does not work.

use std::collections::BTreeSet;

use chrono::{Datelike, NaiveDate, Weekday};

/// What a schedule does when it falls on a listed day off. Weekends are the expression's business.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    serde::Serialize,
    serde::Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::Display,
    sea_orm::DeriveValueType,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[sea_orm(value_type = "String")]
pub enum OnDaysOff {
    Run,
    Skip,
    /// To the same wall-clock time on the next working day.
    Move,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DaysOff(BTreeSet<NaiveDate>);

impl DaysOff {
    pub fn contains(&self, date: NaiveDate) -> bool {
        self.0.contains(&date)
    }

    /// Neither a weekend nor listed.
    pub fn is_working_day(&self, date: NaiveDate) -> bool {
        !matches!(date.weekday(), Weekday::Sat | Weekday::Sun) && !self.contains(date)
    }

    /// Each listed day whose next working day is `today` or later, with that working day, in order.
    pub(super) fn moves_from(
        &self,
        today: NaiveDate,
    ) -> impl Iterator<Item = (NaiveDate, NaiveDate)> {
        let earlier_days = std::iter::successors(today.pred_opt(), NaiveDate::pred_opt);
        let first = earlier_days
            .take_while(|day| !self.is_working_day(*day))
            .last()
            .unwrap_or(today);
        self.0.range(first..).scan(NaiveDate::MIN, |target, &day| {
            if *target < day {
                *target = day.iter_days().find(|later| self.is_working_day(*later))?;
            }
            Some((day, *target))
        })
    }
}

impl FromIterator<NaiveDate> for DaysOff {
    fn from_iter<I: IntoIterator<Item = NaiveDate>>(dates: I) -> Self {
        Self(dates.into_iter().collect())
    }
}
