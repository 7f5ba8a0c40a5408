//! Reading the outbox for admins and operators.

use sea_orm::{
    Select,
    sea_query::{ExprTrait, Func, Query},
};
use serde::Serialize;

use super::{count, either, is_parked, is_pending};
use crate::{
    clock::Time,
    db::prelude::*,
    error::Result,
    outbox::{
        Key, MessageId, Op, Recipient, State,
        entities::message::{Column, Entity},
    },
    refusal,
};

/// A message without its text, which admins may not read.
#[derive(Clone, Debug, Serialize, DerivePartialModel)]
#[sea_orm(entity = "Entity")]
pub struct Entry {
    pub id: MessageId,
    pub key: Key,
    pub op: Op,
    pub conversation: Recipient,
    pub state: State,
    pub error: Option<String>,
    pub created_at: Time,
    pub sent_at: Option<Time>,
    pub late_copies: i64,
    /// Whether it belongs to a scheduled occurrence, rather than to a person.
    #[sea_orm(from_expr = "Column::Run.is_not_null()")]
    pub scheduled: bool,
}

impl Entry {
    /// Whether a retry may send it to another channel. A DM is private, and an update or a deletion
    /// must go where its message is.
    pub fn can_move(&self) -> bool {
        matches!(self.conversation, Recipient::Channel(_)) && self.op.adds_a_message()
    }
}

#[derive(FromQueryResult)]
pub struct Backlog {
    pub waiting: i64,
    /// When the oldest waiting message was queued.
    pub oldest: Option<Time>,
    pub parked: i64,
}

/// Where [`open_page`] starts.
#[derive(Clone, Copy)]
pub enum Page {
    First,
    After(MessageId),
    Before(MessageId),
}

/// Parked messages first, then waiting ones, each newest first. With `everything`, finished ones
/// too.
pub async fn list(db: &Conn, everything: bool, limit: i64) -> Result<Vec<Entry>> {
    let entries = if everything { all() } else { open() };
    let entries = entries
        .order_by_desc(is_parked())
        .order_by_desc(Column::Id)
        .limit(limit.unsigned_abs());
    db.fetch_all("list the outbox", entries.read_partial())
        .await
}

/// Waiting and parked messages by their ids, the nearest to the page's start first.
pub async fn open_page(db: &Conn, page: Page, limit: u64) -> Result<Vec<Entry>> {
    let entries = match page {
        Page::First => open().order_by_asc(Column::Id),
        Page::After(id) => open().filter(Column::Id.gt(id)).order_by_asc(Column::Id),
        Page::Before(id) => open().filter(Column::Id.lt(id)).order_by_desc(Column::Id),
    };
    db.fetch_all(
        "read a page of the outbox",
        entries.limit(limit).read_partial(),
    )
    .await
}

/// Refuses an id that no message has.
pub async fn find(db: &Conn, id: MessageId) -> Result<Entry> {
    let entry = Entity::find().filter(Column::Id.eq(id));
    let entry = db
        .fetch_optional("find a message", entry.read_partial())
        .await?;
    entry.ok_or_else(|| refusal!("outbox-unknown", id = id.to_string()))
}

pub async fn backlog(db: &Conn) -> Result<Backlog> {
    let backlog = Query::select()
        .expr_as(Func::count(literal(1)), "waiting")
        .expr_as(Func::min(col(Column::CreatedAt)), "oldest")
        .expr_as(count(is_parked()), "parked")
        .from(Entity)
        .and_where(is_pending())
        .and_where(is_shown())
        .take();
    db.fetch_one("measure the outbox's backlog", backlog.read_as())
        .await
}

fn all() -> Select<Entity> {
    Entity::find().filter(is_shown())
}

fn open() -> Select<Entity> {
    all().filter(either(is_pending(), is_parked()))
}

/// Sweeps are the outbox's own business.
fn is_shown() -> Expr {
    is(Column::Op, Op::Sweep).not()
}
