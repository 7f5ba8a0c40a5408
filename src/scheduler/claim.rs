//! Turning due schedules into runs: one short transaction under the rows' locks.

use chrono::TimeDelta;

use super::{
    Kind, Schedule, ScheduleId, Status,
    calendar::{DaysOff, Timing},
    schedule::days_off,
};
use crate::{
    clock::Time,
    db::Sql,
    error::{Error, Result},
    sql,
    workspace::{Ctx, Settings},
};

const SCHEDULES_AT_ONCE: usize = 250;
/// After a long outage the backlog is recorded over several transactions, so that each stays short.
const OCCURRENCES_AT_ONCE: usize = 2000;
/// No outage lasts this long, and recording what it missed could fill the disk.
const LONGEST_OUTAGE: TimeDelta = TimeDelta::days(3650);

/// What is due of one schedule, and where that leaves it.
pub(super) struct Due {
    pub occurrences: Vec<(Time, Status)>,
    pub next_at: Option<Time>,
}

/// Returns whether more may be due.
pub(super) async fn claim_due(ctx: &Ctx) -> Result<bool> {
    let tx = ctx.db.begin().await?;
    let locked = sql!(
        "next_at <= :now ORDER BY next_at LIMIT $1 :lock_or_skip",
        SCHEDULES_AT_ONCE as i64
    );
    let schedules = Schedule::select_without_payload(&tx, locked).await?;
    if schedules.is_empty() {
        return Ok(false);
    }
    let (now, revision): (Time, i64) = tx
        .one(sql!("SELECT :now, settings_revision FROM installation"))
        .await?;
    let mut settings = ctx.settings();
    if settings.revision != revision {
        settings = Settings::load(&tx).await?.into();
    }
    let days_off = days_off(&settings);

    let (mut runs, mut moves) = (Vec::new(), Vec::new());
    for schedule in &schedules {
        let room = OCCURRENCES_AT_ONCE.saturating_sub(runs.len()).max(1);
        let (next_at, broken) = match due(schedule, now, &settings, &days_off, room) {
            Ok(due) => {
                runs.extend(
                    due.occurrences
                        .into_iter()
                        .map(|(time, status)| run_row(schedule.id, time, status)),
                );
                (due.next_at, None)
            }
            Err(error) => {
                tracing::error!(schedule = %schedule.name, %error, "a schedule is corrupt and has been stopped");
                (None, Some(error.to_string()))
            }
        };
        moves.push(sql!("($1, $2, $3)", schedule.id, next_at, broken));
    }
    let more = schedules.len() == SCHEDULES_AT_ONCE || runs.len() >= OCCURRENCES_AT_ONCE;
    if let Some(insert) = insert_runs(runs) {
        tx.run(insert).await?;
    }
    tx.run(sql!(
        "UPDATE schedules SET next_at = moved.column2, broken = moved.column3, revision = revision + 1,
             paused_until = NULL, skip_at = CASE WHEN skip_at >= moved.column2 THEN skip_at END
         FROM ($1) AS moved WHERE id = moved.column1",
        Sql::rows(moves)
    ))
    .await?;
    tx.commit().await?;
    Ok(more)
}

/// Of the occurrences up to `now` only the latest runs, and only within its catch-up window.
pub(super) fn due(
    schedule: &Schedule,
    now: Time,
    settings: &Settings,
    days_off: &DaysOff,
    most: usize,
) -> Result<Due> {
    let plan = schedule.plan()?;
    if matches!(plan.timing, Timing::Cron(_))
        && schedule
            .next_at
            .is_some_and(|time| now - time > LONGEST_OUTAGE)
    {
        return Err(Error::fault("its next time is over ten years ago"));
    }
    let calendar = plan.calendar(settings);
    let (mut occurrences, mut next_at) = (Vec::new(), schedule.next_at);
    while let Some(time) = next_at.filter(|time| *time <= now && occurrences.len() < most) {
        let is_chore = schedule.kind() == Kind::Chore;
        next_at = match plan.timing {
            Timing::Once(_) => None,
            Timing::Cron(_) => calendar.next_after(if is_chore { now } else { time }, days_off),
        };
        let overtaken = next_at.is_some_and(|next| next <= now);
        let status = match () {
            () if is_chore => Status::Pending,
            () if schedule.skip_at == Some(time) => Status::Skipped,
            () if overtaken || now - time > plan.catch_up => Status::Missed,
            () => Status::Pending,
        };
        occurrences.push((time, status));
    }
    Ok(Due {
        occurrences,
        next_at,
    })
}

pub(super) fn run_row(schedule: ScheduleId, time: Time, status: Status) -> Sql {
    if status != Status::Pending {
        status.count();
    }
    sql!("($1, $2, $3)", schedule, time, status)
}

/// Unique on schedule and time, which holds even where a lock did not.
pub(super) fn insert_runs(rows: Vec<Sql>) -> Option<Sql> {
    (!rows.is_empty()).then(|| {
        sql!(
            "INSERT INTO runs (schedule, scheduled_for, status, claimed_at, due_at)
             SELECT *, :now, :now FROM ($1) AS due
             WHERE :changed AND NOT EXISTS (
                 SELECT 1 FROM runs JOIN schedules ON schedules.id = runs.schedule
                 WHERE schedule = due.column1 AND status IN ('pending', 'running') AND kind = 'chore' AND cron IS NOT NULL)
             ON CONFLICT DO NOTHING",
            Sql::rows(rows)
        )
    })
}
