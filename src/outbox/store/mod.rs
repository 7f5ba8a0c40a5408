//! Every statement on the outbox's tables, and the expressions that several of them share.

pub mod claiming;
pub mod enqueue;
pub mod heads;
pub mod listing;
pub mod pace;
pub mod parkings;
pub mod queries;
pub mod recovery;
pub mod retention;
pub mod retraction;
pub mod revival;
pub mod settling;

use sea_orm::{
    UpdateMany, Value,
    sea_query::{ExprTrait, Func, Query, UnionType},
};

use super::{
    Key, Op, State, Subject,
    entities::message::{Column, Entity},
};
use crate::db::prelude::*;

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

/// Slack does not have the message, and no pod is working on it.
fn is_queued_or_parked() -> Expr {
    is_any(Column::State, [State::Queued, State::Parked])
}

/// See [`Op::adds_a_message`].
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

/// Within [`exists_other`], a column of the other message.
fn other(column: Column) -> Expr {
    col_of("other", column)
}

/// Whether another message meets `condition`, which may compare it with the statement's own row.
fn exists_other(condition: Expr) -> Expr {
    let mut others = Query::select();
    others
        .expr(literal(1))
        .from_as(Entity, "other")
        .and_where(condition);
    Expr::exists(others)
}

/// An update that ends a message in `state` and erases its content, which may be a private note or
/// a coupon code.
fn finish_as(state: Expr) -> UpdateMany<Entity> {
    Entity::update_many()
        .col_expr(Column::State, state)
        .col_expr(Column::Payload, Expr::null())
        .col_expr(Column::Attachment, Expr::null())
}

/// How many messages meet `condition`.
fn count(condition: Expr) -> Expr {
    Query::select()
        .expr(Func::count(literal(1)))
        .from(Entity)
        .and_where(condition)
        .take()
        .into()
}
