//! Finding what may go next. A lane's *head* is its first pending message, and only heads are
//! claimed, which keeps each conversation in order.

use chrono::TimeDelta;
use sea_orm::sea_query::{
    Asterisk, ExprTrait, Func, LockBehavior, LockType, Order, OverStatement, Query,
    SelectStatement, UnionType, WindowStatement,
};
use strum::VariantArray;

use super::{adds_a_message, exists_other, finish_as, is_pending, other};
use crate::{
    db::prelude::*,
    error::Result,
    outbox::{
        MessageId, Op, Priority, State,
        entities::message::{Column, Entity},
    },
};

/// How many heads of each budget a round reads, so that a backlog on one budget hides nothing that
/// waits for another.
const HEADS_AT_ONCE: u64 = 128;

/// A lane's head that is due.
#[derive(FromQueryResult)]
pub struct Head {
    pub id: MessageId,
    pub op: Op,
    pub state: State,
    pub takeovers: i64,
    pub is_threaded: bool,
    /// See [`is_obsolete`].
    pub is_obsolete: bool,
    /// Its conversation has had a post too recently.
    pub is_too_soon: bool,
}

impl Head {
    /// The head that [`enqueue_and_find_ready`] has reported.
    pub fn of_ready_post(id: MessageId) -> Self {
        Self {
            id,
            op: Op::Post,
            state: State::Queued,
            takeovers: 0,
            is_threaded: false,
            is_obsolete: false,
            is_too_soon: false,
        }
    }
}

/// Runs an insert of messages. For each new one, tells whether it is *ready*: a reply that someone
/// waits for, and that [`due`] would now give as a head that may go.
pub async fn enqueue_and_find_ready(
    db: &Conn,
    insert: Write,
    gap_between_posts: TimeDelta,
) -> Result<Vec<(MessageId, bool)>> {
    // PostgreSQL's subquery does not see the rows that its own statement inserts, and SQLite's does.
    let is_head = coalesce([head_of(col(Column::Lane)), col(Column::Id)]).eq(col(Column::Id));
    let is_ready = is(Column::Op, Op::Post)
        .and(is(Column::State, State::Queued))
        .and(is(Column::Priority, Priority::Reply as i64))
        .and(is_head)
        .and(follows_a_post_within(gap_between_posts).not());
    let added = insert.returning([col(Column::Id), is_ready]);
    db.fetch_all("queue messages", added.read_tuple()).await
}

/// The due heads, the most urgent first, or none unless `may_claim` holds.
///
/// A lane is as urgent as its most urgent message, so a reply pulls along the reminder that is
/// ahead of it. Among equals the longest due goes first, so that those which keep failing take
/// their turn behind the rest.
pub async fn due(db: &Conn, gap_between_posts: TimeDelta, may_claim: Expr) -> Result<Vec<Head>> {
    let is_too_soon = is(Column::Op, Op::Post)
        .and(is(Column::State, State::Queued))
        .and(follows_a_post_within(gap_between_posts));
    let heads = Query::select()
        .exprs([Column::Id, Column::Op, Column::State, Column::Takeovers].map(col))
        .expr_as(is_threaded(), "is_threaded")
        .expr_as(is_obsolete(), "is_obsolete")
        .expr_as(is_too_soon, "is_too_soon")
        .from_subquery(ranked_heads(), "ranked")
        .inner_join(Entity, col(Column::Id).eq(col_of("ranked", Column::Id)))
        .and_where(Expr::col(("ranked", "place")).lte(HEADS_AT_ONCE))
        .and_where(may_claim)
        .order_by_expr(col_of("ranked", Column::Priority), Order::Asc)
        .order_by_expr(col(Column::DueAt), Order::Asc)
        .order_by_expr(col(Column::Id), Order::Asc)
        .take();
    db.fetch_all("read the outbox", heads.read_as()).await
}

/// Ends every obsolete message, as expired or cancelled.
pub async fn discard_obsolete(db: &Conn) -> Result<()> {
    let mut obsolete = select(Column::Id, is_pending().and(is_obsolete()));
    obsolete.lock_with_behavior(LockType::Update, LockBehavior::SkipLocked);
    let state = if_else(
        has_expired(),
        literal(State::Expired),
        literal(State::Cancelled),
    );
    let discard = finish_as(state).filter(col(Column::Id).in_subquery(obsolete));
    db.execute("discard obsolete messages", discard).await?;
    Ok(())
}

/// Each due head's id, its lane's priority, and its `place` among the heads that need the same
/// budget.
fn ranked_heads() -> SelectStatement {
    let lanes = Query::select()
        .expr_as(head_of(col_of("waiting", Column::Lane)), Column::Id)
        .expr_as(
            Func::min(col_of("waiting", Column::Priority)),
            Column::Priority,
        )
        .from_subquery(worth_ranking(), "waiting")
        .add_group_by([col_of("waiting", Column::Lane)])
        .take();
    let by_budget = WindowStatement::new()
        .add_partition_by(col(Column::Op))
        .add_partition_by(is(Column::State, State::Queued))
        .add_partition_by(is_threaded())
        .order_by_expr(col_of("lanes", Column::Priority), Order::Asc)
        .order_by_expr(col(Column::DueAt), Order::Asc)
        .order_by_expr(col(Column::Id), Order::Asc)
        .take();
    Query::select()
        .expr(col(Column::Id))
        .expr(col_of("lanes", Column::Priority))
        .expr_window_as(Func::cust("row_number"), by_budget, "place")
        .from_subquery(lanes, "lanes")
        .inner_join(Entity, col(Column::Id).eq(col_of("lanes", Column::Id)))
        .and_where(col(Column::DueAt).lte(now()))
        // An operation that only a newer version knows is left to that version's pods.
        .and_where(is_any(Column::Op, Op::VARIANTS.iter().copied()))
        .take()
}

/// The due messages, but of the bulk only the first heads in each state, so that a long backlog
/// makes no round dearer.
fn worth_ranking() -> SelectStatement {
    let not_bulk = Priority::VARIANTS
        .iter()
        .filter(|priority| **priority != Priority::Bulk)
        .map(|priority| *priority as i64);
    let bulk = State::PENDING.map(|state| (UnionType::All, first_bulk_heads(state)));
    due_messages()
        .and_where(is_any(Column::Priority, not_bulk))
        .unions(bulk)
        .take()
}

fn first_bulk_heads(state: State) -> SelectStatement {
    // This limit only keeps the planners from looking up every message's head before they sort.
    const ANY_NUMBER: u64 = 1_000_000;
    let bulk = due_messages()
        .and_where(is(Column::Priority, Priority::Bulk as i64))
        .and_where(opt_in_index_key(Column::State).eq(literal(state)))
        .order_by_expr(col(Column::DueAt), Order::Asc)
        .order_by_expr(col(Column::Id), Order::Asc)
        .limit(ANY_NUMBER)
        .take();
    let heads = Query::select()
        .column(Asterisk)
        .from_subquery(bulk, "bulk")
        .and_where(col_of("bulk", Column::Id).eq(head_of(col_of("bulk", Column::Lane))))
        .limit(HEADS_AT_ONCE)
        .take();
    // SQLite allows no limit directly on a member of a union.
    Query::select()
        .column(Asterisk)
        .from_subquery(heads, "heads")
        .take()
}

/// Reads the partial index `outbox_by_urgency`.
fn due_messages() -> SelectStatement {
    Query::select()
        .exprs([Column::Id, Column::Lane, Column::Priority].map(col))
        .from(Entity)
        .and_where(opt_in_index_key(Column::State).is_in(State::PENDING.map(literal)))
        .and_where(col(Column::DueAt).lte(now()))
        .take()
}

/// The id of a lane's head. It reads the partial index `outbox_live`.
fn head_of(lane: Expr) -> Expr {
    let head = |column| col_of("head", column);
    // A plain `min(id)` could be planned as a walk along the primary key, through everything that
    // was ever sent.
    let first_id = Func::min(head(Column::Id).add(literal(0)));
    Query::select()
        .expr(first_id)
        .from_as(Entity, "head")
        .and_where(head(Column::Lane).eq(lane))
        .and_where(head(Column::State).is_in(State::PENDING.map(literal)))
        .take()
        .into()
}

/// Whether the message belongs in a thread. A sweep's target is not its thread's root.
fn is_threaded() -> Expr {
    let has_parent = Column::Target
        .is_not_null()
        .and(is(Column::Op, Op::Sweep).not());
    Column::ThreadTs.is_not_null().or(has_parent)
}

fn follows_a_post_within(gap: TimeDelta) -> Expr {
    let is_recent_post = other(Column::Conversation)
        .eq(col(Column::Conversation))
        .and(other(Column::SentAt).gt(ago(gap)))
        .and(other(Column::Op).eq(literal(Op::Post)));
    exists_other(is_recent_post)
}

/// Whether a queued message has lost its purpose, and must not be sent.
pub(super) fn is_obsolete() -> Expr {
    let is_overruled = Expr::case(adds_a_message(), is_retracted())
        .case(is(Column::Op, Op::Delete), target_never_went_out())
        .finally(is_superseded());
    let has_expired = coalesce([has_expired(), literal(false)]);
    is(Column::State, State::Queued).and(has_expired.or(is_overruled))
}

/// Null for a message that never expires.
fn has_expired() -> Expr {
    col(Column::ExpiresAt).lte(now())
}

fn is_retracted() -> Expr {
    let is_deletion = other(Column::Op).eq(literal(Op::Delete));
    exists_other(other(Column::Target).eq(col(Column::Key)).and(is_deletion))
}

fn target_never_went_out() -> Expr {
    let is_unsent = other(Column::State).is_in([State::Cancelled, State::Expired].map(literal));
    exists_other(other(Column::Key).eq(col(Column::Target)).and(is_unsent))
}

/// An update gives way to a later update of the same message, and a sweep to a later sweep of the
/// same conversation.
fn is_superseded() -> Expr {
    let covers_it = other(Column::Op)
        .eq(literal(Op::Update))
        .or(other(Column::Conversation).eq(col(Column::Conversation)));
    let is_successor = other(Column::Target)
        .eq(col(Column::Target))
        .and(other(Column::Op).eq(col(Column::Op)))
        .and(other(Column::Id).gt(col(Column::Id)))
        .and(covers_it);
    exists_other(is_successor)
}
