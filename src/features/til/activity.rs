//! The days on which someone finished a note, as a grid and a streak.

use std::collections::BTreeSet;

use chrono::{Datelike, Days, NaiveDate, Weekday};

pub const WEEKS_SHOWN: u64 = 5;

pub struct Activity<'a> {
    /// In the person's own zone.
    pub today: NaiveDate,
    pub written: BTreeSet<NaiveDate>,
    pub days_off: &'a BTreeSet<NaiveDate>,
}

/// The Monday on which the grid begins.
pub fn first_day_shown(today: NaiveDate) -> NaiveDate {
    today.week(Weekday::Mon).first_day() - Days::new(7 * (WEEKS_SHOWN - 1))
}

impl Activity<'_> {
    /// The latest working day before today without a note. Today is not over, so it breaks nothing.
    pub fn last_gap(&self) -> NaiveDate {
        let is_gap = |day: &NaiveDate| !self.written.contains(day) && !self.is_rest(*day);
        std::iter::successors(self.today.pred_opt(), NaiveDate::pred_opt).find(is_gap).unwrap_or(NaiveDate::MIN)
    }

    /// A note on a day of rest counts, and the lack of one does not.
    pub fn streak(&self) -> usize {
        self.written.range(self.last_gap()..=self.today).count()
    }

    /// A line for each week, from Monday to Sunday.
    pub fn grid(&self) -> String {
        let mut grid = String::new();
        for day in first_day_shown(self.today).iter_days().take_while(|day| *day <= self.today) {
            if day.weekday() == Weekday::Mon && !grid.is_empty() {
                grid.push('\n');
            }
            grid.push_str(match () {
                () if self.written.contains(&day) => "🟩",
                () if self.is_rest(day) => "▫️",
                () => "⬜",
            });
        }
        grid
    }

    fn is_rest(&self, day: NaiveDate) -> bool {
        matches!(day.weekday(), Weekday::Sat | Weekday::Sun) || self.days_off.contains(&day)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Days of January 2027, in which the 4th and 11th are Mondays.
    fn streak(today: u32, written: &[u32], days_off: &[u32]) -> usize {
        let day = |day: &u32| NaiveDate::from_ymd_opt(2027, 1, *day).unwrap();
        let days_off = &days_off.iter().map(day).collect();
        Activity { today: day(&today), written: written.iter().map(day).collect(), days_off }.streak()
    }

    #[test]
    fn weekends_days_off_and_an_unfinished_today_do_not_break_a_streak() {
        assert_eq!(streak(13, &[7, 8, 12], &[11]), 3);
        assert_eq!(streak(13, &[7, 8, 9, 12, 13], &[11]), 5);
    }

    #[test]
    fn a_working_day_without_a_note_does() {
        assert_eq!(streak(13, &[7, 8, 12], &[]), 1);
        assert_eq!(streak(14, &[7, 8, 11, 12], &[]), 0);
    }
}
