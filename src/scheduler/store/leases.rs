//! Taking a lease on a run, and the fenced writes of the pod that holds it.

use chrono::TimeDelta;
use sea_orm::{
    UpdateMany,
    sea_query::{
        BinOper, CommonTableExpression, ExprTrait, LockBehavior, LockType, Order, Query,
        SelectStatement,
    },
};

use super::{
    runs::{LIVE, NO_REQUEST, is_due, is_manual, is_of_schedule},
    schedules::is_maintenance,
};
use crate::{
    db::prelude::*,
    error::Result,
    scheduler::{
        Jobs, Run, Status,
        entities::{
            run::{Column, Entity},
            schedule,
        },
    },
    workspace::{Ctx, pods::continuity},
};

/// How long after its last renewal a run may be taken over by another pod.
pub const LEASE: TimeDelta = TimeDelta::seconds(20);

/// The name under which a statement knows the other runs of a run's schedule.
const SIBLING: &str = "sibling";

/// Takes a lease on up to `limit` due runs, oldest first, in one statement.
pub async fn start_due_runs(ctx: &Ctx, jobs: &Jobs, limit: u64) -> Result<Vec<Run>> {
    // Materialised, because PostgreSQL could run a subquery again for each row, and so pass the
    // limit.
    let mut chosen = CommonTableExpression::new();
    chosen
        .table_name("chosen")
        .materialized(true)
        .query(lock_startable(ctx, jobs, limit));
    let mut chosen_ids = Query::select();
    chosen_ids.column(Column::Id).from("chosen");

    // A run that is still `running` has lost its pod, which counts as a failure.
    let new_failures = if_else(is(Column::Status, Status::Running), literal(1), literal(0));
    let mut start = Entity::update_many()
        .col_expr(Column::Status, literal(Status::Running))
        .col_expr(Column::Attempt, col(Column::Attempt).add(literal(1)))
        .col_expr(Column::Failures, col(Column::Failures).add(new_failures))
        .col_expr(Column::StartedAt, now())
        .col_expr(Column::DueAt, after(LEASE))
        .col_expr(Column::Region, Expr::val(ctx.config.region.to_string()))
        .filter(col(Column::Id).in_subquery(chosen_ids))
        .into_query();
    start.with_cte(chosen);
    let started = Write::from(start).returning(fields_of_run());
    ctx.db
        .fetch_all("start the due runs", started.read_as())
        .await
}

/// A run whose job this pod lacks is left to a newer pod. None is chosen after a failover, until a
/// pod has recovered from it.
fn lock_startable(ctx: &Ctx, jobs: &Jobs, limit: u64) -> SelectStatement {
    let mut startable = select(Column::Id, is_due());
    startable
        .and_where(of_schedule(col(schedule::Column::Job)).is_in(jobs.names()))
        .and_where(continuity::holds(ctx))
        .and_where(waits_for_sibling().not())
        .order_by(Column::Id, Order::Asc)
        .limit(limit)
        .lock_with_behavior(LockType::Update, LockBehavior::SkipLocked);
    startable
}

/// A schedule's runs go one at a time, and in order.
fn waits_for_sibling() -> Expr {
    let is_running = sibling(Column::Status).eq(literal(Status::Running));
    let is_ahead = sibling(Column::Id)
        .lt(col(Column::Id))
        .and(is(Column::Status, Status::Pending));
    let is_another = sibling(Column::Id).ne(col(Column::Id));
    has_live_sibling(is_another.and(is_running.or(is_ahead)))
}

/// Whether it is an occurrence, and a later occurrence is waiting too.
fn is_overtaken() -> Expr {
    let is_later = sibling(Column::Id).gt(col(Column::Id));
    let is_occurrence = sibling(Column::Request).eq(literal(NO_REQUEST));
    is(Column::Request, NO_REQUEST).and(has_live_sibling(is_later.and(is_occurrence)))
}

fn has_live_sibling(condition: Expr) -> Expr {
    let mut siblings = Query::select();
    siblings
        .expr(literal(1))
        .from_as(Entity, SIBLING)
        .and_where(sibling(Column::Schedule).eq(col(Column::Schedule)))
        .and_where(sibling(Column::Status).is_in(LIVE.map(literal)))
        .and_where(condition);
    Expr::exists(siblings)
}

fn sibling(column: Column) -> Expr {
    col_of(SIBLING, column)
}

/// A value from the row of the run's schedule. It is a subquery and no join, so that the schedule's
/// row is not locked with the run's.
fn of_schedule(value: Expr) -> Expr {
    let mut query = Query::select();
    query
        .expr(value)
        .from(schedule::Entity)
        .and_where(is_of_schedule());
    query.into()
}

/// The fields of [`Run`], by name.
fn fields_of_run() -> impl Iterator<Item = Expr> {
    let in_doubt = col(Column::ScheduledFor).lte(continuity::in_doubt_until());
    let fields = [
        ("id", col(Column::Id)),
        ("schedule", of_schedule(col(schedule::Column::Name))),
        ("scheduled_for", col(Column::ScheduledFor)),
        ("job", of_schedule(col(schedule::Column::Job))),
        ("payload", of_schedule(col(schedule::Column::Payload))),
        ("catch_up", of_schedule(col(schedule::Column::CatchUp))),
        ("is_maintenance", of_schedule(is_maintenance())),
        ("is_manual", is_manual()),
        ("in_doubt", in_doubt),
        ("started_at", col(Column::StartedAt)),
        ("overtaken", is_overtaken()),
        ("attempt", col(Column::Attempt)),
        ("failures", col(Column::Failures)),
    ];
    fields
        .into_iter()
        .map(|(name, value)| value.binary(BinOper::As, Expr::col(name)))
}

/// An update of the run that changes no row once its lease is lost.
///
/// The attempt is the fencing token. The start is compared too, since after a failover the same id
/// and attempt can be given out again.
fn fenced(run: &Run) -> UpdateMany<Entity> {
    Entity::update_many()
        .filter(Column::Id.eq(run.id))
        .filter(Column::Attempt.eq(run.attempt))
        .filter(Column::StartedAt.eq(run.started_at))
        .filter(is(Column::Status, Status::Running))
}

pub fn renew(run: &Run) -> Write {
    fenced(run).col_expr(Column::DueAt, after(LEASE)).into()
}

pub fn succeed(run: &Run) -> Write {
    ended(run, Status::Succeeded)
        .col_expr(Column::Error, literal(None::<String>))
        .into()
}

/// Without an `error`, the one of its last failure stays.
pub fn end(run: &Run, status: Status, error: Option<&str>) -> Write {
    match error {
        Some(error) => ended(run, status)
            .col_expr(Column::Error, Expr::val(error))
            .into(),
        None => ended(run, status).into(),
    }
}

/// Fails the run with the error of its last failure, or with `fallback` if it has none.
pub fn fail_with_last_error(run: &Run, fallback: &str) -> Write {
    let error = coalesce([col(Column::Error), Expr::val(fallback)]);
    ended(run, Status::Failed)
        .col_expr(Column::Error, error)
        .into()
}

fn ended(run: &Run, status: Status) -> UpdateMany<Entity> {
    fenced(run)
        .col_expr(Column::Status, literal(status))
        .col_expr(Column::FinishedAt, now())
}

/// Gives up the lease, so that any pod can start the run again at once.
pub fn release(run: &Run) -> Write {
    fenced(run)
        .col_expr(Column::Status, literal(Status::Pending))
        .col_expr(Column::DueAt, now())
        .into()
}

/// Gives up the lease after an error. `failures` is the new total.
pub fn retry_after(run: &Run, delay: TimeDelta, failures: i64, error: &str) -> Write {
    fenced(run)
        .col_expr(Column::Status, literal(Status::Pending))
        .col_expr(Column::DueAt, after(delay))
        .col_expr(Column::Failures, Expr::val(failures))
        .col_expr(Column::Error, Expr::val(error))
        .into()
}
