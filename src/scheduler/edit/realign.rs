//! Retiming every schedule that the workspace's zone or days off bear on.

use super::{
    insert_runs,
    retime::{Notice, Progress, Retiming},
};
use crate::{
    db::{Sql, Tx},
    error::Result,
    scheduler::{Schedule, claim, schedule::days_off},
    sql,
    workspace::Settings,
};

const ROWS_AT_ONCE: usize = 1000;
/// A schedule that is further behind is left to the pods, which record a backlog in several
/// transactions.
const MOST_OVERDUE: usize = 100;

/// Call it in the transaction that changes the settings, before they are stored.
pub async fn realign(tx: &Tx, before: &Settings, after: &Settings) -> Result<Vec<Notice>> {
    let (old_days_off, new_days_off) = (days_off(before), days_off(after));
    // Those that are due are locked too: a claim under way would give them a next time by the old
    // settings.
    let affected =
        || sql!("kind <> 'chore' AND broken IS NULL AND (zone IS NULL OR on_days_off <> 'run')");
    let schedules =
        Schedule::select_without_payload(tx, sql!("$1 ORDER BY name :lock", affected())).await?;
    let mut all_progress = Progress::select(tx, affected()).await?;
    let now = tx.now().await?;

    let mut notices = Vec::new();
    for schedules in schedules.chunks(ROWS_AT_ONCE) {
        let (mut runs, mut moves, mut progresses) = (Vec::new(), Vec::new(), Vec::new());
        for schedule in schedules {
            let Some((plan, mut progress)) =
                schedule.plan().ok().zip(all_progress.remove(&schedule.id))
            else {
                continue;
            };
            // What came due by the old settings is claimed by them.
            let due = claim::due(schedule, now, before, &old_days_off, MOST_OVERDUE).ok();
            let Some(due) = due.filter(|due| due.next_at.is_none_or(|next_at| next_at > now))
            else {
                continue;
            };
            progress.count(&due.occurrences);

            let old = Some(plan.timetable(before, &old_days_off));
            let new = plan.timetable(after, &new_days_off);
            let retimed = Retiming {
                schedule,
                progress: &progress,
                old,
                new,
                now,
                from_now: false,
            }
            .outcome();
            let recorded = due.occurrences.into_iter().chain(retimed.missed());
            runs.extend(recorded.map(|(time, status)| (schedule.id, time, status)));
            moves.push(sql!(
                "($1, $2, $3, $4)",
                schedule.id,
                retimed.next_at,
                retimed.skip_at,
                retimed.paused_until
            ));
            progresses.push(retimed.progress);
            notices.extend(retimed.notices);
        }
        for insert in runs
            .chunks(ROWS_AT_ONCE)
            .filter_map(|runs| insert_runs(runs.iter().copied()))
        {
            tx.run(insert).await?;
        }
        if !moves.is_empty() {
            tx.run(Progress::store(&progresses)).await?;
            tx.run(sql!(
                "UPDATE schedules SET next_at = moved.column2, skip_at = moved.column3, paused_until = moved.column4,
                     revision = revision + 1
                 FROM ($1) AS moved WHERE id = moved.column1",
                Sql::rows(moves)
            ))
            .await?;
        }
    }
    Ok(notices)
}
