//! Creating and changing schedules. No change fires anything from the past.

pub(super) mod realign;
mod retime;

use std::sync::Arc;

use chrono::TimeDelta;
use serde::Serialize;

pub use self::retime::{Effect, Notice, Retimed};
use self::retime::{Progress, Retiming};
use super::{
    Kind, Plan, Schedule, ScheduleId, ScheduleName, Status,
    calendar::{DaysOff, Timetable, Timing},
    claim,
    schedule::days_off,
};
use crate::{
    clock::Time,
    db::Sql,
    error::{Error, Result},
    outbox, refusal, sql,
    workspace::{Ctx, Settings, audit::Actor},
};

/// A change is tried again when the schedule fires, or the settings change, between reading and
/// writing it.
const MOST_TRIES: usize = 8;
const MOST_MISSED_RECORDED: usize = 2000;

/// What an admin can do to a schedule.
#[derive(Clone, Debug)]
pub enum Change {
    /// Neither repeats nor loses an occurrence.
    Plan(Plan),
    /// Takes the plan's times as they come, whatever has or has not run.
    PlanFromNow(Plan),
    Pause,
    PauseUntil(Time),
    /// Ends a pause or, if there is none, takes back a Skip next.
    Resume,
    /// Only ends a pause, so that it is harmless twice.
    EndPause,
    SkipNext,
}

/// Fails if the name is taken or the plan never fires.
pub async fn create(
    ctx: &Ctx,
    actor: &Actor,
    name: &ScheduleName,
    job: &'static str,
    plan: &Plan,
) -> Result<()> {
    let next_at = plan
        .next_after(ctx.now(), &ctx.settings())
        .ok_or_else(never_fires)?;
    let insert = insert(name, Kind::Custom, job, plan, Some(next_at), "NOTHING");
    if !ctx
        .db
        .atomically(insert, [actor.did("schedule add", name.as_str())])
        .await?
    {
        return Err(refusal!("schedule-name-taken", name = name.as_str()));
    }
    super::wake(ctx);
    Ok(())
}

/// Adds a built-in schedule or a recurring chore, named like its job, unless it is there.
pub async fn ensure(ctx: &Ctx, job: &'static str, kind: Kind, plan: &Plan) -> Result<()> {
    let next_at = plan.next_after(ctx.now(), &ctx.settings());
    ctx.db
        .run(insert(&job.into(), kind, job, plan, next_at, "NOTHING"))
        .await
        .map(drop)
}

/// The statement, guarded by `:changed`, that has `job` run once at `time` on some pod, whatever
/// dies meanwhile. The same name again replaces the time and payload. Call [`wake`](super::wake)
/// after the commit.
pub fn defer(
    name: &ScheduleName,
    job: &'static str,
    payload: &impl Serialize,
    time: Time,
) -> Result<Sql> {
    let plan = Plan {
        payload: serde_json::to_string(payload)?,
        ..Plan::new(Timing::Once(time), TimeDelta::zero())
    };
    let replace = "UPDATE SET once_at = excluded.once_at, next_at = excluded.next_at, payload = excluded.payload, \
                   revision = schedules.revision + 1";
    Ok(insert(name, Kind::Chore, job, &plan, Some(time), replace))
}

fn insert(
    name: &ScheduleName,
    kind: Kind,
    job: &str,
    plan: &Plan,
    next_at: Option<Time>,
    or: &'static str,
) -> Sql {
    sql!(
        "INSERT INTO schedules (name, kind, job, next_at, cron, once_at, zone, on_days_off, catch_up, payload)
         SELECT $1, $2, $3, $4, $5 WHERE :changed ON CONFLICT (name) DO $6",
        name,
        kind,
        job,
        next_at,
        plan.columns(),
        sql!(or)
    )
}

/// Returns what the admin should hear of it.
pub async fn change(
    ctx: &Ctx,
    actor: &Actor,
    name: &ScheduleName,
    change: Change,
) -> Result<Vec<Notice>> {
    for _ in 0..MOST_TRIES {
        let seen = Snapshot::read(ctx, name).await?;
        let Update {
            action,
            columns,
            runs,
            retimed,
        } = seen.update(&change)?;
        let update = sql!(
            "UPDATE schedules SET $1, revision = revision + 1
             WHERE id = $2 AND revision = $3 AND (SELECT settings_revision FROM installation) = $4",
            columns,
            seen.schedule.id,
            seen.schedule.revision,
            seen.settings.revision
        );
        let consequences = [
            insert_runs(
                runs.into_iter()
                    .map(|(time, status)| (seen.schedule.id, time, status)),
            ),
            retimed
                .as_ref()
                .map(|retimed| Progress::store([&retimed.progress])),
            Some(actor.did(action, name.as_str())),
        ];
        if ctx
            .db
            .atomically(update, consequences.into_iter().flatten())
            .await?
        {
            super::wake(ctx);
            return Ok(retimed.map(|retimed| retimed.notices).unwrap_or_default());
        }
        ctx.reload_settings().await?;
    }
    Err(Error::fault("the schedule kept changing"))
}

/// What [`Change::Plan`] would do now.
pub async fn foresee(ctx: &Ctx, name: &ScheduleName, plan: &Plan) -> Result<Retimed> {
    Ok(Snapshot::read(ctx, name).await?.retimed(plan, false))
}

/// A schedule as a change finds it. Any claim or other change since shows in its revision.
struct Snapshot {
    schedule: Schedule,
    progress: Progress,
    /// Occurrences that are due, and that no pod has claimed. They would otherwise vanish from the
    /// history.
    overdue: Vec<(Time, Status)>,
    settings: Arc<Settings>,
    days_off: DaysOff,
    now: Time,
}

struct Update {
    /// The audit trail's word for it.
    action: &'static str,
    columns: Sql,
    runs: Vec<(Time, Status)>,
    retimed: Option<Retimed>,
}

impl Update {
    fn of(action: &'static str, columns: Sql) -> Self {
        Self {
            action,
            columns,
            runs: Vec::new(),
            retimed: None,
        }
    }
}

impl Snapshot {
    async fn read(ctx: &Ctx, name: &ScheduleName) -> Result<Self> {
        let schedule = Schedule::named(&ctx.db, name).await?;
        let progress = Progress::select(&ctx.db, sql!("id = $1", schedule.id))
            .await?
            .remove(&schedule.id);
        let mut progress =
            progress.ok_or_else(|| refusal!("schedule-unknown", name = name.as_str()))?;
        let (settings, now) = (ctx.settings(), ctx.now());
        let days_off = days_off(&settings);
        let due = claim::due(&schedule, now, &settings, &days_off, MOST_MISSED_RECORDED);
        let overdue = due.map(|due| due.occurrences).unwrap_or_default();
        progress.count(&overdue);
        Ok(Self {
            schedule,
            progress,
            overdue,
            settings,
            days_off,
            now,
        })
    }

    fn update(&self, change: &Change) -> Result<Update> {
        let Self { schedule, now, .. } = self;
        Ok(match change {
            Change::Pause => self.pause(true, None, None),
            Change::PauseUntil(until) if until <= now => {
                return Err(refusal!("schedule-time-past"));
            }
            Change::PauseUntil(until) => {
                self.pause(false, Some(*until), self.next_after(just_before(*until))?)
            }
            Change::Resume | Change::EndPause if schedule.is_paused(*now) => {
                let columns = sql!(
                    "paused = FALSE, paused_until = NULL, next_at = $1",
                    self.next_after(*now)?
                );
                Update::of("schedule resume", columns)
            }
            Change::Resume => Update::of("schedule resume", sql!("skip_at = NULL")),
            Change::EndPause => Update::of("schedule resume", sql!("paused = FALSE")),
            Change::SkipNext if schedule.next_at.is_none() => {
                return Err(refusal!("schedule-nothing-to-skip"));
            }
            Change::SkipNext => Update::of("schedule skip", sql!("skip_at = next_at")),
            Change::Plan(plan) => self.replan(plan, false)?,
            Change::PlanFromNow(plan) => self.replan(plan, true)?,
        })
    }

    /// Nothing fires once the admin has paused it, not even what is due.
    fn pause(&self, paused: bool, until: Option<Time>, next_at: Option<Time>) -> Update {
        let columns = sql!(
            "paused = $1, paused_until = $2, next_at = $3",
            paused,
            until,
            next_at
        );
        let unrun = |status| {
            if status == Status::Pending {
                Status::Missed
            } else {
                status
            }
        };
        let runs = self
            .overdue
            .iter()
            .map(|(time, status)| (*time, unrun(*status)))
            .collect();
        Update {
            runs,
            ..Update::of("schedule pause", columns)
        }
    }

    fn replan(&self, plan: &Plan, from_now: bool) -> Result<Update> {
        let columns = sql!(
            "(cron, once_at, zone, on_days_off, catch_up, payload) = ($1), broken = NULL",
            plan.columns()
        );
        if !from_now && self.timetable() == Some(plan.timetable(&self.settings, &self.days_off)) {
            return Ok(Update::of("schedule set", columns));
        }
        plan.next_after(self.now, &self.settings)
            .ok_or_else(never_fires)?;
        let retimed = self.retimed(plan, from_now);
        let Retimed {
            next_at,
            skip_at,
            paused_until,
            ..
        } = retimed;
        let columns = sql!(
            "$1, next_at = $2, skip_at = $3, paused_until = $4",
            columns,
            next_at,
            skip_at,
            paused_until
        );
        let runs = self
            .overdue
            .iter()
            .copied()
            .chain(retimed.missed())
            .collect();
        Ok(Update {
            action: "schedule set",
            columns,
            runs,
            retimed: Some(retimed),
        })
    }

    fn retimed(&self, plan: &Plan, from_now: bool) -> Retimed {
        let Self {
            schedule,
            progress,
            now,
            ..
        } = self;
        let new = plan.timetable(&self.settings, &self.days_off);
        Retiming {
            schedule,
            progress,
            old: self.timetable(),
            new,
            now: *now,
            from_now,
        }
        .outcome()
    }

    /// `None` if the schedule is broken.
    fn timetable(&self) -> Option<Timetable<'_>> {
        let plan = self
            .schedule
            .plan()
            .ok()
            .filter(|_| self.schedule.broken.is_none())?;
        Some(plan.timetable(&self.settings, &self.days_off))
    }

    fn next_after(&self, time: Time) -> Result<Option<Time>> {
        Ok(self.progress.next_after(
            time,
            &self
                .schedule
                .plan()?
                .timetable(&self.settings, &self.days_off),
        ))
    }
}

fn just_before(time: Time) -> Time {
    time - TimeDelta::milliseconds(1)
}

fn never_fires() -> Error {
    refusal!("schedule-never-fires")
}

fn insert_runs(runs: impl Iterator<Item = (ScheduleId, Time, Status)>) -> Option<Sql> {
    claim::insert_runs(
        runs.map(|(schedule, time, status)| claim::run_row(schedule, time, status))
            .collect(),
    )
}

/// Adds a run for this moment. The same `request`, as from a click delivered twice, adds one.
pub async fn run_now(ctx: &Ctx, actor: &Actor, name: &ScheduleName, request: &str) -> Result<()> {
    let insert = sql!(
        "INSERT INTO runs (schedule, scheduled_for, request, status, claimed_at, due_at)
         VALUES ($1, :now, $2, 'pending', :now, :now) ON CONFLICT DO NOTHING",
        Schedule::named(&ctx.db, name).await?.id,
        request
    );
    ctx.db
        .atomically(insert, [actor.did("schedule run", name.as_str())])
        .await?;
    super::wake(ctx);
    Ok(())
}

/// Its history goes with it, and its messages that still wait are cancelled.
pub async fn remove(ctx: &Ctx, actor: &Actor, name: &ScheduleName) -> Result<()> {
    let schedule = Schedule::named(&ctx.db, name).await?;
    if schedule.kind() == Kind::BuiltIn {
        return Err(refusal!("schedule-built-in", name = name.as_str()));
    }
    let tx = ctx.db.begin().await?;
    let waiting = sql!(
        "state <> 'sent' AND run IN (SELECT id FROM runs WHERE schedule = $1)",
        schedule.id
    );
    // Stopping it and ending its runs first waits for a pod that is claiming it or queueing its
    // message right now.
    let halt = sql!(
        "UPDATE schedules SET next_at = NULL WHERE id = $1",
        schedule.id
    );
    let stop = sql!(
        "UPDATE runs SET status = 'failed' WHERE schedule = $1 AND status IN ('pending', 'running')",
        schedule.id
    );
    let delete = sql!("DELETE FROM schedules WHERE id = $1", schedule.id);
    let [delete_sent, cancel] = outbox::retract_where(waiting);
    for statement in [
        halt,
        stop,
        delete_sent,
        cancel,
        delete,
        actor.did("schedule remove", name.as_str()),
    ] {
        tx.run(statement).await?;
    }
    tx.commit().await
}

// SHIM
pub async fn realign(tx: &crate::db::Tx, after: &Settings) -> Result<Vec<Notice>> {
    super::realign(tx, &Settings::load(tx).await?, after).await
}
