//! What became of each occurrence.

use chrono::TimeDelta;
use serde::Serialize;

use super::{
    RunId, ScheduleId, ScheduleName, Status,
    entities::{run, schedule},
};
use crate::{
    clock::Time,
    db::{Sql, expr, prelude::*},
    error::Result,
    record, sql,
};

pub const KEPT_FOR: TimeDelta = TimeDelta::days(90);
const CHORES_KEPT_FOR: TimeDelta = TimeDelta::days(2);

record! {
    #[derive(Clone, Debug, Serialize)]
    pub struct Occurrence {
        pub id: RunId,
        #[serde(skip)]
        pub schedule: ScheduleId,
        pub scheduled_for: Time,
        pub status: Status,
        /// Started by Run now.
        pub manual: bool,
        pub claimed_at: Time,
        pub started_at: Option<Time>,
        pub finished_at: Option<Time>,
        pub region: Option<String>,
        pub error: Option<String>,
        /// How many messages it made, and where they are now. The rest expired or were taken back.
        pub messages: i64,
        pub delivered: i64,
        pub waiting: i64,
        pub parked: i64,
    }
}

/// Newest first.
pub async fn of(db: &Conn, schedule: ScheduleId, limit: i64) -> Result<Vec<Occurrence>> {
    select(
        db,
        sql!(
            "schedule = $1 ORDER BY scheduled_for DESC LIMIT $2",
            schedule,
            limit
        ),
    )
    .await
}

/// The latest occurrence of each of these schedules.
pub async fn latest(db: &Conn, schedules: &[ScheduleId]) -> Result<Vec<Occurrence>> {
    let newest = sql!(
        "id IN (SELECT (SELECT id FROM runs WHERE schedule = schedules.id ORDER BY scheduled_for DESC LIMIT 1)
                FROM schedules WHERE id IN $1)",
        Sql::list(schedules)
    );
    select(db, newest).await
}

async fn select(db: &Conn, rest: Sql) -> Result<Vec<Occurrence>> {
    let count = |states| {
        sql!(
            "(SELECT count(*) FROM outbox WHERE run = runs.id AND $1)",
            sql!(states)
        )
    };
    db.all(sql!(
        "SELECT id, schedule, scheduled_for, status, request <> '' AS manual, claimed_at, started_at, finished_at,
             region, error, $2 AS messages, $3 AS delivered, $4 AS waiting, $5 AS parked
         FROM runs WHERE $1",
        rest,
        count("TRUE"),
        count("state = 'sent'"),
        count("state IN ('queued', 'sending', 'unsure')"),
        count("state = 'parked'")
    ))
    .await
}

/// When the oldest occurrence that is due and has not started was due.
pub async fn oldest_overdue(db: &Conn) -> Result<Option<Time>> {
    db.value(sql!(
        "SELECT min(due) FROM (
             SELECT min(next_at) AS due FROM schedules WHERE next_at <= :now
             UNION ALL
             SELECT min(scheduled_for) FROM runs WHERE status IN ('pending', 'running') AND (status = 'pending' OR due_at <= :now)
         ) AS overdue"
    ))
    .await
}

pub fn prune() -> [Sql; 2] {
    let old = sql!(
        "status NOT IN ('pending', 'running') AND claimed_at < :now - CASE
             WHEN schedule IN (SELECT id FROM schedules WHERE kind = 'chore') THEN $2 ELSE $1 END",
        KEPT_FOR,
        CHORES_KEPT_FOR
    );
    let deferred = sql!(
        "DELETE FROM schedules WHERE kind = 'chore' AND cron IS NULL AND next_at IS NULL
             AND NOT EXISTS (SELECT 1 FROM runs WHERE schedule = schedules.id)"
    );
    [
        sql!("DELETE FROM runs WHERE $1", Sql::batch_of("runs", old)),
        deferred,
    ]
}

/// Of the schedule's `count` latest runs, those that meet a condition on their id, newest first.
pub async fn latest_runs_where(
    db: &Conn,
    name: &ScheduleName,
    count: u64,
    condition: impl FnOnce(Expr) -> Expr,
) -> Result<Vec<RunId>> {
    let mut latest = expr::select(run::Column::Id, is_of_schedule(name));
    latest
        .order_by(run::Column::ScheduledFor, sea_orm::Order::Desc)
        .limit(count);
    let chosen = run::Entity::find()
        .select_only()
        .column(run::Column::Id)
        .filter(run::Column::Id.in_subquery(latest))
        .filter(condition(col(run::Column::Id)))
        .order_by_desc(run::Column::ScheduledFor);
    db.fetch_all("read a schedule's latest runs", chosen.read_tuple())
        .await
}

/// A write that changes nothing, but locks the run's row if it is of this schedule. It can head a
/// [`Commit`] that acts on the run's messages.
pub fn lock_run(name: &ScheduleName, run: RunId) -> Write {
    run::Entity::update_many()
        .col_expr(run::Column::Status, col(run::Column::Status))
        .filter(run::Column::Id.eq(run))
        .filter(is_of_schedule(name))
        .into()
}

fn is_of_schedule(name: &ScheduleName) -> Expr {
    let id = lookup(
        schedule::Column::Id,
        schedule::Column::Name.eq(name.clone()),
    );
    sea_orm::ExprTrait::eq(col(run::Column::Schedule), id)
}
