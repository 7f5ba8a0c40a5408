//! Setting parked messages going again, or giving up on them.

use sea_orm::{
    UpdateMany,
    sea_query::{ExprTrait, Order},
};

use super::{
    adds_a_message, exists_other, finish_as, is_parked, is_pending, is_queued_or_parked,
    listing::Entry, other, settling::PARENT_PARKED,
};
use crate::{
    db::prelude::*,
    ids::ChannelId,
    outbox::{
        Op, State,
        entities::message::{Column, Entity},
    },
};

/// Queues a parked message again, with its thread.
pub fn retry(entry: &Entry) -> Write {
    let state = if_else(is_parked(), revived_state(), col(Column::State));
    retry_thread(entry).col_expr(Column::State, state).into()
}

/// [`retry`] in another channel, where no earlier attempt can have left a copy. A reply that is
/// being sent to the old channel loses its claim.
pub fn retry_in(entry: &Entry, channel: &ChannelId) -> Write {
    retry_thread(entry)
        .col_expr(Column::State, literal(State::Queued))
        .col_expr(Column::Attempt, col(Column::Attempt).add(literal(1)))
        .col_expr(Column::Lane, Expr::val(channel))
        .col_expr(Column::Conversation, Expr::val(channel))
        .col_expr(Column::Channel, Expr::val(channel))
        .col_expr(Column::ThreadTs, Expr::null())
        .into()
}

/// Cancels a message that Slack does not have, and the replies that were parked with it.
pub fn give_up(entry: &Entry) -> Write {
    let is_its_reply = Column::Target.eq(&entry.key).and(waited_for_parent());
    finish_as(literal(State::Cancelled))
        .filter(is_queued_or_parked())
        .filter(Column::Id.eq(entry.id).or(is_its_reply))
        .into()
}

/// Moves the oldest batch of a channel's messages to its new id, which sharing a channel can give
/// it. Repeat it until it changes no row.
///
/// What was parked because the old id vanished goes out after all. A send to the old id that is
/// under way loses its claim, so that it cannot park the message afterwards.
pub fn follow_channel(old: &ChannelId, new: &ChannelId) -> Write {
    let mut batch = select(Column::Id, Column::Conversation.eq(old));
    batch
        .order_by_expr(col(Column::Id), Order::Asc)
        .limit(BATCH_SIZE);

    let has_lost_its_channel = is(Column::Error, "channel_not_found").or(waited_for_parent());
    let revives = is_parked().and(has_lost_its_channel);
    let state = Expr::case(revives.clone(), revived_state())
        .case(is(Column::State, State::Sending), literal(State::Unsure))
        .finally(col(Column::State));
    Entity::update_many()
        .col_expr(Column::Conversation, Expr::val(new))
        .col_expr(Column::Channel, Expr::val(new))
        .col_expr(
            Column::Lane,
            if_else(Column::Lane.eq(old), new, col(Column::Lane)),
        )
        .col_expr(Column::DueAt, if_else(revives, now(), col(Column::DueAt)))
        .col_expr(Column::State, state.into())
        .filter(Column::Conversation.eq(old))
        // Without this, a move to the same id would be repeated for ever.
        .filter(Expr::val(old).ne(new))
        .filter(col(Column::Id).in_subquery(batch))
        .into()
}

/// An admin who retries a message wants it sent, however late. That goes for its replies too, which
/// may not have been parked yet.
fn retry_thread(entry: &Entry) -> UpdateMany<Entity> {
    let is_parked_root = other(Column::Id)
        .eq(entry.id)
        .and(other(Column::State).eq(literal(State::Parked)));
    let is_its_reply = Condition::all()
        .add(Column::Target.eq(&entry.key))
        .add(is(Column::Op, Op::Sweep).not())
        .add(is_pending().or(is_parked().and(waited_for_parent())))
        .add(exists_other(is_parked_root));
    let in_thread = Condition::any()
        .add(Column::Id.eq(entry.id).and(is_parked()))
        .add(is_its_reply);
    Entity::update_many()
        .col_expr(
            Column::DueAt,
            if_else(is_parked(), now(), col(Column::DueAt)),
        )
        .col_expr(Column::ExpiresAt, Expr::null())
        .col_expr(Column::Failures, literal(0))
        .col_expr(Column::Resends, literal(0))
        .col_expr(Column::Takeovers, literal(0))
        .col_expr(Column::Error, Expr::null())
        .filter(in_thread)
}

/// A message that was parked while in doubt is reconciled before it is sent.
fn revived_state() -> Expr {
    let is_in_doubt = Column::LookSince.is_not_null().and(adds_a_message());
    if_else(is_in_doubt, literal(State::Unsure), literal(State::Queued))
}

fn waited_for_parent() -> Expr {
    is(Column::Error, PARENT_PARKED)
}
