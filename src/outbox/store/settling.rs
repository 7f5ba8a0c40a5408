//! The writes that end a claim. Each is fenced: it changes no row if the claim has been lost.
//!
//! The last three change the claimed message's target, and go into the same commit.

use chrono::TimeDelta;
use sea_orm::{UpdateMany, sea_query::ExprTrait};

use super::{claiming::Row, exists_other, finish_as, other};
use crate::{
    clock::Time,
    db::prelude::*,
    outbox::{
        Key, State,
        claim::Claim,
        entities::message::{Column, Entity},
        message::Payload,
    },
    slack::{Content, Posted},
};

/// The error of a message that is parked only because its thread's root is.
pub(super) const PARENT_PARKED: &str = "parent_parked";

/// When a message that goes back to waiting is due again.
#[derive(Clone, Copy)]
pub enum Due {
    /// At once, ahead of everything that was queued after it.
    InItsOldPlace,
    After(TimeDelta),
    At(Time),
}

impl From<Due> for Expr {
    fn from(due: Due) -> Self {
        match due {
            Due::InItsOldPlace => col(Column::CreatedAt),
            Due::After(delay) => after(delay),
            Due::At(time) => Self::val(time),
        }
    }
}

/// Slack has the message, at this place.
pub fn sent_at(row: &Row, at: &Posted) -> Write {
    finish(row, State::Sent, now())
        .col_expr(Column::Channel, Expr::val(&at.channel))
        .col_expr(Column::Ts, Expr::val(&at.ts))
        .into()
}

/// An operation that has no place of its own took effect.
pub fn done(row: &Row) -> Write {
    finish(row, State::Sent, now()).into()
}

pub fn cancel(row: &Row) -> Write {
    finish(row, State::Cancelled, Expr::null()).into()
}

pub fn wait(row: &Row, state: State, due: Due) -> Write {
    waiting(row, state, due).into()
}

/// Reconciling has shown that Slack does not have the message.
pub fn queue_again(row: &Row) -> Write {
    waiting(row, State::Queued, Due::InItsOldPlace)
        .col_expr(Column::Resends, col(Column::Resends).add(literal(1)))
        .into()
}

/// The call failed, and certainly had no effect.
pub fn retry_later(claim: &Claim, due: Due, error: &str) -> Write {
    let retry = waiting(&claim.row, claim.waiting_state(), due)
        .col_expr(Column::LookSince, Expr::val(claim.in_doubt_since()));
    count_failure(retry, error)
}

/// The call may have had its effect. `due_at` stays where the claim put it: past the lease and the
/// settling time.
pub fn leave_in_doubt(row: &Row, error: &str) -> Write {
    count_failure(
        fenced(row).col_expr(Column::State, literal(State::Unsure)),
        error,
    )
}

pub fn park(claim: &Claim, reason: &str) -> Write {
    parking(claim, literal(State::Parked), reason).into()
}

/// Parks a reply together with its thread's root. If the root has been retried since it was read,
/// the reply goes on waiting instead, since nothing would revive it.
pub fn park_with_parent(claim: &Claim) -> Write {
    let is_parked_parent = other(Column::Key)
        .eq(col(Column::Target))
        .and(other(Column::State).eq(literal(State::Parked)));
    let state = if_else(
        exists_other(is_parked_parent),
        literal(State::Parked),
        claim.waiting_state(),
    );
    parking(claim, state, PARENT_PARKED)
        .col_expr(Column::DueAt, now())
        .into()
}

/// Gives an unsent message the content of its update, in case an admin retries it.
pub fn reword_target(target: &Row, content: Content) -> Write {
    Entity::update_many()
        .col_expr(Column::Payload, Expr::val(Json(Payload::Content(content))))
        .filter(Column::Id.eq(target.id))
        .filter(is_any(
            Column::State,
            [State::Parked, State::Queued, State::Unsure],
        ))
        .into()
}

/// Ends a message whose deletion has been carried out.
pub fn retract_target(target: &Row) -> Write {
    let was_sent = is(Column::State, State::Sent);
    finish_as(if_else(
        was_sent,
        literal(State::Retracted),
        literal(State::Cancelled),
    ))
    .filter(Column::Id.eq(target.id))
    .filter(is_any(Column::State, [State::Sent, State::Parked]))
    .into()
}

pub fn count_late_copies(target: &Key, deleted: i64) -> Write {
    Entity::update_many()
        .col_expr(Column::LateCopies, col(Column::LateCopies).add(deleted))
        .filter(Column::Key.eq(target))
        .into()
}

fn fenced(row: &Row) -> UpdateMany<Entity> {
    Entity::update_many().filter(row.is_unchanged())
}

fn finish(row: &Row, state: State, sent_at: Expr) -> UpdateMany<Entity> {
    finish_as(literal(state))
        .col_expr(Column::SentAt, sent_at)
        .col_expr(Column::Error, Expr::null())
        .filter(row.is_unchanged())
}

fn waiting(row: &Row, state: State, due: Due) -> UpdateMany<Entity> {
    fenced(row)
        .col_expr(Column::State, Expr::val(state))
        .col_expr(Column::DueAt, due.into())
}

fn parking(claim: &Claim, state: Expr, reason: &str) -> UpdateMany<Entity> {
    fenced(&claim.row)
        .col_expr(Column::State, state)
        .col_expr(Column::Error, Expr::val(reason))
        .col_expr(Column::LookSince, Expr::val(claim.in_doubt_since()))
}

fn count_failure(update: UpdateMany<Entity>, error: &str) -> Write {
    update
        .col_expr(Column::Failures, col(Column::Failures).add(literal(1)))
        .col_expr(Column::Error, Expr::val(error))
        .into()
}
