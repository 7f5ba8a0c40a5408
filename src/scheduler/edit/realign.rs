//! Retiming every schedule that the workspace's zone or days off bear on.

use super::retime::{Notice, Progress, Retimed, Retiming};
use crate::{
    clock::Time,
    db::Tx,
    error::Result,
    scheduler::{
        Schedule,
        calendar::DaysOff,
        claim,
        schedule::days_off,
        store::{
            retimings,
            runs::{self, NewRun},
            schedules,
        },
    },
    workspace::Settings,
};

const ROWS_AT_ONCE: usize = 1000;
/// A schedule that is further behind is left to the pods, which record a backlog in several
/// transactions.
const MAX_OVERDUE: usize = 100;

/// Moves the schedules from the settings `before` to those `after`, and returns what the admin
/// should hear of it. Call it in the transaction that changes the settings.
pub async fn realign(tx: &Tx, before: &Settings, after: &Settings) -> Result<Vec<Notice>> {
    let locked = schedules::lock_dependent_on_settings(tx).await?;
    let mut progress = retimings::progress_of_dependent_on_settings(tx).await?;
    let change = SettingsChange {
        before,
        after,
        days_off_before: days_off(before),
        days_off_after: days_off(after),
        now: tx.now().await?,
    };
    let mut notices = Vec::new();
    for batch in locked.chunks(ROWS_AT_ONCE) {
        let realigned: Vec<Realigned> = batch
            .iter()
            .filter_map(|schedule| change.apply_to(schedule, progress.remove(&schedule.id)?))
            .collect();
        store(tx, &realigned).await?;
        notices.extend(realigned.into_iter().flat_map(|each| each.retimed.notices));
    }
    Ok(notices)
}

struct SettingsChange<'a> {
    before: &'a Settings,
    after: &'a Settings,
    days_off_before: DaysOff,
    days_off_after: DaysOff,
    now: Time,
}

struct Realigned {
    retimed: Retimed,
    runs: Vec<NewRun>,
}

impl SettingsChange<'_> {
    /// `None` for a schedule that is corrupt or far behind.
    fn apply_to(&self, schedule: &Schedule, mut progress: Progress) -> Option<Realigned> {
        let plan = schedule.plan().ok()?;
        // What came due under the old settings is claimed by them.
        let due = claim::find_due(
            schedule,
            self.now,
            self.before,
            &self.days_off_before,
            MAX_OVERDUE,
        )
        .ok()?;
        if due.next_at.is_some_and(|next_at| next_at <= self.now) {
            return None;
        }
        progress.include(&due.runs);
        let retiming = Retiming {
            schedule,
            progress: &progress,
            old: Some(plan.timetable(self.before, &self.days_off_before)),
            new: plan.timetable(self.after, &self.days_off_after),
            now: self.now,
            from_now: false,
        };
        let retimed = retiming.outcome();
        let mut runs = due.runs;
        runs.extend(retimed.missed());
        Some(Realigned { retimed, runs })
    }
}

async fn store(tx: &Tx, realigned: &[Realigned]) -> Result<()> {
    let new_runs: Vec<NewRun> = realigned
        .iter()
        .flat_map(|each| each.runs.clone())
        .collect();
    for batch in new_runs.chunks(ROWS_AT_ONCE) {
        tx.execute("record the due occurrences", runs::insert(batch))
            .await?;
    }
    runs::count_ended(&new_runs);

    let progress = retimings::store(realigned.iter().map(|each| &each.retimed.progress));
    tx.execute("store the schedules' progress", progress)
        .await?;
    let times = realigned
        .iter()
        .map(|each| (each.retimed.progress.schedule, each.retimed.times()))
        .collect();
    schedules::store_times(tx, times).await
}
