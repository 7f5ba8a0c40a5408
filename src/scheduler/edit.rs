//! Creating and changing schedules. No change fires anything from the past.

use std::{borrow::Cow, collections::HashMap};

use chrono::TimeDelta;
use serde::Serialize;

use super::{
    Kind, Plan, Schedule, ScheduleId, ScheduleName, Status,
    calendar::{OnDaysOff, Timing},
    claim,
    schedule::days_off,
};
use crate::{
    clock::Time,
    db::{Sql, Tx},
    error::{Error, Result},
    outbox, refusal, sql,
    workspace::{Ctx, Settings, audit::Actor},
};

/// A change is tried again when the schedule fires, or the settings change, between reading and writing it.
const MOST_TRIES: usize = 8;
const MOST_MISSED_RECORDED: usize = 2000;

/// What an admin can do to a schedule.
#[derive(Clone, Debug)]
pub enum Change {
    Plan(Plan),
    Pause,
    PauseUntil(Time),
    /// Also takes back a Skip next.
    Resume,
    SkipNext,
}

/// Fails if the name is taken or the plan never fires.
pub async fn create(ctx: &Ctx, actor: &Actor, name: &ScheduleName, job: &'static str, plan: &Plan) -> Result<()> {
    let next_at = plan.next_after(ctx.now(), &ctx.settings()).ok_or_else(never_fires)?;
    let insert = insert(name, Kind::Custom, job, plan, Some(next_at), "NOTHING");
    if !ctx.db.atomically(insert, [actor.did("schedule add", name.as_str())]).await? {
        return Err(refusal!("schedule-name-taken", name = name.as_str()));
    }
    super::wake(ctx);
    Ok(())
}

/// Adds a built-in schedule or a recurring chore, named like its job, unless it is there.
pub async fn ensure(ctx: &Ctx, job: &'static str, kind: Kind, plan: &Plan) -> Result<()> {
    let next_at = plan.next_after(ctx.now(), &ctx.settings());
    ctx.db.run(insert(&job.into(), kind, job, plan, next_at, "NOTHING")).await.map(drop)
}

/// The statement, guarded by `:changed`, that has `job` run once at `time` on some pod, whatever dies meanwhile.
/// The same name again replaces the time and payload. Call [`wake`](super::wake) after the commit.
pub fn defer(name: &ScheduleName, job: &'static str, payload: &impl Serialize, time: Time) -> Result<Sql> {
    let plan = Plan { payload: serde_json::to_string(payload)?, ..Plan::new(Timing::Once(time), TimeDelta::zero()) };
    let replace = "UPDATE SET once_at = excluded.once_at, next_at = excluded.next_at, payload = excluded.payload, \
                   revision = schedules.revision + 1";
    Ok(insert(name, Kind::Chore, job, &plan, Some(time), replace))
}

fn insert(name: &ScheduleName, kind: Kind, job: &str, plan: &Plan, next_at: Option<Time>, or: &'static str) -> Sql {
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

pub async fn change(ctx: &Ctx, actor: &Actor, name: &ScheduleName, change: Change) -> Result<()> {
    for _ in 0..MOST_TRIES {
        let (schedule, settings, now) = (Schedule::named(&ctx.db, name).await?, ctx.settings(), ctx.now());
        let (action, columns, retimed) = changed_columns(&schedule, &change, now, &settings)?;
        let update = sql!(
            "UPDATE schedules SET $1, revision = revision + 1
             WHERE id = $2 AND revision = $3 AND (SELECT settings_revision FROM installation) = $4",
            columns,
            schedule.id,
            schedule.revision,
            settings.revision
        );
        let missed = if retimed { record_overdue(&schedule, now, &settings) } else { None };
        if ctx.db.atomically(update, missed.into_iter().chain([actor.did(action, name.as_str())])).await? {
            super::wake(ctx);
            return Ok(());
        }
        ctx.reload_settings().await?;
    }
    Err(Error::fault("the schedule kept changing"))
}

/// The audit trail's word for it, the columns to set, and whether they move its next time.
fn changed_columns(
    schedule: &Schedule,
    change: &Change,
    now: Time,
    settings: &Settings,
) -> Result<(&'static str, Sql, bool)> {
    let next_after = |time| Ok::<_, Error>(schedule.plan()?.next_after(time, settings));
    let state = |paused: bool, until: Option<Time>, next_at: Option<Time>| {
        sql!("paused = $1, paused_until = $2, next_at = $3, skip_at = NULL", paused, until, next_at)
    };
    Ok(match change {
        Change::Pause => ("schedule pause", state(true, None, None), true),
        Change::Resume if !schedule.paused && schedule.paused_until.is_none() => {
            ("schedule resume", sql!("skip_at = NULL"), false)
        }
        Change::Resume => ("schedule resume", state(false, None, next_after(now)?), true),
        Change::PauseUntil(until) if *until <= now => return Err(refusal!("schedule-time-past")),
        Change::PauseUntil(until) => {
            ("schedule pause", state(false, Some(*until), next_after(just_before(*until))?), true)
        }
        Change::SkipNext if schedule.next_at.is_none() => return Err(refusal!("schedule-nothing-to-skip")),
        Change::SkipNext => ("schedule skip", sql!("skip_at = next_at"), false),
        Change::Plan(plan) => {
            let columns =
                sql!("(cron, once_at, zone, on_days_off, catch_up, payload) = ($1), broken = NULL", plan.columns());
            // A change of words alone must not cost an occurrence that is due this second.
            let same_times = schedule.plan().is_ok_and(|old| old.calendar(settings) == plan.calendar(settings));
            if same_times && schedule.broken.is_none() {
                return Ok(("schedule set", columns, false));
            }
            plan.next_after(now, settings).ok_or_else(never_fires)?;
            let next_at = upcoming(schedule, plan, now, settings);
            ("schedule set", sql!("$1, next_at = $2, skip_at = NULL", columns, next_at), true)
        }
    })
}

fn upcoming(schedule: &Schedule, plan: &Plan, now: Time, settings: &Settings) -> Option<Time> {
    let after = schedule.paused_until.map_or(now, |until| just_before(until).max(now));
    plan.next_after(after, settings).filter(|_| !schedule.paused)
}

fn just_before(time: Time) -> Time {
    time - TimeDelta::milliseconds(1)
}

fn never_fires() -> Error {
    refusal!("schedule-never-fires")
}

/// Occurrences that were due while no pod ran would otherwise vanish from the history.
fn record_overdue(schedule: &Schedule, now: Time, settings: &Settings) -> Option<Sql> {
    let due = claim::due(schedule, now, settings, &days_off(settings), MOST_MISSED_RECORDED).ok()?;
    claim::insert_runs(
        due.occurrences.iter().map(|(time, _)| claim::run_row(schedule.id, *time, Status::Missed)).collect(),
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
    ctx.db.atomically(insert, [actor.did("schedule run", name.as_str())]).await?;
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
    let waiting = sql!("state <> 'sent' AND run IN (SELECT id FROM runs WHERE schedule = $1)", schedule.id);
    // Stopping it and ending its runs first waits for a pod that is claiming it or queueing its message right now.
    let halt = sql!("UPDATE schedules SET next_at = NULL WHERE id = $1", schedule.id);
    let stop =
        sql!("UPDATE runs SET status = 'failed' WHERE schedule = $1 AND status IN ('pending', 'running')", schedule.id);
    let delete = sql!("DELETE FROM schedules WHERE id = $1", schedule.id);
    let [delete_sent, cancel] = outbox::retract_where(waiting);
    for statement in [halt, stop, delete_sent, cancel, delete, actor.did("schedule remove", name.as_str())] {
        tx.run(statement).await?;
    }
    tx.commit().await
}

/// Moves next times after the workspace's zone or days off have changed, in the transaction that changes them.
pub async fn realign(tx: &Tx, settings: &Settings) -> Result<()> {
    // Those that are due are locked too: a claim under way would give them a next time by the old settings.
    let affected = sql!("kind <> 'chore' AND (zone IS NULL OR on_days_off <> 'run') :lock");
    let (mut schedules, now) = (Schedule::select(tx, affected).await?, tx.now().await?);
    schedules.retain(|schedule| schedule.next_at.is_none_or(|next_at| next_at > now));
    let last_fired = sql!(
        "SELECT id, (SELECT max(scheduled_for) FROM runs WHERE schedule = schedules.id AND request = '')
         FROM schedules WHERE on_days_off = $1",
        OnDaysOff::Move
    );
    let last_fired: HashMap<ScheduleId, Option<Time>> = tx.all(last_fired).await?.into_iter().collect();
    let moved = |schedule: &Schedule| {
        let plan = schedule.plan().ok()?;
        let settings = without_day_served(last_fired.get(&schedule.id).copied().flatten(), &plan, now, settings);
        let next_at = upcoming(schedule, &plan, now, &settings);
        (next_at != schedule.next_at).then(|| sql!("($1, $2)", schedule.id, next_at))
    };
    for moves in schedules.iter().filter_map(moved).collect::<Vec<_>>().chunks(1000) {
        tx.run(sql!(
            "UPDATE schedules SET next_at = moved.column2, revision = revision + 1,
                 skip_at = CASE WHEN skip_at IS NOT NULL THEN moved.column2 END
             FROM ($1) AS moved WHERE id = moved.column1",
            Sql::rows(moves.iter().cloned())
        ))
        .await?;
    }
    Ok(())
}

/// A day that is declared off once the schedule has fired on it has nothing left to move to the next working day.
fn without_day_served<'a>(
    last_fired: Option<Time>,
    plan: &Plan,
    now: Time,
    settings: &'a Settings,
) -> Cow<'a, Settings> {
    let Some(last_fired) = last_fired else { return Cow::Borrowed(settings) };
    let zone = plan.calendar(settings).zone;
    let served = Some(zone.date(last_fired));
    let mut without = settings.clone();
    without.days_off.retain(|day| Some(*day) != served);
    let fires_again_that_day = plan.next_after(now, &without).map(|time| zone.date(time)) == served;
    if fires_again_that_day { Cow::Borrowed(settings) } else { Cow::Owned(without) }
}
