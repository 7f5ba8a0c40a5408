//! Taking and keeping the lease on a message.

use chrono::TimeDelta;
use sea_orm::{
    DbBackend, UpdateMany,
    sea_query::{BinOper, ExprTrait, Func, IntoIden, LockBehavior, LockType, Query},
};

use super::{
    heads::{Head, is_obsolete},
    pace,
};
use crate::{
    clock::Time,
    db::prelude::*,
    error::Result,
    ids::{ChannelId, FileId, Ts},
    outbox::{
        Key, MessageId, Op, Recipient, State, Subject,
        entities::message::{Column, Entity},
        pace::Rate,
    },
    workspace::pods::continuity,
};

/// How long after its claim or last renewal a message may be taken over by another pod.
pub const LEASE: TimeDelta = TimeDelta::seconds(15);
/// How long a post that Slack took may need to show in the conversation.
const SETTLING: TimeDelta = TimeDelta::seconds(10);
/// A longer payload is read apart. PostgreSQL holds a claim's locks, the budget's among them, until
/// the reply is written, so the reply must fit the socket's buffers even if the pod is frozen.
const LONGEST_INLINE_PAYLOAD_BYTES: i64 = 4096;

/// A stored message, as the sender works with it.
#[derive(Clone, FromQueryResult)]
pub struct Row {
    pub id: MessageId,
    pub key: Key,
    pub op: Op,
    pub state: State,
    pub conversation: Recipient,
    pub channel: Option<ChannelId>,
    pub thread_ts: Option<Ts>,
    pub target: Option<Key>,
    pub subject: Option<Subject>,
    pub attempt: i64,
    pub failures: i64,
    pub resends: i64,
    pub takeovers: i64,
    pub created_at: Time,
    pub expires_at: Option<Time>,
    pub look_since: Option<Time>,
    pub file: Option<FileId>,
    pub ts: Option<Ts>,
    /// Set while a send that the database has forgotten may still be on its way.
    pub unsettled_until: Option<Time>,
    /// Read it with [`payload`].
    inline_payload: Option<String>,
}

impl Row {
    pub fn is_pending(&self) -> bool {
        State::PENDING.contains(&self.state)
    }

    fn columns() -> impl Iterator<Item = Expr> {
        let stored = [
            Column::Id,
            Column::Key,
            Column::Op,
            Column::State,
            Column::Conversation,
            Column::Channel,
            Column::ThreadTs,
            Column::Target,
            Column::Subject,
            Column::Attempt,
            Column::Failures,
            Column::Resends,
            Column::Takeovers,
            Column::CreatedAt,
            Column::ExpiresAt,
            Column::LookSince,
            Column::File,
            Column::Ts,
        ];
        let settled_at = continuity::last_loss().add((LEASE + SETTLING).num_milliseconds());
        let unsettled_until = Expr::case(settled_at.clone().gt(now()), settled_at);
        let payload_bytes = Func::cust("octet_length").arg(col(Column::Payload));
        let is_short = payload_bytes.lte(literal(LONGEST_INLINE_PAYLOAD_BYTES));
        let inline_payload = Expr::case(is_short, col(Column::Payload));
        let computed = [
            named(unsettled_until, "unsettled_until"),
            named(inline_payload, "inline_payload"),
        ];
        stored.into_iter().map(Expr::col).chain(computed)
    }

    /// The fence: true only while nobody has claimed or settled the message since it was read. The
    /// key is compared too, since after a failover the id may have gone to another message.
    pub(super) fn is_unchanged(&self) -> Condition {
        Condition::all()
            .add(Column::Id.eq(self.id))
            .add(Column::Key.eq(&self.key))
            .add(Column::Attempt.eq(self.attempt))
            .add(Column::State.eq(self.state))
    }
}

/// `value AS name`, which `RETURNING` has no method for.
fn named(value: impl Into<Expr>, name: &'static str) -> Expr {
    value
        .into()
        .binary(BinOper::As, Expr::col(name.into_iden()))
}

pub async fn find(db: &Conn, key: &Key) -> Result<Option<Row>> {
    let row = Query::select()
        .exprs(Row::columns())
        .from(Entity)
        .and_where(Column::Key.eq(key))
        .take();
    db.fetch_optional("read a message", row.read_as()).await
}

/// Takes a call from the budget for each of `heads`, as far as it goes, and leases that many from
/// the front. It leaves out any that has changed since it was read, and all unless `may_claim`
/// holds.
pub async fn claim(db: &Conn, rate: Rate, heads: &[&Head], may_claim: Expr) -> Result<Vec<Row>> {
    let lease: Write = if db.engine() == DbBackend::Postgres {
        // The server may be in another region, so both steps share one round trip.
        let (take_budget, granted) = pace::take_as_step(rate, heads.len());
        let is_granted = position_among(heads).lte(granted);
        let mut lease = lease(heads, may_claim.and(is_granted)).into_query();
        lease.with_cte(take_budget);
        lease.into()
    } else {
        let granted = pace::take(db, rate, heads.len()).await?;
        if granted == 0 {
            return Ok(Vec::new());
        }
        // Slack may ask for a pause between the two statements.
        let is_open = pace::is_blocked(rate.budget).not();
        lease(&heads[..granted], may_claim.and(is_open)).into()
    };
    db.fetch_all("claim messages", lease.returning(Row::columns()).read_as())
        .await
}

fn lease(heads: &[&Head], condition: Expr) -> UpdateMany<Entity> {
    // What the claim is for was decided from the state that was read. A message that has since
    // gone from queued to in doubt must not be sent without being reconciled.
    let in_doubt = heads.iter().filter(|head| head.state != State::Queued);
    let is_as_read = if_else(
        one_of(Column::Id, in_doubt.map(|head| head.id)),
        is_any(Column::State, [State::Sending, State::Unsure]),
        is(Column::State, State::Queued).and(is_obsolete().not()),
    );
    let mut free = select(
        Column::Id,
        one_of(Column::Id, heads.iter().map(|head| head.id)),
    );
    free.and_where(col(Column::DueAt).lte(now()))
        .and_where(condition)
        .and_where(is_as_read)
        .lock_with_behavior(LockType::Update, LockBehavior::SkipLocked);

    let is_takeover = if_else(is(Column::State, State::Sending), literal(1), literal(0));
    Entity::update_many()
        .col_expr(Column::Takeovers, col(Column::Takeovers).add(is_takeover))
        .col_expr(Column::State, literal(State::Sending))
        .col_expr(Column::Attempt, col(Column::Attempt).add(literal(1)))
        .col_expr(Column::DueAt, takeover_time())
        .col_expr(Column::LookSince, coalesce([col(Column::LookSince), now()]))
        .filter(col(Column::Id).in_subquery(free))
}

/// On PostgreSQL, a message's position in `heads`, counted from 1.
fn position_among(heads: &[&Head]) -> Expr {
    let ids: Vec<String> = heads.iter().map(|head| head.id.to_string()).collect();
    let array = Expr::val(format!("{{{}}}", ids.join(","))).cast_as("BIGINT[]");
    Func::cust("array_position")
        .args([array, col(Column::Id)])
        .into()
}

/// When another pod may reconcile a message that is leased now.
fn takeover_time() -> Expr {
    after(LEASE + SETTLING)
}

/// A claimed message's payload, as JSON. Fails if the claim is lost.
pub async fn payload(db: &Conn, row: &Row) -> Result<Option<String>> {
    if row.inline_payload.is_some() {
        return Ok(row.inline_payload.clone());
    }
    let payload = select(Column::Payload, row.is_unchanged());
    db.fetch_one("read a claimed message's payload", payload.read_tuple())
        .await
}

pub async fn attachment(db: &Conn, row: &Row) -> Result<Vec<u8>> {
    let bytes = select(Column::Attachment, Column::Id.eq(row.id));
    db.fetch_one("read a message's attachment", bytes.read_tuple())
        .await
}

/// Extends the lease. Like the next two, it changes no row if the claim is lost.
pub fn renew(row: &Row) -> Write {
    renewal(row).col_expr(Column::Error, Expr::null()).into()
}

/// Extends the lease, and stores where a staged file is about to be shared.
pub fn remember_staged_file(row: &Row, file: &FileId, channel: &ChannelId) -> Write {
    renewal(row)
        .col_expr(Column::File, Expr::val(file))
        .col_expr(Column::Channel, Expr::val(channel))
        .into()
}

/// Extends the lease, and has the next attempt stage the file again.
pub fn forget_staged_file(row: &Row) -> Write {
    renewal(row).col_expr(Column::File, Expr::null()).into()
}

fn renewal(row: &Row) -> UpdateMany<Entity> {
    Entity::update_many()
        .col_expr(Column::DueAt, takeover_time())
        .filter(row.is_unchanged())
}
