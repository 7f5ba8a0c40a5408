//! Where a schedule goes on from when its times, its zone or the days off change.
//!
//! An occurrence that has run does not run again at its new time. One whose new time has passed is
//! *carried*: it runs at the time that it had. Skip next follows its occurrence.
//!
//! An occurrence is known by its *origin*: see [`Timetable`]. It is *served* once it has run or
//! has been skipped.

use chrono::TimeDelta;
use sea_orm::FromQueryResult;

use crate::{
    clock::{Time, Zone},
    scheduler::{
        Schedule, ScheduleId, ScheduleName, Status,
        calendar::Timetable,
        schedule::just_before,
        store::{runs::NewRun, schedules::Times},
    },
};

/// How many occurrences one change can pass over. Only schedules with fewer than twelve times a day
/// are followed through a change, and no two zones are two days apart.
const MAX_PASSED_OVER: usize = 24;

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

/// A schedule's last run, and which of its occurrences the runs around its last change stand for.
#[derive(Clone, Debug, FromQueryResult)]
pub(in crate::scheduler) struct Progress {
    pub schedule: ScheduleId,
    /// The latest occurrence that was not missed.
    last_run: Option<Time>,
    /// The run at `served_at` counts as the occurrence `served_for`.
    pub served_at: Option<Time>,
    pub served_for: Option<Time>,
    /// The run at `carried_at` counts as the occurrence `carried_for`.
    pub carried_at: Option<Time>,
    pub carried_for: Option<Time>,
}

impl Progress {
    /// Takes in runs that are about to be recorded.
    pub fn include(&mut self, runs: &[NewRun]) {
        let served = runs.iter().filter(|run| run.status != Status::Missed);
        let latest = served.map(|run| run.scheduled_for).max();
        self.last_run = self.last_run.max(latest);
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

    /// The occurrence that the run at `firing` stands for.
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
    pub(super) fn times(&self) -> Times {
        Times {
            next_at: self.next_at,
            skip_at: self.skip_at,
            paused_until: self.paused_until,
        }
    }

    /// The occurrences that the change passes over, for the history.
    pub(super) fn missed(&self) -> impl Iterator<Item = NewRun> {
        self.notices
            .iter()
            .filter(|notice| notice.effect == Effect::Missed)
            .map(|notice| NewRun {
                schedule: self.progress.schedule,
                scheduled_for: notice.time,
                status: Status::Missed,
            })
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

        let mut notices = Vec::new();
        if next_at.is_some() && self.changes_calendar() {
            notices.extend(self.notices_of_repeats(start, regular));
            if let Some(carried) = carried {
                notices.extend(self.notices_of_carrying(carried));
            }
        }
        let old_skip = self.schedule.skip_at.filter(|time| *time > self.now);
        let skip_at = old_skip.and_then(|time| self.follow_skip(time, carried));
        notices.extend(self.notice_of_skip(old_skip, skip_at));
        Retimed {
            next_at,
            skip_at,
            notices,
            paused_until,
            progress,
        }
    }

    /// False if only the days off change.
    fn changes_calendar(&self) -> bool {
        self.old
            .as_ref()
            .is_some_and(|old| old.calendar != self.new.calendar)
    }

    /// The new times before the `regular` next one, which would repeat what has run.
    fn notices_of_repeats(&self, start: Time, regular: Option<Time>) -> Vec<Notice> {
        self.new
            .firings(start)
            .take(MAX_PASSED_OVER)
            .take_while(|time| Some(*time) < regular)
            .map(|time| self.notice(Effect::NotRepeated, time))
            .collect()
    }

    /// The carried occurrence, and any later ones whose new times have passed too.
    fn notices_of_carrying(&self, carried: Carried) -> Vec<Notice> {
        let missed = self
            .new
            .firings(carried.due)
            .take(MAX_PASSED_OVER)
            .take_while(|time| *time <= self.now);
        let mut notices = vec![self.notice(Effect::Carried, carried.at)];
        notices.extend(missed.map(|time| self.notice(Effect::Missed, time)));
        notices
    }

    fn notice_of_skip(&self, old: Option<Time>, new: Option<Time>) -> Option<Notice> {
        match new {
            _ if new == old => None,
            Some(time) => Some(self.notice(Effect::SkipMoved, time)),
            None => Some(self.notice(Effect::SkipDropped, old?)),
        }
    }

    /// A pause ends at the same time of day in the new zone.
    fn paused_until(&self) -> Option<Time> {
        let until = self
            .schedule
            .paused_until
            .filter(|until| *until > self.now)?;
        match &self.old {
            Some(old) if old.calendar.zone != self.new.calendar.zone => {
                let wall_time = old.calendar.zone.local(until).naive_local();
                Some(self.new.calendar.zone.at(wall_time))
            }
            _ => Some(until),
        }
    }

    /// The schedule fires next at a time later than this.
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

    /// The occurrence that was to run next, if its new time has passed.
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
        // A schedule's runs must be in order of time. So if the next regular one would come first,
        // the carried one runs at once.
        let is_in_order = regular.is_none_or(|regular| awaited < regular);
        let at = if is_in_order {
            awaited
        } else {
            self.now + TimeDelta::milliseconds(1)
        };
        Some(Carried { origin, due, at })
    }

    /// The new time of the occurrence that was to be skipped at `time`.
    ///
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
