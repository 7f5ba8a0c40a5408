//! Adding runs, and finding out whether any work is due.

use sea_orm::sea_query::{ExprTrait, Func, Query, SelectStatement};

use super::schedules::{self, is_maintenance};
use crate::{
    clock::Time,
    db::prelude::*,
    error::Result,
    outbox,
    scheduler::{
        RunId, ScheduleId, ScheduleName, Status,
        entities::{
            run::{ActiveModel, Column, Entity},
            schedule,
        },
    },
    workspace::settings,
};

/// The statuses of a run that has not ended. The index `runs_live` holds just those.
pub(super) const LIVE: [Status; 2] = [Status::Pending, Status::Running];
/// The column `request` of an occurrence, which nobody asked for with Run now.
pub(super) const NO_REQUEST: &str = "";

pub(super) fn is_live() -> Expr {
    is_any(Column::Status, LIVE)
}

/// The run is pending and its backoff is over, or it is running and its lease has run out.
pub(super) fn is_due() -> Expr {
    is_live().and(col(Column::DueAt).lte(now()))
}

pub(super) fn is_manual() -> Expr {
    col(Column::Request).ne(literal(NO_REQUEST))
}

/// Joins a run to its schedule.
pub(super) fn is_of_schedule() -> Expr {
    col(Column::Schedule).eq(col(schedule::Column::Id))
}

/// An occurrence that is about to be recorded.
#[derive(Clone, Copy)]
pub struct NewRun {
    pub schedule: ScheduleId,
    pub scheduled_for: Time,
    pub status: Status,
}

/// Adds the runs that were missed or skipped to the metrics. The others count when they end.
pub fn count_ended(runs: &[NewRun]) {
    for run in runs.iter().filter(|run| run.status != Status::Pending) {
        run.status.count();
    }
}

/// Records occurrences. Runs are unique on schedule and time, which holds even where a lock did
/// not.
pub fn insert(runs: &[NewRun]) -> Write {
    let rows = runs.iter().map(|run| ActiveModel {
        schedule: Set(run.schedule),
        scheduled_for: Set(run.scheduled_for),
        status: Set(run.status),
        ..Default::default()
    });
    Insert::many(rows)
        .set(Column::ClaimedAt, now())
        .set(Column::DueAt, now())
        .only_if(is_unfinished_maintenance(given(Column::Schedule)).not())
        .or_ignore()
        .into()
}

/// Whether the schedule is a recurring maintenance job whose last run has not ended. Another run
/// behind that one would only do the same again.
fn is_unfinished_maintenance(schedule: Expr) -> Expr {
    let mut unfinished = select(Column::Id, is_live());
    unfinished
        .inner_join(schedule::Entity, is_of_schedule())
        .and_where(col(Column::Schedule).eq(schedule))
        .and_where(is_maintenance())
        .and_where(schedule::Column::Cron.is_not_null());
    Expr::exists(unfinished)
}

/// Adds a run for this moment. Changes no row if `request` has added one already.
pub fn insert_manual(schedule: ScheduleId, request: &str) -> Write {
    let run = ActiveModel {
        schedule: Set(schedule),
        request: Set(request.to_owned()),
        status: Set(Status::Pending),
        ..Default::default()
    };
    Insert::one(run)
        .set(Column::ScheduledFor, now())
        .set(Column::ClaimedAt, now())
        .set(Column::DueAt, now())
        .or_ignore()
        .into()
}

/// Ends the schedule's live runs, whose pods then commit nothing more.
pub fn abort(schedule: ScheduleId) -> Write {
    Entity::update_many()
        .col_expr(Column::Status, literal(Status::Failed))
        .filter(Column::Schedule.eq(schedule))
        .filter(is_live())
        .into()
}

pub fn ids_of(schedule: ScheduleId) -> SelectStatement {
    select(Column::Id, Column::Schedule.eq(schedule))
}

/// Of the schedule's `latest` runs, those with a post that can be taken back, newest first.
pub async fn with_channel_post(db: &Conn, name: &ScheduleName, latest: u64) -> Result<Vec<RunId>> {
    let mut newest = select(Column::Id, col(Column::Schedule).eq(schedules::id_of(name)));
    newest
        .order_by(Column::ScheduledFor, sea_orm::Order::Desc)
        .limit(latest);
    let query = Entity::find()
        .select_only()
        .column(Column::Id)
        .filter(col(Column::Id).in_subquery(newest))
        .filter(outbox::has_channel_post(col(Column::Id)))
        .order_by_desc(Column::ScheduledFor);
    db.fetch_all("find the runs that can be retracted", query.read_tuple())
        .await
}

/// Locks the run's row and changes nothing in it. It touches no row unless the run is of this
/// schedule and has a post that can be taken back, so it can head a [`Commit`].
pub fn lock_with_channel_post(name: &ScheduleName, run: RunId) -> Write {
    Entity::update_many()
        .col_expr(Column::Status, col(Column::Status))
        .filter(Column::Id.eq(run))
        .filter(col(Column::Schedule).eq(schedules::id_of(name)))
        .filter(outbox::has_channel_post(col(Column::Id)))
        .into()
}

/// What the runner has to do, and when.
#[derive(FromQueryResult)]
pub struct Outlook {
    pub now: Time,
    /// When the first schedule is due, which may be in the past.
    pub next_at: Option<Time>,
    pub has_due_runs: bool,
}

/// The only statement of an idle pod's scheduler.
pub async fn outlook(db: &Conn) -> Result<Outlook> {
    let mut first_due = Query::select();
    first_due
        .expr(Func::min(col(schedule::Column::NextAt)))
        .from(schedule::Entity);
    let mut query = Query::select();
    query
        .expr_as(now(), "now")
        .expr_as(first_due, "next_at")
        .expr_as(exists(Entity, is_due()), "has_due_runs");
    db.fetch_one("look for due schedules and runs", query.read_as())
        .await
}

/// The database's time and the settings' revision, in one round trip.
pub async fn time_and_settings_revision(tx: &Tx) -> Result<(Time, i64)> {
    let mut query = Query::select();
    query.expr(now()).expr(settings::revision());
    tx.fetch_one("read the time of a claim", query.read_tuple())
        .await
}
