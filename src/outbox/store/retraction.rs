//! Taking messages back, and replacing their words.
//!
//! A retraction is two writes, to be applied in order. The first queues a deletion of each message,
//! and the second cancels those that still wait.

use sea_orm::sea_query::{ExprTrait, Order, SelectStatement};

use super::{
    adds_a_message, either, exists_other, finish_as, is_parked, is_pending_or_parked,
    is_pending_or_sent, is_post_about, is_queued_or_parked, other, queries::goes_to_a_channel_from,
};
use crate::{
    db::prelude::*,
    ids::ChannelId,
    outbox::{
        Key, Op, Priority, State, Subject,
        entities::message::{Column, Entity},
        message::Payload,
    },
    slack::Content,
};

/// Takes back every message on these subjects: what waits is cancelled, and what Slack has is
/// deleted.
pub fn retract(subjects: &[Subject]) -> [Write; 2] {
    retract_matching(one_of(Column::Subject, subjects))
}

/// Takes back every message on `subject`, and those with these keys.
pub fn retract_parts(subject: &Subject, keys: impl IntoIterator<Item = Key>) -> [Write; 2] {
    retract_matching(either(
        Column::Subject.eq(subject),
        one_of(Column::Key, keys),
    ))
}

/// Takes back what a scheduled run posted in channels.
pub fn retract_channel_posts(run: impl Into<Expr>) -> [Write; 2] {
    retract_matching(goes_to_a_channel_from(run.into()))
}

/// Takes back the messages of these runs that are not yet known to have arrived.
pub fn retract_unsent_of_runs(runs: SelectStatement) -> [Write; 2] {
    let unsent = is(Column::State, State::Sent).not();
    retract_matching(unsent.and(col(Column::Run).in_subquery(runs)))
}

/// [`retract`] for any number of subjects. Repeat each write until it changes no row.
pub fn retract_in_batches(subjects: SelectStatement) -> [Write; 2] {
    let on_subjects = col(Column::Subject).in_subquery(subjects);
    let needs_deletion = is_pending_or_sent().and(has_deletion().not());
    let needs_cancelling = is_queued_or_parked().or(has_update_with_text());
    [
        queue_deletions(newest_batch(on_subjects.clone().and(needs_deletion))),
        cancel(newest_batch(on_subjects.and(needs_cancelling))),
    ]
}

/// Gives up on the parked posts with this kind of subject.
pub fn cancel_parked_posts(subject_kind: &'static str) -> Write {
    cancel(is_parked().and(is_post_about(subject_kind)))
}

/// Gives up on the posts with this kind of subject that are queued or parked for a channel.
pub fn cancel_posts_in(subject_kind: &'static str, channel: &ChannelId) -> Write {
    let waiting = Column::Conversation.eq(channel).and(is_queued_or_parked());
    cancel(waiting.and(is_post_about(subject_kind)))
}

/// The columns by which [`cancel_parked_where`] chooses messages.
pub struct ParkedColumns {
    pub key: Expr,
    pub recipient: Expr,
    pub queued_at: Expr,
}

/// Gives up on the parked posts and files that meet `condition`.
pub fn cancel_parked_where(condition: impl FnOnce(&ParkedColumns) -> Expr) -> Write {
    let columns = ParkedColumns {
        key: col(Column::Key),
        recipient: col(Column::Conversation),
        queued_at: col(Column::CreatedAt),
    };
    finish_as(literal(State::Cancelled))
        .filter(is_parked())
        .filter(adds_a_message())
        .filter(condition(&columns))
        .into()
}

/// Replaces the bytes of the unsent files on `subject`.
///
/// What an earlier attempt staged in Slack is forgotten, unless that attempt may have shared it:
/// then only the staged file's id can prevent a second copy.
pub fn replace_files(subject: &Subject, bytes: Vec<u8>) -> Write {
    let is_certainly_unsent = is_queued_or_parked().and(Column::LookSince.is_null());
    let staged = if_else(is_certainly_unsent, Expr::null(), col(Column::File));
    Entity::update_many()
        .col_expr(Column::Attachment, Expr::val(bytes))
        .col_expr(Column::File, staged)
        .filter(Column::Subject.eq(subject))
        .filter(is(Column::Op, Op::Upload))
        .filter(is_pending_or_parked())
        .into()
}

/// Replaces the words of an unsent message and of its earlier updates, so that the old words
/// neither go out nor stay here. It goes before a [`Message::update`](crate::outbox::Message).
///
/// An earlier update that Slack refused is cancelled instead.
pub fn reword(key: &Key, content: Content) -> Write {
    let is_update = is(Column::Op, Op::Update);
    let is_refused_update = is_update.clone().and(is_parked());
    let payload = if_else(
        is_refused_update.clone(),
        Expr::null(),
        Json(Payload::Content(content)),
    );
    let state = if_else(
        is_refused_update,
        literal(State::Cancelled),
        col(Column::State),
    );
    Entity::update_many()
        .col_expr(Column::Payload, payload)
        .col_expr(Column::State, state)
        .filter(either(
            Column::Key.eq(key),
            Column::Target.eq(key).and(is_update),
        ))
        .filter(is_pending_or_parked())
        .into()
}

fn retract_matching(condition: Expr) -> [Write; 2] {
    [queue_deletions(condition.clone()), cancel(condition)]
}

/// Waiting messages get a deletion too, since one may be claimed before it is cancelled. The newest
/// is deleted first, so that a thread's replies go before its root.
fn queue_deletions(condition: Expr) -> Write {
    let mut originals = select(Column::Id, condition);
    originals
        .and_where(adds_a_message())
        .and_where(is_pending_or_sent())
        .order_by_expr(col(Column::Id), Order::Desc);
    Insert::<Entity>::from_select(originals)
        .set(Column::Key, key_of_deletion())
        .set(Column::Op, literal(Op::Delete))
        .set(Column::Lane, col(Column::Lane))
        .set(Column::Conversation, col(Column::Conversation))
        .set(Column::Target, col(Column::Key))
        .set(Column::Payload, Json(Payload::Nothing))
        .set(Column::Priority, literal(Priority::Reply as i64))
        .set(Column::State, literal(State::Queued))
        .set(Column::CreatedAt, now())
        .set(Column::DueAt, now())
        .on_conflict(OnConflict::column(Column::Key).do_nothing())
        .into()
}

/// Cancels the messages that meet `condition`, and their updates.
fn cancel(condition: Expr) -> Write {
    let is_update = is(Column::Op, Op::Update);
    let keys = select(Column::Key, condition.clone());
    let is_their_update = is_update.clone().and(col(Column::Target).in_subquery(keys));
    // An update that is on its way is cancelled too, or Slack's refusal of it would park its text.
    let is_update_under_way = is_update.and(is_any(Column::State, [State::Sending, State::Unsure]));
    finish_as(literal(State::Cancelled))
        .filter(either(condition, is_their_update))
        .filter(is_any(Column::Op, [Op::Post, Op::Upload, Op::Update]))
        .filter(is_queued_or_parked().or(is_update_under_way))
        .into()
}

fn newest_batch(condition: Expr) -> Expr {
    let mut batch = select(Column::Id, condition);
    batch
        .order_by_expr(col(Column::Id), Order::Desc)
        .limit(BATCH_SIZE);
    col(Column::Id).in_subquery(batch)
}

fn key_of_deletion() -> Expr {
    concat(literal("delete:"), col(Column::Key))
}

fn has_deletion() -> Expr {
    exists_other(other(Column::Key).eq(key_of_deletion()))
}

fn has_update_with_text() -> Expr {
    let is_update_with_text = other(Column::Target)
        .eq(col(Column::Key))
        .and(other(Column::Op).eq(literal(Op::Update)))
        .and(other(Column::Payload).is_not_null());
    exists_other(is_update_with_text)
}
