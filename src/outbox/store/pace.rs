//! The budgets' rows.

use std::time::Duration;

use chrono::TimeDelta;
use sea_orm::{
    UpdateMany,
    sea_query::{CommonTableExpression, ExprTrait, Query},
};

use crate::{
    db::prelude::*,
    error::Result,
    outbox::{
        entities::budget::{Column, Entity},
        pace::{Budget, Rate},
    },
};

/// Takes up to `wanted` calls from a budget, and tells how many were granted.
pub async fn take(db: &Conn, rate: Rate, wanted: usize) -> Result<usize> {
    let grant = Write::from(grant(rate, wanted)).returning([col(Column::Granted)]);
    let granted: Option<i64> = db
        .fetch_optional("take from a budget", grant.read_tuple())
        .await?;
    Ok(granted.and_then(|calls| calls.try_into().ok()).unwrap_or(0))
}

/// [`take`] as a step of a larger statement, which only PostgreSQL allows. The expression reads how
/// many calls were granted, and is null for none.
pub(super) fn take_as_step(rate: Rate, wanted: usize) -> (CommonTableExpression, Expr) {
    const NAME: &str = "taken";
    let mut grant = grant(rate, wanted).into_query();
    grant.returning_col(Column::Granted);
    let mut step = CommonTableExpression::new();
    step.table_name(NAME).query(grant);
    let granted = Query::select().column(Column::Granted).from(NAME).take();
    (step, granted.into())
}

/// Stops every pod from using a budget for a while.
pub async fn block(db: &Conn, budget: Budget, wait: Duration) -> Result<()> {
    let until = after(TimeDelta::from_std(wait)?);
    let block = Entity::update_many()
        .col_expr(
            Column::BlockedUntil,
            greatest(col(Column::BlockedUntil), until),
        )
        .filter(Column::Budget.eq(budget));
    db.execute("block a budget", block).await?;
    Ok(())
}

pub(super) fn is_blocked(budget: Budget) -> Expr {
    exists(
        Entity,
        Column::Budget
            .eq(budget)
            .and(col(Column::BlockedUntil).gt(now())),
    )
}

/// `next_at` is when the calls granted so far would have gone at an even pace. It may run one burst
/// ahead of the clock.
fn grant(rate: Rate, wanted: usize) -> UpdateMany<Entity> {
    let next_free = greatest(col(Column::NextAt), now());
    let horizon = now().add(rate.burst * rate.interval_millis);
    let available = horizon.sub(next_free.clone()).div(rate.interval_millis);
    let granted = least(wanted as i64, available.clone());
    Entity::update_many()
        .col_expr(Column::Granted, granted.clone())
        .col_expr(
            Column::NextAt,
            next_free.add(granted.mul(rate.interval_millis)),
        )
        .filter(Column::Budget.eq(rate.budget))
        .filter(col(Column::BlockedUntil).lte(now()))
        .filter(available.gt(literal(0)))
}
