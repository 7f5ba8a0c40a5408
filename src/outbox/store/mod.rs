//! Every statement on the outbox's tables, and the expressions that several of them share.

pub mod enqueue;
pub mod queries;
pub mod retention;
pub mod retraction;

use sea_orm::{
    UpdateMany, Value,
    sea_query::{ExprTrait, Query, SelectStatement, UnionType},
};

use super::{
    Key, Op, State, Subject,
    entities::message::{Column, Entity},
};
use crate::db::prelude::*;

/// How many messages one statement of a repeated write changes.
const BATCH_SIZE: u64 = 5000;

impl From<&Key> for Value {
    fn from(key: &Key) -> Self {
        key.clone().into()
    }
}

impl From<&Subject> for Value {
    fn from(subject: &Subject) -> Self {
        subject.clone().into()
    }
}

impl Subject {
    /// [`Subject::new`] within a statement, for an id that the statement reads.
    pub fn expr(kind: &'static str, id: Expr) -> Expr {
        concat(literal(Self::new(kind, "")), id.cast_as("TEXT"))
    }
}

/// Matches the partial index `outbox_live`.
fn is_pending() -> Expr {
    is_any(Column::State, State::PENDING)
}

/// Matches the partial index `outbox_parked`.
fn is_parked() -> Expr {
    is(Column::State, State::Parked)
}

/// Slack has the message, or will have it unless something goes wrong.
fn is_pending_or_sent() -> Expr {
    is_any(
        Column::State,
        State::PENDING.into_iter().chain([State::Sent]),
    )
}

fn is_pending_or_parked() -> Expr {
    is_any(
        Column::State,
        State::PENDING.into_iter().chain([State::Parked]),
    )
}

/// A post or an upload: the operations that would make a second message if they were repeated.
fn adds_a_message() -> Expr {
    is_any(Column::Op, [Op::Post, Op::Upload])
}

/// A post whose subject is of this kind.
fn is_post_about(subject_kind: &'static str) -> Expr {
    let any_of_kind = Subject::new(subject_kind, "%");
    is(Column::Op, Op::Post).and(Column::Subject.like(any_of_kind.0))
}

/// `first OR second`, spelled as a union so that each side uses its own index. SQLite would use
/// neither for an `OR`.
fn either(first: Expr, second: Expr) -> Expr {
    let mut ids = select(Column::Id, first);
    ids.union(UnionType::All, select(Column::Id, second));
    col(Column::Id).in_subquery(ids)
}

/// `SELECT column FROM outbox AS alias WHERE condition`, for a subquery that compares other
/// messages with the one that the statement is looking at.
fn select_other(alias: &'static str, column: Column, condition: Expr) -> SelectStatement {
    Query::select()
        .expr(col_of(alias, column))
        .from_as(Entity, alias)
        .and_where(condition)
        .take()
}

/// An update that ends a message in `state` and erases its content, which may be a private note or
/// a coupon code.
fn finish_as(state: Expr) -> UpdateMany<Entity> {
    Entity::update_many()
        .col_expr(Column::State, state)
        .col_expr(Column::Payload, Expr::null())
        .col_expr(Column::Attachment, Expr::null())
}
