//! What other modules may ask about their messages.
//!
//! Those that return an [`Expr`] go into the caller's own statement, which saves a round trip.

use sea_orm::sea_query::{ExprTrait, Func, Query, UnionType};

use super::{adds_a_message, count, is_parked, is_pending, is_pending_or_sent, is_post_about};
use crate::{
    clock::Time,
    db::prelude::*,
    error::Result,
    ids::ChannelId,
    outbox::{
        Key, Op, Recipient, State,
        entities::message::{Column, Entity},
    },
};

/// Which of a run's messages [`count_of_run`] counts.
#[derive(Clone, Copy, Debug)]
pub enum Progress {
    Any,
    Sent,
    Pending,
    Parked,
}

/// Whether Slack has the message with this key.
pub fn is_sent(key: Expr) -> Expr {
    exists(Entity, sent_with_key(key))
}

/// Whether the message with this key had arrived by `time`.
pub fn was_sent_by(key: Expr, time: Expr) -> Expr {
    exists(
        Entity,
        sent_with_key(key).and(col(Column::SentAt).lte(time)),
    )
}

/// False for a message that is parked, has expired or was given up on.
pub fn is_sent_or_pending(key: Expr) -> Expr {
    exists(Entity, col(Column::Key).eq(key).and(is_pending_or_sent()))
}

/// How many posts and files the bot has sent into the thread of the message with this key.
pub fn count_sent_under(key: Expr) -> Expr {
    let in_thread = col(Column::Target).eq(key).and(adds_a_message());
    count(in_thread.and(is(Column::State, State::Sent)))
}

/// How many messages of a scheduled run have come this far.
pub fn count_of_run(run: Expr, progress: Progress) -> Expr {
    let of_run = col(Column::Run).eq(run);
    count(match progress {
        Progress::Any => of_run,
        Progress::Sent => of_run.and(is(Column::State, State::Sent)),
        Progress::Pending => of_run.and(is_pending()),
        Progress::Parked => of_run.and(is_parked()),
    })
}

/// Whether a run has a post that [`retract_channel_posts`](crate::outbox::retract_channel_posts)
/// would take back.
pub fn has_channel_post(run: Expr) -> Expr {
    let is_gone = is_any(
        Column::State,
        [State::Expired, State::Cancelled, State::Retracted],
    );
    exists(Entity, goes_to_a_channel_from(run).and(is_gone.not()))
}

/// The recipients of those messages that Slack has or may yet get, oldest first.
pub async fn recipients_of<'a>(
    db: &Conn,
    keys: impl IntoIterator<Item = &'a Key>,
) -> Result<Vec<(Key, Recipient)>> {
    let states = State::PENDING
        .into_iter()
        .chain([State::Sent, State::Parked]);
    let recipients = Entity::find()
        .select_only()
        .columns([Column::Key, Column::Conversation])
        .filter(one_of(Column::Key, keys))
        .filter(is_any(Column::State, states))
        .order_by_asc(Column::Id);
    db.fetch_all("read where messages went", recipients.read_tuple())
        .await
}

/// The channels for which a post with this kind of subject is pending or parked.
pub async fn channels_awaiting(db: &Conn, subject_kind: &'static str) -> Result<Vec<ChannelId>> {
    let channels =
        |state: Expr| select(Column::Conversation, state.and(is_post_about(subject_kind)));
    let mut awaiting = channels(is_pending());
    awaiting.union(UnionType::Distinct, channels(is_parked()));
    db.fetch_all(
        "list the channels with waiting posts",
        awaiting.read_tuple(),
    )
    .await
}

/// Every deletion that was queued before this time has had its turn.
pub async fn deletions_done_until(db: &Conn) -> Result<Time> {
    let oldest_pending = coalesce([Func::min(col(Column::CreatedAt)).into(), now()]);
    let done_until = Query::select()
        .expr(least(now(), oldest_pending))
        .from(Entity)
        .and_where(is_pending())
        .and_where(is(Column::Op, Op::Delete))
        .take();
    db.fetch_one("find the oldest pending deletion", done_until.read_tuple())
        .await
}

/// A run's messages to channels. What it has sent to people, such as a reminder, is theirs.
pub(super) fn goes_to_a_channel_from(run: Expr) -> Expr {
    let initial = Func::cust("substr").args([col(Column::Conversation), literal(1), literal(1)]);
    let is_channel = initial.is_in([literal("C"), literal("G")]);
    col(Column::Run).eq(run).and(is_channel)
}

fn sent_with_key(key: Expr) -> Expr {
    col(Column::Key).eq(key).and(is(Column::State, State::Sent))
}
