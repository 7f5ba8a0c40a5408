//! The days on which someone finished a note, as a grid and a streak.

use std::collections::BTreeSet;

use chrono::{Datelike, Days, NaiveDate, Weekday};

use crate::{
    cells,
    clock::Time,
    db::Sql,
    error::Result,
    sql,
    workspace::{Ctx, Person},
};

const WEEKS_SHOWN: u64 = 5;
/// How many notes are read at first. A literal keeps PostgreSQL from planning each time.
const FIRST_READ: (usize, &str) = (200, "200");
/// How many earlier days are then looked at. Each further reading is four times as long.
const DAYS_READ_NEXT: usize = 100;

pub struct Activity<'a> {
    /// In the person's own zone.
    today: NaiveDate,
    written: BTreeSet<NaiveDate>,
    days_off: &'a BTreeSet<NaiveDate>,
}

/// The Monday on which the grid begins.
fn first_day_shown(today: NaiveDate) -> NaiveDate {
    today.week(Weekday::Mon).first_day() - Days::new(7 * (WEEKS_SHOWN - 1))
}

/// Selects when the person finished their newest notes, with spaces between, for [`Activity::read`]. It is mostly all
/// that the grid and the streak need.
pub fn recent_times(person: &Person, today: NaiveDate) -> Sql {
    sql!(
        "SELECT coalesce(string_agg(CAST(finished_at AS TEXT), ' '), '') FROM (
             SELECT finished_at FROM notes WHERE author = $1 AND state = 'done' AND finished_at >= $2
             ORDER BY finished_at DESC LIMIT $3
         ) AS newest",
        person.id,
        person.zone.start_of(first_day_shown(today)),
        sql!(FIRST_READ.1)
    )
}

/// Selects those of `days` that have a note, at a cost that does not depend on how many notes they have.
fn written_among(person: &Person, days: &[NaiveDate]) -> Sql {
    let bounds = |day: &NaiveDate| cells![day, person.zone.start_of(*day), person.zone.start_of(*day + Days::new(1))];
    sql!(
        "SELECT column1 FROM $2 AS days WHERE (SELECT finished_at FROM notes
             WHERE author = $1 AND state = 'done' AND finished_at >= column2 ORDER BY finished_at LIMIT 1) < column3",
        person.id,
        Sql::table(days.iter().map(bounds))
    )
}

impl<'a> Activity<'a> {
    /// Reads on from `recent` until both the grid and the streak are whole.
    pub async fn read(
        ctx: &Ctx,
        person: &Person,
        today: NaiveDate,
        days_off: &'a BTreeSet<NaiveDate>,
        recent: &str,
    ) -> Result<Self> {
        let times = recent.split(' ').filter_map(|millis| Time::from_timestamp_millis(millis.parse().ok()?));
        let days: Vec<NaiveDate> = times.map(|time| person.zone.date(time)).collect();
        let (shown_from, mut span) = (first_day_shown(today), DAYS_READ_NEXT);
        let mut known_from = days.iter().min().copied().filter(|_| days.len() == FIRST_READ.0).unwrap_or(shown_from);
        let mut activity = Self { today, written: days.into_iter().collect(), days_off };
        while known_from > shown_from.min(activity.last_gap()) {
            known_from = known_from - Days::new(span as u64);
            let earlier: Vec<NaiveDate> = known_from.iter_days().take(span).collect();
            activity.written.extend(ctx.db.values::<NaiveDate>(written_among(person, &earlier)).await?);
            span *= 4;
        }
        Ok(activity)
    }

    /// The latest working day before today without a note. Today is not over, so it breaks nothing.
    fn last_gap(&self) -> NaiveDate {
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
