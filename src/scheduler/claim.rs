//! Turning due schedules into runs: one short transaction under the rows' locks.

use chrono::TimeDelta;

use super::{
    Kind, Schedule, Status,
    calendar::{DaysOff, Timing},
    schedule::days_off,
    store::{
        runs::{self, NewRun},
        schedules::{self, Advance},
    },
};
use crate::{
    clock::Time,
    db::Tx,
    error::{Error, Result},
    workspace::{Ctx, Settings},
};

const SCHEDULES_AT_ONCE: usize = 250;
/// After a long outage the backlog is recorded over several transactions, so that each stays short.
pub(super) const OCCURRENCES_AT_ONCE: usize = 2000;
/// A recurring schedule that is further behind counts as corrupt. No outage lasts this long, and
/// recording all that it missed could fill the disk.
const LONGEST_OUTAGE: TimeDelta = TimeDelta::days(3650);

/// What is due of one schedule, and where that leaves it.
pub(super) struct Due {
    pub runs: Vec<NewRun>,
    pub next_at: Option<Time>,
}

/// What one transaction has recorded.
#[derive(Default)]
struct Claimed {
    schedules: usize,
    runs: Vec<NewRun>,
}

/// Returns whether more may be due.
pub(super) async fn claim_due(ctx: &Ctx) -> Result<bool> {
    let claim = |tx: Tx| async move { claim_batch(ctx, &tx).await };
    let claimed = ctx.db.transaction("claim the due schedules", claim).await?;
    runs::count_ended(&claimed.runs);
    Ok(claimed.schedules == SCHEDULES_AT_ONCE || claimed.runs.len() >= OCCURRENCES_AT_ONCE)
}

async fn claim_batch(ctx: &Ctx, tx: &Tx) -> Result<Claimed> {
    let locked = schedules::lock_due(tx, SCHEDULES_AT_ONCE as u64).await?;
    if locked.is_empty() {
        return Ok(Claimed::default());
    }
    // Read after locking, because a change of the zone or the days off takes the same locks. This
    // pod's copy of the settings may not show that change yet.
    let (now, revision) = runs::time_and_settings_revision(tx).await?;
    let mut settings = ctx.settings();
    if settings.revision != revision {
        settings = Settings::load(tx).await?.into();
    }
    let days_off = days_off(&settings);

    let mut new_runs = Vec::new();
    let mut advances = Vec::new();
    for schedule in &locked {
        let room = OCCURRENCES_AT_ONCE.saturating_sub(new_runs.len()).max(1);
        match find_due(schedule, now, &settings, &days_off, room) {
            Ok(due) => {
                new_runs.extend(due.runs);
                advances.push(Advance {
                    id: schedule.id,
                    next_at: due.next_at,
                    broken: None,
                });
            }
            Err(error) => advances.push(stop_corrupt(schedule, &error)),
        }
    }
    tx.execute("record the due occurrences", runs::insert(&new_runs))
        .await?;
    schedules::advance(tx, advances).await?;
    Ok(Claimed {
        schedules: locked.len(),
        runs: new_runs,
    })
}

fn stop_corrupt(schedule: &Schedule, error: &Error) -> Advance {
    tracing::error!(
        schedule = %schedule.name,
        %error,
        "a schedule is corrupt and has been stopped"
    );
    Advance {
        id: schedule.id,
        next_at: None,
        broken: Some(error.to_string()),
    }
}

/// Up to `limit` of the schedule's occurrences until `now`. Fails if its row is corrupt.
///
/// Only the latest is to run, and only within its catch-up window. A maintenance job runs once for
/// all that it has missed, however late.
pub(super) fn find_due(
    schedule: &Schedule,
    now: Time,
    settings: &Settings,
    days_off: &DaysOff,
    limit: usize,
) -> Result<Due> {
    let plan = schedule.plan()?;
    let is_far_behind = schedule
        .next_at
        .is_some_and(|time| now - time > LONGEST_OUTAGE);
    if is_far_behind && matches!(plan.timing, Timing::Cron(_)) {
        return Err(Error::fault("its next time is over ten years ago"));
    }
    let calendar = plan.calendar(settings);
    let is_maintenance = schedule.kind() == Kind::Maintenance;

    let mut runs = Vec::new();
    let mut next_at = schedule.next_at;
    while let Some(time) = next_at
        && time <= now
        && runs.len() < limit
    {
        next_at = match plan.timing {
            Timing::Once(_) => None,
            Timing::Cron(_) if is_maintenance => calendar.next_after(now, days_off),
            Timing::Cron(_) => calendar.next_after(time, days_off),
        };
        let is_overtaken = next_at.is_some_and(|next| next <= now);
        let status = if is_maintenance {
            Status::Pending
        } else if schedule.skip_at == Some(time) {
            Status::Skipped
        } else if is_overtaken || now - time > plan.catch_up {
            Status::Missed
        } else {
            Status::Pending
        };
        runs.push(NewRun {
            schedule: schedule.id,
            scheduled_for: time,
            status,
        });
    }
    Ok(Due { runs, next_at })
}
