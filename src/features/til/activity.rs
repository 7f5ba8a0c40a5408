//! The days on which someone finished a note, as a grid and a streak.

use std::collections::BTreeSet;

use chrono::{Datelike, Days, NaiveDate, TimeDelta, Weekday};

use crate::{
    clock::Time,
    db::Sql,
    error::Result,
    sql,
    workspace::{Ctx, Person},
};

const WEEKS_SHOWN: u64 = 5;
/// How many notes are read at first. A literal keeps PostgreSQL from planning each time.
const FIRST_READ: (usize, &str) = (200, "200");
/// A further reading takes about a step for each day with notes, and stops at a pause, which mostly
/// ends the streak.
const MOST_STEPS: i64 = 400;
const PAUSE: TimeDelta = TimeDelta::days(5);
/// Shorter than any day, so the first and the last note within it tell every day that its notes
/// fall on.
const STEP: TimeDelta = TimeDelta::hours(22);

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

/// Selects when the person finished their newest notes, with spaces between, for
/// [`Activity::read`]. It is mostly all that the grid and the streak need.
pub fn recent_times(person: &Person, today: NaiveDate) -> Sql {
    sql!(
        "SELECT coalesce(string_agg(CAST(finished_at AS TEXT), ' '), '') FROM (
             SELECT finished_at $1 AND finished_at >= $2 ORDER BY finished_at DESC LIMIT $3
         ) AS newest",
        finished_notes(person),
        person.zone.start_of(first_day_shown(today)),
        sql!(FIRST_READ.1)
    )
}

/// The same before a time, but only the first and last note of each step, however many lie between.
/// The epoch stands for the end of the notes.
fn earlier_times(person: &Person, before: Time) -> Sql {
    let last_before = |time: Sql| {
        sql!(
            "(SELECT finished_at $1 AND finished_at < $2 ORDER BY finished_at DESC LIMIT 1)",
            finished_notes(person),
            time
        )
    };
    sql!(
        "WITH RECURSIVE steps (number, latest, previous) AS (
             SELECT 1, $1, CAST(NULL AS BIGINT) UNION ALL SELECT number + 1, $2, latest FROM steps
             WHERE number < $3 AND coalesce(previous, latest) - latest < $6)
         SELECT string_agg(coalesce(latest || ' ' || (
             SELECT finished_at $4 AND finished_at >= latest - $5 ORDER BY finished_at LIMIT 1), '0'), ' ') FROM steps",
        last_before(sql!("$1", before)),
        last_before(sql!("latest - $1", STEP)),
        MOST_STEPS,
        finished_notes(person),
        STEP,
        PAUSE
    )
}

fn finished_notes(person: &Person) -> Sql {
    sql!("FROM notes WHERE author = $1 AND state = 'done'", person.id)
}

fn days_of(person: &Person, times: &str) -> Vec<NaiveDate> {
    let times = times
        .split(' ')
        .filter_map(|millis| Time::from_timestamp_millis(millis.parse().ok()?));
    times.map(|time| person.zone.date(time)).collect()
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
        let (recent, shown_from) = (days_of(person, recent), first_day_shown(today));
        let cut_short_at = recent
            .iter()
            .min()
            .copied()
            .filter(|_| recent.len() == FIRST_READ.0);
        let mut known_from = cut_short_at.unwrap_or(shown_from);
        let mut activity = Self {
            today,
            written: recent.into_iter().collect(),
            days_off,
        };
        while known_from > shown_from.min(activity.last_gap()) {
            let earlier: String = ctx
                .db
                .value(earlier_times(person, person.zone.start_of(known_from)))
                .await?;
            let days = days_of(person, &earlier);
            known_from = days
                .iter()
                .min()
                .copied()
                .filter(|day| *day < known_from)
                .unwrap_or(NaiveDate::MIN);
            activity.written.extend(days);
        }
        Ok(activity)
    }

    /// The latest working day before today without a note. Today is not over, so it breaks nothing.
    fn last_gap(&self) -> NaiveDate {
        let is_gap = |day: &NaiveDate| !self.written.contains(day) && !self.is_rest(*day);
        std::iter::successors(self.today.pred_opt(), NaiveDate::pred_opt)
            .find(is_gap)
            .unwrap_or(NaiveDate::MIN)
    }

    /// A note on a day of rest counts, and the lack of one does not.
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
