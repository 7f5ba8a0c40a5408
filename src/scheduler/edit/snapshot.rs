//! Deciding what an admin's change does to a schedule.

use std::sync::Arc;

use super::{
    Change, never_fires,
    retime::{Progress, Retimed, Retiming},
};
use crate::{
    clock::Time,
    error::Result,
    refusal,
    scheduler::{
        Plan, Schedule, ScheduleName, Status,
        calendar::{DaysOff, Timetable},
        claim,
        schedule::{days_off, just_before, unknown},
        store::{retimings, runs::NewRun, schedules::Edit},
    },
    workspace::{Ctx, Settings},
};

/// A schedule as a change finds it. Any claim or other change since shows in its revision.
pub(super) struct Snapshot {
    pub schedule: Schedule,
    pub settings: Arc<Settings>,
    days_off: DaysOff,
    progress: Progress,
    /// Occurrences that are due, and that no pod has claimed. A change that moves the next time
    /// records them, since they would otherwise vanish from the history.
    overdue: Vec<NewRun>,
    now: Time,
}

/// What a change has to write.
pub(super) struct Update<'a> {
    pub edit: Edit<'a>,
    pub runs: Vec<NewRun>,
    /// `None` unless the change gives the schedule other times.
    pub retimed: Option<Retimed>,
}

impl<'a> Update<'a> {
    fn only(edit: Edit<'a>) -> Self {
        Self {
            edit,
            runs: Vec::new(),
            retimed: None,
        }
    }
}

impl Snapshot {
    pub async fn read(ctx: &Ctx, name: &ScheduleName) -> Result<Self> {
        let schedule = Schedule::named(&ctx.db, name).await?;
        let progress = retimings::progress_of(&ctx.db, schedule.id).await?;
        let mut progress = progress.ok_or_else(|| unknown(name))?;
        let settings = ctx.settings();
        let days_off = days_off(&settings);
        let now = ctx.now();
        let due = claim::find_due(
            &schedule,
            now,
            &settings,
            &days_off,
            claim::OCCURRENCES_AT_ONCE,
        );
        let overdue = due.map(|due| due.runs).unwrap_or_default();
        progress.include(&overdue);
        Ok(Self {
            schedule,
            settings,
            days_off,
            progress,
            overdue,
            now,
        })
    }

    pub fn decide<'a>(&self, change: &'a Change) -> Result<Update<'a>> {
        let is_paused = self.schedule.is_paused(self.now);
        match change {
            Change::Plan(plan) => self.replan(plan, false),
            Change::PlanFromNow(plan) => self.replan(plan, true),
            Change::Pause => self.pause(None),
            Change::PauseUntil(until) if *until <= self.now => Err(refusal!("schedule-time-past")),
            Change::PauseUntil(until) => self.pause(Some(*until)),
            Change::Resume | Change::EndPause if is_paused => {
                let next_at = self.next_after(self.now)?;
                Ok(Update::only(Edit::EndPause { next_at }))
            }
            Change::Resume => Ok(Update::only(Edit::SkipAt(None))),
            Change::EndPause => Ok(Update::only(Edit::Nothing)),
            Change::SkipNext => match self.schedule.next_at {
                Some(next_at) => Ok(Update::only(Edit::SkipAt(Some(next_at)))),
                None => Err(refusal!("schedule-nothing-to-skip")),
            },
        }
    }

    /// Nothing fires once the admin has paused it, not even what is due.
    fn pause(&self, until: Option<Time>) -> Result<Update<'static>> {
        let next_at = match until {
            Some(until) => self.next_after(just_before(until))?,
            None => None,
        };
        let mut runs = self.overdue.clone();
        for run in runs.iter_mut().filter(|run| run.status == Status::Pending) {
            run.status = Status::Missed;
        }
        Ok(Update {
            edit: Edit::Pause { until, next_at },
            runs,
            retimed: None,
        })
    }

    fn replan<'a>(&self, plan: &'a Plan, from_now: bool) -> Result<Update<'a>> {
        let keeps_times = self.timetable() == Some(plan.timetable(&self.settings, &self.days_off));
        if keeps_times && !from_now {
            return Ok(Update::only(Edit::Plan { plan, times: None }));
        }
        if plan.next_after(self.now, &self.settings).is_none() {
            return Err(never_fires());
        }
        let retimed = self.retimed(plan, from_now);
        let mut runs = self.overdue.clone();
        runs.extend(retimed.missed());
        let times = Some(retimed.times());
        Ok(Update {
            edit: Edit::Plan { plan, times },
            runs,
            retimed: Some(retimed),
        })
    }

    pub fn retimed(&self, plan: &Plan, from_now: bool) -> Retimed {
        let retiming = Retiming {
            schedule: &self.schedule,
            progress: &self.progress,
            old: self.timetable(),
            new: plan.timetable(&self.settings, &self.days_off),
            now: self.now,
            from_now,
        };
        retiming.outcome()
    }

    /// `None` if the schedule is broken.
    fn timetable(&self) -> Option<Timetable<'_>> {
        if self.schedule.broken.is_some() {
            return None;
        }
        let plan = self.schedule.plan().ok()?;
        Some(plan.timetable(&self.settings, &self.days_off))
    }

    fn next_after(&self, time: Time) -> Result<Option<Time>> {
        let timetable = self
            .schedule
            .plan()?
            .timetable(&self.settings, &self.days_off);
        Ok(self.progress.next_after(time, &timetable))
    }
}
