//! When a schedule is due. Every answer follows from the arguments alone, so all pods give the same
//! one.

mod cron;
mod days_off;
mod doubt;
pub mod holidays;
pub mod plain;
#[cfg(test)]
mod tests;
mod timetable;

use chrono::{NaiveDate, NaiveDateTime, TimeDelta};

pub use self::{
    cron::{Cron, CronError, CronField, MAX_CRON_BYTES},
    days_off::{DaysOff, OnDaysOff},
    doubt::Doubt,
    timetable::Timetable,
};
use crate::clock::{Time, Zone};

const SECOND: TimeDelta = TimeDelta::seconds(1);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Timing {
    Cron(Cron),
    Once(Time),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Calendar {
    pub timing: Timing,
    pub zone: Zone,
    pub on_days_off: OnDaysOff,
}

/// One line of a preview.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    /// When it fires, or would have if it were not skipped.
    pub at: Time,
    pub fate: Fate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Runs,
    Skipped,
    /// `from` is the earliest of the occurrences that land on this instant.
    Moved {
        from: Time,
    },
}

impl Calendar {
    /// The first time later than `after` at which the schedule fires.
    pub fn next_after(&self, after: Time, days_off: &DaysOff) -> Option<Time> {
        self.next_firing(after, days_off).map(|firing| firing.at)
    }

    /// The next `count` firings in order. Among them stand up to `count` skipped occurrences, one
    /// for each day off.
    pub fn preview(&self, after: Time, count: usize, days_off: &DaysOff) -> Vec<Occurrence> {
        let firings = std::iter::successors(self.next_firing(after, days_off), |it| {
            self.next_firing(it.at, days_off)
        });
        let mut preview: Vec<_> = firings.take(count).collect();
        if self.on_days_off == OnDaysOff::Skip {
            let starts: Vec<_> = std::iter::once(after)
                .chain(preview.iter().map(|it| it.at))
                .take(count)
                .collect();
            let skipped = starts.into_iter().flat_map(|start| {
                self.first_of_each_day(start)
                    .take_while(|(_, day)| days_off.contains(*day))
            });
            preview.extend(skipped.take(count).map(|(at, _)| Occurrence {
                at,
                fate: Fate::Skipped,
            }));
            preview.sort_by_key(|occurrence| occurrence.at);
        }
        preview
    }

    fn next_firing(&self, after: Time, days_off: &DaysOff) -> Option<Occurrence> {
        let regular = self
            .first_of_each_day(after)
            .find(|(_, day)| self.on_days_off == OnDaysOff::Run || !days_off.contains(*day))
            .map(|(at, _)| Occurrence {
                at,
                fate: Fate::Runs,
            });
        if self.on_days_off != OnDaysOff::Move {
            return regular;
        }
        let now = self.zone.local(after).naive_local();
        days_off
            .moves_from(now.date())
            .take_while(|(_, target)| {
                regular.is_none_or(|regular| *target <= self.zone.date(regular.at))
            })
            .filter_map(|(day_off, target)| self.first_moved(day_off, target, after))
            .chain(regular)
            .min_by_key(|firing| firing.at)
    }

    /// The first occurrence after `after` on each day that has one, with the day that it stands
    /// for.
    fn first_of_each_day(&self, after: Time) -> impl Iterator<Item = (Time, NaiveDate)> {
        let mut last: Option<(Time, NaiveDate)> = None;
        std::iter::from_fn(move || {
            let after = match last {
                Some((at, day)) => at.max(self.zone.start_of(day.succ_opt()?) - SECOND),
                None => after,
            };
            last = Some(match &self.timing {
                Timing::Cron(cron) => cron
                    .after(after, &self.zone)
                    .map(|(at, wall)| (at, wall.date()))?,
                Timing::Once(at) => (*at > after).then(|| (*at, self.zone.date(*at)))?,
            });
            last
        })
    }

    /// The first occurrence of `day_off` that is later than `after` once it has moved to `target`.
    fn first_moved(
        &self,
        day_off: NaiveDate,
        target: NaiveDate,
        after: Time,
    ) -> Option<Occurrence> {
        let now = self.zone.local(after).naive_local();
        let start = if target == now.date() {
            day_off.and_time(now.time())
        } else {
            NaiveDateTime::from(day_off) - SECOND
        };
        std::iter::successors(self.wall_after(start), |wall| self.wall_after(*wall))
            .take_while(|wall| wall.date() == day_off)
            .map(|wall| Occurrence {
                at: self.zone.at(target.and_time(wall.time())),
                fate: Fate::Moved {
                    from: self.zone.at(wall),
                },
            })
            .find(|moved| moved.at > after)
    }

    fn wall_after(&self, wall: NaiveDateTime) -> Option<NaiveDateTime> {
        match &self.timing {
            Timing::Cron(cron) => cron.wall_after(wall),
            Timing::Once(at) => {
                Some(self.zone.local(*at).naive_local()).filter(|once| *once > wall)
            }
        }
    }
}
