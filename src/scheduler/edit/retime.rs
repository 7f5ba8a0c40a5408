//! Where a schedule goes on from when its times, its zone or the days off change.
//!
//! An occurrence that has run does not run again at its new time. One whose new time has passed is
//! *carried*: it runs at the time that it had. Skip next follows its occurrence.

use std::collections::HashMap;

use chrono::TimeDelta;

use super::just_before;
use crate::{
    clock::{Time, Zone},
    db::{Conn, Sql},
    error::Result,
    record,
    scheduler::{Schedule, ScheduleId, ScheduleName, Status, calendar::Timetable},
    sql,
};

/// A carried occurrence is one of a few a day, and no two zones are two days apart.
const MOST_PASSED_OVER: usize = 24;

/// Something that a change does to an occurrence, and that the admin should hear of.
#[derive(Clone, Debug)]
pub struct Notice {
    pub schedule: ScheduleName,
    pub zone: Zone,
    pub effect: Effect,
    pub time: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Effect {
    /// It has run already, and does not run again at this time.
    NotRepeated,
    /// Its new time has passed, so it runs at this one.
    Carried,
    /// This new time has passed too, and is recorded as missed.
    Missed,
    /// Skip next now applies to this time.
    SkipMoved,
    /// The occurrence that was to be skipped at this time is gone.
    SkipDropped,
}

record! {
    /// A schedule's last run, and which of its occurrences the runs around its last change stand for.
    #[derive(Clone, Debug)]
    pub(super) struct Progress {
        schedule: ScheduleId,
        last_run: Option<Time>,
        served_at: Option<Time>,
        served_for: Option<Time>,
        carried_at: Option<Time>,
        carried_for: Option<Time>,
    }
}

impl Progress {
    /// Of the schedules that meet the condition.
    pub async fn select(db: &Conn, condition: Sql) -> Result<HashMap<ScheduleId, Self>> {
        let query = sql!(
            "SELECT id AS schedule, served_at, served_for, carried_at, carried_for,
                 (SELECT max(scheduled_for) FROM runs WHERE runs.schedule = schedules.id AND request = '' AND status <> $2)
                     AS last_run
             FROM schedules LEFT JOIN retimings ON retimings.schedule = schedules.id WHERE $1",
            condition,
            Status::Missed
        );
        Ok(db
            .all::<Self>(query)
            .await?
            .into_iter()
            .map(|progress| (progress.schedule, progress))
            .collect())
    }

    pub fn store<'a>(all: impl IntoIterator<Item = &'a Self>) -> Sql {
        let row = |it: &Self| {
            sql!(
                "($1, $2, $3, $4, $5)",
                it.schedule,
                it.served_at,
                it.served_for,
                it.carried_at,
                it.carried_for
            )
        };
        sql!(
            "INSERT INTO retimings (schedule, served_at, served_for, carried_at, carried_for)
             SELECT * FROM ($1) AS retimed WHERE :changed
             ON CONFLICT (schedule) DO UPDATE SET served_at = excluded.served_at, served_for = excluded.served_for,
                 carried_at = excluded.carried_at, carried_for = excluded.carried_for",
            Sql::rows(all.into_iter().map(row))
        )
    }

    /// Takes in occurrences that are about to be recorded.
    pub fn count(&mut self, occurrences: &[(Time, Status)]) {
        let served = occurrences
            .iter()
            .filter(|(_, status)| *status != Status::Missed);
        self.last_run = self.last_run.max(served.map(|(time, _)| *time).max());
    }

    /// When it fires next, unless it is paused.
    pub fn next_after(&self, after: Time, timetable: &Timetable<'_>) -> Option<Time> {
        let carried = self
            .carried_at
            .filter(|time| *time > after && Some(*time) > self.last_run);
        carried.or_else(|| timetable.next_unserved(after, self.served(timetable)))
    }

    /// The origin of the last run.
    fn served(&self, timetable: &Timetable<'_>) -> Option<Time> {
        if self.last_run == self.served_at {
            self.served_for
        } else {
            Some(self.origin(self.last_run?, timetable))
        }
    }

    fn origin(&self, firing: Time, timetable: &Timetable<'_>) -> Time {
        self.carried_for
            .filter(|_| self.carried_at == Some(firing))
            .unwrap_or_else(|| timetable.origin(firing))
    }
}

/// A change from one timetable to another.
pub(super) struct Retiming<'a> {
    pub schedule: &'a Schedule,
    pub progress: &'a Progress,
    /// `None` if the schedule was broken.
    pub old: Option<Timetable<'a>>,
    pub new: Timetable<'a>,
    pub now: Time,
    /// The admin wants the new times as they come, whatever has or has not run.
    pub from_now: bool,
}

/// Where a change leaves a schedule.
pub struct Retimed {
    pub next_at: Option<Time>,
    pub skip_at: Option<Time>,
    pub notices: Vec<Notice>,
    pub(super) paused_until: Option<Time>,
    pub(super) progress: Progress,
}

impl Retimed {
    pub(super) fn missed(&self) -> impl Iterator<Item = (Time, Status)> {
        self.notices
            .iter()
            .filter(|notice| notice.effect == Effect::Missed)
            .map(|notice| (notice.time, Status::Missed))
    }
}

/// An occurrence that runs at `at`, since its new time `due` has passed.
#[derive(Clone, Copy)]
struct Carried {
    origin: Time,
    due: Time,
    at: Time,
}

impl Retiming<'_> {
    pub fn outcome(&self) -> Retimed {
        let paused_until = self.paused_until();
        let start = self.start(paused_until);
        let served = self.served();
        let regular = self.new.next_unserved(start, served);
        let carried = self.carried(served, regular);
        let progress = Progress {
            served_at: self.progress.last_run,
            served_for: served,
            carried_at: carried.map(|carried| carried.at),
            carried_for: carried.map(|carried| carried.origin),
            ..*self.progress
        };
        let next_at = progress
            .next_after(start, &self.new)
            .filter(|_| !self.schedule.paused);

        let mut effects = Vec::new();
        if next_at.is_some()
            && self
                .old
                .as_ref()
                .is_some_and(|old| old.calendar != self.new.calendar)
        {
            let repeats = self
                .new
                .firings(start)
                .take(MOST_PASSED_OVER)
                .take_while(|time| Some(*time) < regular);
            effects.extend(repeats.map(|time| (Effect::NotRepeated, time)));
            if let Some(carried) = carried {
                let passed = self
                    .new
                    .firings(carried.due)
                    .take(MOST_PASSED_OVER)
                    .take_while(|time| *time <= self.now);
                effects.push((Effect::Carried, carried.at));
                effects.extend(passed.map(|time| (Effect::Missed, time)));
            }
        }
        let skipped = self.schedule.skip_at.filter(|time| *time > self.now);
        let skip_at = skipped.and_then(|time| self.follow_skip(time, carried));
        if skip_at != skipped {
            let moved = skip_at.map(|time| (Effect::SkipMoved, time));
            effects.extend(moved.or(skipped.map(|time| (Effect::SkipDropped, time))));
        }
        let notices = effects
            .into_iter()
            .map(|(effect, time)| self.notice(effect, time))
            .collect();
        Retimed {
            next_at,
            skip_at,
            notices,
            paused_until,
            progress,
        }
    }

    /// A pause ends at the same time of day in the new zone.
    fn paused_until(&self) -> Option<Time> {
        let until = self
            .schedule
            .paused_until
            .filter(|until| *until > self.now)?;
        let moved = self
            .old
            .as_ref()
            .filter(|old| old.calendar.zone != self.new.calendar.zone);
        Some(moved.map_or(until, |old| {
            self.new
                .calendar
                .zone
                .at(old.calendar.zone.local(until).naive_local())
        }))
    }

    fn start(&self, paused_until: Option<Time>) -> Time {
        paused_until.map_or(self.now, |until| just_before(until).max(self.now))
    }

    /// The new origin that the last run stands for.
    fn served(&self) -> Option<Time> {
        let old = self.old.as_ref().filter(|_| !self.from_now)?;
        self.new
            .counterpart(old, self.progress.served(old)?)
            .or(self.progress.last_run)
    }

    fn carried(&self, served: Option<Time>, regular: Option<Time>) -> Option<Carried> {
        let old = self.old.as_ref().filter(|_| !self.from_now)?;
        let awaited = self
            .progress
            .next_after(self.start(self.schedule.paused_until), old)?;
        let origin = self
            .new
            .counterpart(old, self.progress.origin(awaited, old))?;
        let due = self
            .new
            .firing_of(origin)
            .filter(|due| *due <= self.now && Some(origin) > served)?;
        // It must go before the next one, since a schedule only counts forwards.
        let is_in_order = regular.is_none_or(|regular| awaited < regular);
        let at = if is_in_order {
            awaited
        } else {
            self.now + TimeDelta::milliseconds(1)
        };
        Some(Carried { origin, due, at })
    }

    /// While a day off keeps the occurrence from firing, the skip waits at its origin.
    fn follow_skip(&self, time: Time, carried: Option<Carried>) -> Option<Time> {
        let counterpart = self
            .old
            .as_ref()
            .and_then(|old| self.new.counterpart(old, self.progress.origin(time, old)));
        let origin = counterpart.or(self.new.is_origin(time).then_some(time))?;
        match carried {
            Some(carried) if carried.origin == origin => Some(carried.at),
            _ => Some(self.new.firing_of(origin).unwrap_or(origin)).filter(|time| *time > self.now),
        }
    }

    fn notice(&self, effect: Effect, time: Time) -> Notice {
        Notice {
            schedule: self.schedule.name.clone(),
            zone: self.new.calendar.zone.clone(),
            effect,
            time,
        }
    }
}
