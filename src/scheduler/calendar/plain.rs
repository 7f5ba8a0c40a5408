//! The schedules that can be chosen in a form and said in words.

use chrono::{NaiveTime, Timelike, Weekday, WeekdaySet};

use super::{Cron, CronError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plain {
    pub days: Days,
    /// Seconds are ignored.
    pub time: NaiveTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Days {
    Every,
    /// Monday to Friday.
    Weekdays,
    Chosen(WeekdaySet),
    /// A month without this day is passed over.
    OfMonth(u8),
    LastOfMonth,
    /// Such as the first Monday of the month.
    Nth(Week, Weekday),
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Week {
    First,
    Second,
    Third,
    Fourth,
    Last,
}

const WEEKDAYS: WeekdaySet = WeekdaySet::from_array([
    Weekday::Mon,
    Weekday::Tue,
    Weekday::Wed,
    Weekday::Thu,
    Weekday::Fri,
]);

impl Week {
    fn suffix(self) -> &'static str {
        match self {
            Self::First => "#1",
            Self::Second => "#2",
            Self::Third => "#3",
            Self::Fourth => "#4",
            Self::Last => "#L",
        }
    }
}

impl Plain {
    /// Fails if no weekday is chosen or the day of the month is not one.
    pub fn to_cron(self) -> Result<Cron, CronError> {
        let name = |weekday: Weekday| weekday.to_string().to_uppercase();
        let days = match self.days {
            Days::Every => "* * *".into(),
            Days::Weekdays => "* * MON-FRI".into(),
            Days::Chosen(set) if set.is_empty() => {
                return Err(CronError::Field {
                    field: super::CronField::DayOfWeek,
                    value: String::new(),
                });
            }
            Days::Chosen(set) => format!(
                "* * {}",
                set.iter(Weekday::Mon)
                    .map(name)
                    .collect::<Vec<_>>()
                    .join(",")
            ),
            Days::OfMonth(day) => format!("{day} * *"),
            Days::LastOfMonth => "L * *".into(),
            Days::Nth(week, weekday) => format!("* * {}{}", name(weekday), week.suffix()),
        };
        format!("{} {} {days}", self.time.minute(), self.time.hour()).parse()
    }

    /// The plain choice that fires exactly when `cron` does, if there is one.
    pub fn from_cron(cron: &Cron) -> Option<Self> {
        let pattern = &cron.rule.pattern;
        let (&[0], &[minute], &[hour]) = (
            &pattern.seconds.values()[..],
            &pattern.minutes.values()[..],
            &pattern.hours.values()[..],
        ) else {
            return None;
        };
        if pattern.months.values().len() != 12 || cron.is_interval {
            return None;
        }
        // In croner's own spelling, names have become numbers.
        let fields: Vec<_> = pattern.as_str().split_whitespace().collect();
        let days = match fields[..] {
            [.., "*" | "?", _, _] if !pattern.days_of_week.has_modifiers() => {
                match pattern
                    .days_of_week
                    .values()
                    .into_iter()
                    .map(weekday)
                    .collect()
                {
                    WeekdaySet::ALL => Days::Every,
                    WEEKDAYS => Days::Weekdays,
                    chosen => Days::Chosen(chosen),
                }
            }
            [.., "*" | "?", _, nth] => {
                let (day, suffix) = nth.split_at_checked(1)?;
                let mut weeks = <Week as strum::VariantArray>::VARIANTS.iter().copied();
                let week = weeks
                    .find(|week| week.suffix() == if suffix == "L" { "#L" } else { suffix })?;
                Days::Nth(week, weekday(day.parse().ok()?))
            }
            [.., "L", _, "*" | "?"] => Days::LastOfMonth,
            [.., day, _, "*" | "?"] => Days::OfMonth(day.parse().ok()?),
            _ => return None,
        };
        Some(Self {
            days,
            time: NaiveTime::from_hms_opt(hour.into(), minute.into(), 0)?,
        })
    }
}

/// Cron counts from Sunday, which is both 0 and 7.
fn weekday(number: u16) -> Weekday {
    (0..number).fold(Weekday::Sun, |day, _| day.succ())
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    fn at_nine_thirty(days: Days) -> Plain {
        Plain {
            days,
            time: NaiveTime::from_hms_opt(9, 30, 0).unwrap(),
        }
    }

    #[test]
    fn every_choice_comes_back_from_its_expression() {
        let week = || WeekdaySet::ALL.iter(Weekday::Mon);
        let sets = (1..127).map(|bits| {
            week()
                .filter(|day| bits >> day.num_days_from_monday() & 1 == 1)
                .collect()
        });
        let choices = [Days::Every, Days::Weekdays, Days::LastOfMonth]
            .into_iter()
            .chain(sets.filter(|set| *set != WEEKDAYS).map(Days::Chosen))
            .chain((1..=31).map(Days::OfMonth))
            .chain(
                Week::VARIANTS
                    .iter()
                    .flat_map(|nth| week().map(|day| Days::Nth(*nth, day))),
            );
        for plain in choices.map(at_nine_thirty) {
            assert_eq!(Plain::from_cron(&plain.to_cron().unwrap()), Some(plain));
        }
    }

    #[test]
    fn other_spellings_of_a_choice_are_recognised() {
        for (expression, days) in [
            ("0 30 09 ? * 1,2,3-5", Days::Weekdays),
            ("30 9 * * 0-6", Days::Every),
            ("30 9 * * 7", Days::Chosen(WeekdaySet::single(Weekday::Sun))),
            ("30 9 * * 5L", Days::Nth(Week::Last, Weekday::Fri)),
            ("30 9 * * 2#1", Days::Nth(Week::First, Weekday::Tue)),
            ("30 9 l * ?", Days::LastOfMonth),
        ] {
            assert_eq!(
                Plain::from_cron(&Cron::stored(expression).unwrap()),
                Some(at_nine_thirty(days)),
                "{expression}"
            );
        }
    }

    #[test]
    fn an_expression_that_says_more_is_not_plain() {
        for expression in [
            "*/5 9 * * *",
            "5 30 9 * * *",
            "30 9 1 * 1",
            "30 9 * 2 *",
            "30 9 1,15 * *",
            "30 9 15W * *",
            "30 9 * * 1#5",
        ] {
            assert_eq!(
                Plain::from_cron(&Cron::stored(expression).unwrap()),
                None,
                "{expression}"
            );
        }
    }

    #[test]
    fn a_choice_of_no_day_is_refused() {
        for days in [
            Days::Chosen(WeekdaySet::EMPTY),
            Days::OfMonth(0),
            Days::OfMonth(32),
        ] {
            assert!(
                matches!(at_nine_thirty(days).to_cron(), Err(CronError::Field { .. })),
                "{days:?}"
            );
        }
    }
}
