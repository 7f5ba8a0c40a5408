//! Removing rows: by age, and when a person is erased.

use chrono::TimeDelta;
use sea_orm::sea_query::ExprTrait;

use super::is_pending;
use crate::{
    db::prelude::*,
    ids::UserId,
    outbox::{
        Op, State,
        entities::message::{Column, Entity},
    },
};

/// How long a finished message keeps its row, and so how long its key prevents a second one.
pub const KEPT_FOR: TimeDelta = TimeDelta::days(90);

/// Removes a batch of old rows. A sent message with a subject keeps its row, without its text, so
/// that it can still be changed or retracted.
pub fn prune() -> Write {
    let cannot_change = Condition::any()
        .add(Column::Subject.is_null())
        .add(is(Column::State, State::Sent).not())
        .add(is(Column::Op, Op::Update));
    let old = Condition::all()
        .add(col(Column::CreatedAt).lt(ago(KEPT_FOR)))
        .add(is_pending().not())
        .add(cannot_change);
    Entity::delete_many()
        .filter(in_batch(Column::Id, old))
        .into()
}

/// Removes a batch of the messages to a person, in any state. Repeat it until it changes no row.
pub fn erase_conversation(person: &UserId) -> Write {
    Entity::delete_many()
        .filter(in_batch(Column::Id, Column::Conversation.eq(person)))
        .into()
}
