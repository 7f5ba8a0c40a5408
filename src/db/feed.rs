//! The change feed: which notes, posts and bookmarks have changed, without their text.
//!
//! Triggers write it in the commit that makes the change. Each row has a *stamp*. On SQLite that is
//! its row id, since writers take turns. On PostgreSQL it is the writer's transaction id. Those do
//! not commit in order, so a [`Position`] also names the transactions that were still open.
//!
//! A follower reads the [`Head`], then the [`Unread`] changes, then what they name, and only then
//! moves its position. It may see a change twice, but never misses one.

mod change;

use chrono::TimeDelta;
use sea_orm::{
    DbBackend,
    sea_query::{ExprTrait, Query, SelectStatement},
};
use serde::{Deserialize, Serialize};

use self::change::{Column, Entity};
use super::prelude::*;
use crate::{clock::Time, error::Result};

const KEPT_FOR: TimeDelta = TimeDelta::days(7);
/// A day less, because a row is dated when it is written and not when it is committed.
const RELIABLE_FOR: TimeDelta = TimeDelta::days(6);

#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "Entity")]
pub struct Change {
    stamp: i64,
    /// `note`, `post` or `bookmark`.
    pub kind: String,
    pub item: i64,
}

/// The end of the feed, as one statement saw it.
#[derive(Clone, Debug, FromQueryResult)]
pub struct Head {
    pub now: Time,
    newest_stamp: Option<i64>,
    newest_at: Option<Time>,
    /// PostgreSQL's `xmin:xmax:open,open,…`. Empty on other engines.
    snapshot: String,
    /// Whether the newest change that the asking follower has read is still there.
    has_last_read: bool,
}

impl Head {
    /// Selects the head for a follower at `position`. A caller may add columns of its own.
    pub fn select(engine: DbBackend, position: Option<&Position>) -> SelectStatement {
        let last_read = position.and_then(|position| position.newest);
        let last_read = last_read.unwrap_or(Mark::NONE);
        let is_last_read = Column::Stamp
            .eq(last_read.stamp)
            .and(col(Column::At).eq(last_read.at_millis));
        let newest = |column| {
            let mut newest = select(column, is_from_this_server(engine));
            newest.order_by(Column::Stamp, sea_orm::Order::Desc);
            newest.limit(1);
            Expr::from(newest)
        };
        let mut head = Query::select();
        head.expr_as(now(), "now")
            .expr_as(newest(Column::Stamp), "newest_stamp")
            .expr_as(newest(Column::At), "newest_at")
            .expr_as(snapshot(engine), "snapshot")
            .expr_as(exists(Entity, is_last_read), "has_last_read");
        head
    }

    fn newest(&self) -> Option<Mark> {
        Some(Mark {
            stamp: self.newest_stamp?,
            at_millis: self.newest_at?.timestamp_millis(),
        })
    }

    fn open_transactions(&self) -> impl Iterator<Item = i64> {
        let open = self.snapshot.rsplit(':').next().unwrap_or_default();
        open.split(',').filter_map(|id| id.parse().ok())
    }
}

fn snapshot(engine: DbBackend) -> Expr {
    match engine {
        DbBackend::Postgres => Expr::cust("CAST(txid_current_snapshot() AS TEXT)"),
        _ => literal(""),
    }
}

/// A restored dump brings the stamps of another server, whose transaction ids may be far ahead.
fn is_from_this_server(engine: DbBackend) -> Expr {
    match engine {
        DbBackend::Postgres => col(Column::Stamp).lt(Expr::cust(
            "(SELECT txid_snapshot_xmax(txid_current_snapshot()))",
        )),
        _ => literal(true),
    }
}

/// Names one row. The time tells it from a row that got the same stamp after a restore.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Mark {
    stamp: i64,
    at_millis: i64,
}

impl Mark {
    const NONE: Self = Self {
        stamp: -1,
        at_millis: 0,
    };
}

/// How far a follower has read: every stamp up to `newest`, except those in `open`.
///
/// It rests on a committed row rather than on the snapshot's `xmax`, because a server that has
/// crashed may hand out again the ids of transactions that wrote nothing durable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    newest: Option<Mark>,
    open: Vec<i64>,
    read_at_millis: i64,
}

impl Position {
    /// For a follower that is about to read every item as it stands.
    pub fn at(head: &Head) -> Self {
        Self::up_to(head.newest(), head)
    }

    /// The position after reading [`Position::unread`].
    pub fn moved_to(&self, head: &Head) -> Self {
        // Pruning may have emptied the feed.
        let marks = self.newest.into_iter().chain(head.newest());
        Self::up_to(marks.max_by_key(|mark| mark.stamp), head)
    }

    fn up_to(newest: Option<Mark>, head: &Head) -> Self {
        let last = newest.unwrap_or(Mark::NONE).stamp;
        Self {
            newest,
            open: head.open_transactions().filter(|id| *id < last).collect(),
            read_at_millis: head.now.timestamp_millis(),
        }
    }

    /// Whether the feed no longer leads on from here: it was pruned, or the database went back.
    /// `head` must have been selected for this position.
    pub fn is_lost(&self, head: &Head) -> bool {
        let horizon = head.now.timestamp_millis() - RELIABLE_FOR.num_milliseconds();
        let should_be_there = self.newest.is_some_and(|mark| mark.at_millis > horizon);
        self.read_at_millis < horizon || (should_be_there && !head.has_last_read)
    }

    /// What was committed by the time of `head` and has not been read. `None` if nothing can be.
    pub fn unread(&self, head: &Head) -> Option<Unread> {
        let read_up_to = self.newest.unwrap_or(Mark::NONE).stamp;
        let last = head.newest_stamp?;
        let still_open: Vec<i64> = head.open_transactions().collect();
        let has_ended = |id: &i64| *id <= last && !still_open.contains(id);
        let ended: Vec<i64> = self.open.iter().copied().filter(has_ended).collect();
        let first = ended.iter().copied().fold(read_up_to + 1, std::cmp::min);
        (first <= last).then(|| Unread {
            read_up_to,
            ended,
            last,
            after: Change {
                stamp: first,
                kind: String::new(),
                item: 0,
            },
        })
    }
}

/// The changes between a position and a head, page by page.
pub struct Unread {
    read_up_to: i64,
    /// The transactions that were open at the position, and no longer at the head.
    ended: Vec<i64>,
    last: i64,
    after: Change,
}

impl Unread {
    /// A page that is shorter than `size` is the last.
    pub async fn next_page(&mut self, db: &Conn, size: usize) -> Result<Vec<Change>> {
        let order = Expr::tuple([col(Column::Stamp), col(Column::Kind), col(Column::Item)]);
        let cursor = Expr::tuple([
            self.after.stamp.into(),
            self.after.kind.as_str().into(),
            self.after.item.into(),
        ]);
        let is_unread = Column::Stamp
            .gt(self.read_up_to)
            .or(one_of(Column::Stamp, self.ended.iter().copied()));
        let page = Entity::find()
            .filter(order.gt(cursor))
            .filter(Column::Stamp.between(self.after.stamp, self.last))
            .filter(is_unread)
            .order_by_asc(Column::Stamp)
            .order_by_asc(Column::Kind)
            .order_by_asc(Column::Item)
            .limit(size as u64);
        let page: Vec<Change> = db
            .fetch_all("read the change feed", page.read_partial())
            .await?;
        if let Some(last) = page.last() {
            self.after = last.clone();
        }
        Ok(page)
    }
}

pub fn prune() -> Write {
    let is_old = col(Column::At).lt(ago(KEPT_FOR));
    Entity::delete_many()
        .filter(in_batch(Column::Stamp, is_old))
        .into()
}
