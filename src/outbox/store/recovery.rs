//! For a database that may have forgotten which of its waiting messages were sent.

use sea_orm::sea_query::ExprTrait;

use super::{adds_a_message, is_parked, is_pending};
use crate::{
    db::prelude::*,
    error::Result,
    outbox::{
        Op, State,
        entities::message::{Column, Entity},
    },
};

/// Parks the waiting files that cannot be reconciled, and returns how many there were. Slack knows
/// a file only by the id that it got when it was staged, and these have none on record.
pub async fn park_files(tx: &Conn, reason: &str) -> Result<u64> {
    let park = Entity::update_many()
        .col_expr(Column::State, literal(State::Parked))
        .col_expr(Column::Error, Expr::val(reason))
        .filter(is(Column::Op, Op::Upload))
        .filter(Column::File.is_null())
        .filter(is_pending());
    tx.execute("park the files in doubt", park).await
}

/// Has every waiting post and file reconciled before it is sent, and returns how many there were.
pub async fn reconcile_before_sending(tx: &Conn) -> Result<u64> {
    // An admin may have retried a parked message in the forgotten time, so the next retry must
    // reconcile it first.
    let doubt_parked = Entity::update_many()
        .col_expr(Column::LookSince, col(Column::CreatedAt))
        .filter(is_parked().and(adds_a_message()));
    tx.execute("put parked messages in doubt", doubt_parked)
        .await?;

    // `due_at` stays, so that a send under way keeps its time to settle.
    let first_send = coalesce([col(Column::LookSince), col(Column::CreatedAt)]);
    let doubt_pending = Entity::update_many()
        .col_expr(Column::State, literal(State::Unsure))
        .col_expr(Column::LookSince, least(first_send, col(Column::CreatedAt)))
        .filter(is_pending().and(adds_a_message()));
    tx.execute("put waiting messages in doubt", doubt_pending)
        .await
}
