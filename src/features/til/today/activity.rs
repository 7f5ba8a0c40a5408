//! The days on which someone finished a note, as a grid and a streak.

use std::collections::BTreeSet;

use chrono::{Datelike, Days, NaiveDate, Weekday};

use crate::{
    db::Conn,
    error::Result,
    features::til::store::{self, activity::FinishingTimes},
    workspace::Person,
};

const WEEKS_SHOWN: u64 = 5;

pub struct Activity<'a> {
    /// In the person's own zone.
    today: NaiveDate,
    written: BTreeSet<NaiveDate>,
    days_off: &'a BTreeSet<NaiveDate>,
}

/// The Monday on which the grid begins.
pub fn first_day_shown(today: NaiveDate) -> NaiveDate {
    today.week(Weekday::Mon).first_day() - Days::new(7 * (WEEKS_SHOWN - 1))
}

impl<'a> Activity<'a> {
    /// Starts from the `recent` times, which are those of the grid's days, and reads further back
    /// until both the grid and the streak are whole.
    pub async fn read(
        db: &Conn,
        person: &Person,
        today: NaiveDate,
        days_off: &'a BTreeSet<NaiveDate>,
        recent: &FinishingTimes,
    ) -> Result<Self> {
        let mut activity = Self {
            today,
            written: BTreeSet::new(),
            days_off,
        };
        let shown_from = first_day_shown(today);
        let mut known_from = activity.add(person, recent).unwrap_or(shown_from);
        while known_from > shown_from.min(activity.last_gap()) {
            let before = person.zone.start_of(known_from);
            let earlier = store::activity::read_before(db, &person.id, before).await?;
            match activity.add(person, &earlier) {
                Some(day) if day < known_from => known_from = day,
                _ => break,
            }
        }
        Ok(activity)
    }

    /// Marks the days of these times. If their reading was cut short, returns the earliest day.
    fn add(&mut self, person: &Person, finished: &FinishingTimes) -> Option<NaiveDate> {
        let days = finished.times.iter().map(|time| person.zone.date(*time));
        self.written.extend(days);
        let earliest = finished.times.iter().min()?;
        finished.is_cut_short.then(|| person.zone.date(*earliest))
    }

    /// The latest working day before today without a note. Today is not over, so it breaks nothing.
    fn last_gap(&self) -> NaiveDate {
        let is_gap = |day: &NaiveDate| !self.written.contains(day) && !self.is_rest(*day);
        std::iter::successors(self.today.pred_opt(), NaiveDate::pred_opt)
            .find(is_gap)
            .unwrap_or(NaiveDate::MIN)
    }

    /// The days with a note since the last gap. A weekend or a day off adds to it if it has a note,
    /// and never breaks it.
    pub fn streak(&self) -> usize {
        self.written.range(self.last_gap()..=self.today).count()
    }

    /// A line for each week, from Monday to Sunday.
    pub fn grid(&self) -> String {
        let mut grid = String::new();
        for day in first_day_shown(self.today)
            .iter_days()
            .take_while(|day| *day <= self.today)
        {
            if day.weekday() == Weekday::Mon && !grid.is_empty() {
                grid.push('\n');
            }
            grid.push_str(self.cell(day));
        }
        grid
    }

    fn cell(&self, day: NaiveDate) -> &'static str {
        if self.written.contains(&day) {
            "🟩"
        } else if self.is_rest(day) {
            "▫️"
        } else {
            "⬜"
        }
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
        Activity {
            today: day(&today),
            written: written.iter().map(day).collect(),
            days_off,
        }
        .streak()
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
