//! Reading and pruning the runs that are on record.

use sea_orm::{
    Select,
    sea_query::{ExprTrait, Func, Order, Query},
};

use super::{
    runs::{is_live, is_manual, is_of_schedule},
    schedules::is_maintenance,
};
use crate::{
    clock::Time,
    db::prelude::*,
    error::Result,
    outbox::{self, Progress},
    scheduler::{
        ScheduleId, Status,
        entities::{
            run::{Column, Entity},
            schedule,
        },
        history::{KEPT_FOR, MAINTENANCE_KEPT_FOR, Occurrence},
    },
};

/// A schedule's history, newest first.
pub async fn of(db: &Conn, schedule: ScheduleId, limit: i64) -> Result<Vec<Occurrence>> {
    let query = find_occurrences()
        .filter(Column::Schedule.eq(schedule))
        .order_by_desc(Column::ScheduledFor)
        .limit(limit.unsigned_abs());
    db.fetch_all("read a schedule's history", query.read_as())
        .await
}

/// The latest occurrence of each of these schedules.
pub async fn latest(db: &Conn, schedules: &[ScheduleId]) -> Result<Vec<Occurrence>> {
    let mut newest_run = select(Column::Id, is_of_schedule());
    newest_run
        .order_by(Column::ScheduledFor, Order::Desc)
        .limit(1);
    let mut newest_runs = Query::select();
    newest_runs
        .expr(newest_run)
        .from(schedule::Entity)
        .and_where(one_of(schedule::Column::Id, schedules.iter().copied()));
    let query = find_occurrences().filter(col(Column::Id).in_subquery(newest_runs));
    db.fetch_all("read the schedules' last runs", query.read_as())
        .await
}

fn find_occurrences() -> Select<Entity> {
    let count = |progress| outbox::count_of_run(col(Column::Id), progress);
    Entity::find()
        .expr_as(is_manual(), "manual")
        .expr_as(count(Progress::Any), "messages")
        .expr_as(count(Progress::Sent), "delivered")
        .expr_as(count(Progress::Pending), "waiting")
        .expr_as(count(Progress::Parked), "parked")
}

/// The time of the oldest occurrence that is due, and that no pod is working on.
pub async fn oldest_overdue(db: &Conn) -> Result<Option<Time>> {
    let next_at = || col(schedule::Column::NextAt);
    let mut unclaimed = Query::select();
    unclaimed
        .expr(Func::min(next_at()))
        .from(schedule::Entity)
        .and_where(next_at().lte(now()));

    let has_no_lease = is(Column::Status, Status::Pending).or(col(Column::DueAt).lte(now()));
    let mut unattended = Query::select();
    unattended
        .expr(Func::min(col(Column::ScheduledFor)))
        .from(Entity)
        .and_where(is_live())
        .and_where(has_no_lease);

    let mut both = Query::select();
    both.expr(unclaimed).expr(unattended);
    let (unclaimed, unattended): (Option<Time>, Option<Time>) = db
        .fetch_one("find the oldest overdue run", both.read_tuple())
        .await?;
    Ok(unclaimed.into_iter().chain(unattended).min())
}

/// Deletes old runs, and then the deferred jobs that have none left. Repeat each until it changes
/// no row.
pub fn prune() -> [Write; 2] {
    let maintenance = select(schedule::Column::Id, is_maintenance());
    let oldest_kept = if_else(
        col(Column::Schedule).in_subquery(maintenance),
        ago(MAINTENANCE_KEPT_FOR),
        ago(KEPT_FOR),
    );
    let is_old = is_live().not().and(col(Column::ClaimedAt).lt(oldest_kept));
    let old_runs = Entity::delete_many().filter(in_batch(Column::Id, is_old));

    let finished_jobs = schedule::Entity::delete_many()
        .filter(is_maintenance())
        .filter(schedule::Column::Cron.is_null())
        .filter(schedule::Column::NextAt.is_null())
        .filter(exists(Entity, is_of_schedule()).not());
    [old_runs.into(), finished_jobs.into()]
}
