//! Recognising an occurrence after a schedule's times, zone or days off have changed.
//!
//! An occurrence is known by its *origin*: the time that the expression gives it, whatever a day
//! off makes of it.

use std::iter::successors;

use chrono::{NaiveDate, NaiveTime};

use super::{Calendar, DaysOff, OnDaysOff, SECOND, Timing};
use crate::clock::Time;

/// This many times a day make a rhythm, such as every hour, in which no single occurrence is meant.
const RHYTHM: usize = 12;

/// A calendar together with the days off that apply to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Timetable<'a> {
    pub calendar: Calendar,
    pub days_off: &'a DaysOff,
}

impl Timetable<'_> {
    /// Every time later than `after` at which it fires.
    pub fn firings(&self, after: Time) -> impl Iterator<Item = Time> {
        successors(Some(after), |last| {
            self.calendar.next_after(*last, self.days_off)
        })
        .skip(1)
    }

    /// The first firing later than `after` that does not repeat the origin `served`, or an earlier
    /// one of that day.
    pub fn next_unserved(&self, after: Time, served: Option<Time>) -> Option<Time> {
        let Some(served) = served else {
            return self.firings(after).next();
        };
        let next = self.firings(after.max(served)).next()?;
        let origin = self.origin(next);
        if origin > served || self.date(origin) != self.date(served) {
            return Some(next);
        }
        // The day was declared off after it had run, so what has run is not moved.
        self.firings(next.max(self.on(self.date(next), served)))
            .next()
    }

    /// The origin of what fires at `time`; the latest, if several go as one.
    pub fn origin(&self, time: Time) -> Time {
        self.origins(time).next().unwrap_or(time)
    }

    /// When the occurrence fires, unless a day off skips it or merges it with another.
    pub fn firing_of(&self, origin: Time) -> Option<Time> {
        let day = self.date(origin);
        match self.calendar.on_days_off {
            _ if !self.days_off.contains(day) => Some(origin),
            OnDaysOff::Run => Some(origin),
            OnDaysOff::Skip => None,
            OnDaysOff::Move => {
                let working_day = day
                    .iter_days()
                    .find(|later| self.days_off.is_working_day(*later))?;
                Some(self.on(working_day, origin)).filter(|moved| self.origin(*moved) == origin)
            }
        }
    }

    /// The origin here that takes the place of `origin` in `old`: on the same date, and at the same
    /// place among that day's times. One-offs and rhythms have none once they are retimed.
    pub fn counterpart(&self, old: &Self, origin: Time) -> Option<Time> {
        let zone_matters = old.calendar.zone != self.calendar.zone
            && matches!(self.calendar.timing, Timing::Cron(_));
        if old.calendar.timing == self.calendar.timing && !zone_matters {
            return Some(origin);
        }
        let day = old.date(origin);
        let before = old.times_of(day)?;
        let after = self.times_of(day)?;
        let is_kept = |time: &Time| {
            after
                .iter()
                .copied()
                .find(|new| self.clock(*new) == old.clock(*time))
        };
        if before.len() != after.len() && before.iter().any(|time| is_kept(time).is_some()) {
            // Times were added or dropped, so match by the time of day rather than by position.
            return is_kept(&origin);
        }
        after
            .get(before.partition_point(|time| *time < origin))
            .or(after.last())
            .copied()
    }

    /// Whether the timing gives `time`, days off aside.
    pub fn is_origin(&self, time: Time) -> bool {
        self.origin_after(time - SECOND) == Some(time)
    }

    /// Latest first: the regular occurrence at `time`, then those that days off have moved there.
    fn origins(&self, time: Time) -> impl Iterator<Item = Time> {
        let day = self.date(time);
        let takes_moves =
            self.calendar.on_days_off == OnDaysOff::Move && self.days_off.is_working_day(day);
        let moved = successors(day.pred_opt(), NaiveDate::pred_opt)
            .take_while(move |earlier| takes_moves && !self.days_off.is_working_day(*earlier))
            .filter(|earlier| self.days_off.contains(*earlier))
            .map(move |earlier| self.on(earlier, time));
        std::iter::once(time)
            .chain(moved)
            .filter(|origin| self.is_origin(*origin))
    }

    /// A day's origins, unless it is a one-off or a rhythm.
    fn times_of(&self, day: NaiveDate) -> Option<Vec<Time>> {
        if matches!(self.calendar.timing, Timing::Once(_)) {
            return None;
        }
        let eve = self.calendar.zone.start_of(day) - SECOND;
        let origins = successors(Some(eve), |last| self.origin_after(*last)).skip(1);
        let times: Vec<Time> = origins
            .take(RHYTHM)
            .take_while(|time| self.date(*time) == day)
            .collect();
        (times.len() < RHYTHM).then_some(times)
    }

    fn origin_after(&self, after: Time) -> Option<Time> {
        self.calendar
            .first_of_each_day(after)
            .next()
            .map(|(time, _)| time)
    }

    fn date(&self, time: Time) -> NaiveDate {
        self.calendar.zone.date(time)
    }

    fn clock(&self, time: Time) -> NaiveTime {
        self.calendar.zone.local(time).time()
    }

    /// The same time of day on another date.
    fn on(&self, day: NaiveDate, time: Time) -> Time {
        self.calendar.zone.at(day.and_time(self.clock(time)))
    }
}
