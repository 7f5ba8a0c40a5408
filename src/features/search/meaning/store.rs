//! The stored vectors, and the queue of texts that wait for one.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use sea_orm::{
    Order,
    sea_query::{ExprTrait, LockBehavior, LockType, Query, SelectStatement},
};

use super::entity::{ActiveModel, Column, Entity};
use crate::{
    content::{
        entities::{bookmark, note, post},
        notes::NoteId,
        visibility::Viewer,
    },
    db::prelude::*,
    error::Result,
    features::search::{Item, Kind, store::select_readable},
    ids::{ChannelId, UserId},
    search::meaning::Embedding,
};

/// Longer than the longest text takes. After it, another pod takes the text up.
const LEASE: TimeDelta = TimeDelta::seconds(60);
const KEY: [Column; 2] = [Column::Kind, Column::Item];

/// A text that this process is to embed.
pub struct Claim {
    pub item: Item,
    /// This one included.
    pub attempts: i64,
    token: i64,
}

impl Claim {
    /// False once the text has been edited, deleted or embedded.
    fn holds(&self) -> Expr {
        let is_item = is(Column::Kind, self.item.kind).and(Column::Item.eq(self.item.id));
        is_item.and(Column::Claim.eq(self.token))
    }
}

/// Leases the newest text that waits. Read the text after this, so that no edit falls in between.
pub async fn claim_newest(db: &Conn) -> Result<Option<Claim>> {
    let mut newest = Query::select();
    newest
        .columns(KEY)
        .from(Entity)
        .and_where(is_waiting())
        .and_where(col(Column::LeasedUntil).lte(now()))
        .order_by(Column::At, Order::Desc)
        .limit(1)
        .lock_with_behavior(LockType::Update, LockBehavior::SkipLocked);
    // A later claim keeps the token, so that a pod that outlasts its lease has not worked in vain.
    let token = coalesce([col(Column::Claim), rand::random::<i64>().into()]);
    let lease: Write = Entity::update_many()
        .col_expr(Column::Claim, token)
        .col_expr(Column::LeasedUntil, after(LEASE))
        .col_expr(Column::Attempts, col(Column::Attempts).add(literal(1)))
        .filter(Expr::tuple(KEY.map(col)).eq(newest))
        .into();
    let returned = [Column::Kind, Column::Item, Column::Attempts, Column::Claim];
    let lease = lease.returning(returned.map(col)).read_tuple();
    let row: Option<(Kind, i64, i64, i64)> =
        db.fetch_optional("claim a text to embed", lease).await?;
    Ok(row.map(|(kind, id, attempts, token)| Claim {
        item: Item::new(kind, id),
        attempts,
        token,
    }))
}

/// Changes nothing if the text is no longer the one that was claimed. It never inserts, so it
/// cannot bring back what an erasure has deleted.
pub fn complete(claim: &Claim, embedding: &Embedding) -> Write {
    Entity::update_many()
        .col_expr(Column::Embedding, Expr::val(embedding.to_bytes()))
        .col_expr(Column::Claim, literal(None::<i64>))
        .filter(claim.holds())
        .into()
}

/// Hands a text back after a failure that was not its fault.
pub fn release(claim: &Claim) -> Write {
    Entity::update_many()
        .col_expr(Column::LeasedUntil, literal(0))
        .col_expr(Column::Attempts, col(Column::Attempts).sub(literal(1)))
        .filter(claim.holds())
        .into()
}

/// Gives every waiting text the embedding that `make` returns, and counts them. For benchmarks,
/// while nothing else writes.
pub async fn fill_vectors(db: &Conn, mut make: impl FnMut(Item) -> Embedding) -> Result<u64> {
    // SQLite joins at most 500 selects in one statement.
    const ROWS_AT_ONCE: u64 = 256;
    let mut filled = 0;
    loop {
        let mut waiting = select(Column::Kind, is_waiting());
        waiting
            .column(Column::Item)
            .order_by(Column::At, Order::Desc)
            .limit(ROWS_AT_ONCE);
        let waiting: Vec<(Kind, i64)> = db
            .fetch_all("list texts to embed", waiting.read_tuple())
            .await?;
        if waiting.is_empty() {
            return Ok(filled);
        }
        let rows = waiting.into_iter().map(|(kind, id)| ActiveModel {
            kind: Set(kind.to_string()),
            item: Set(id),
            embedding: Set(Some(make(Item::new(kind, id)).to_bytes())),
            ..Default::default()
        });
        let update = UpdateRows::by(KEY, rows);
        filled += db.execute("store vectors", update).await?;
    }
}

/// How far embedding has come, for all pods together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub embedded: u64,
    pub total: u64,
}

pub async fn progress(db: &Conn) -> Result<Progress> {
    let mut counts = Query::select();
    counts.expr(count(literal(true))).expr(count(is_waiting()));
    let (total, waiting): (i64, i64) = db.fetch_one("count vectors", counts.read_tuple()).await?;
    Ok(Progress {
        embedded: (total - waiting) as u64,
        total: total as u64,
    })
}

pub async fn count_waiting(db: &Conn) -> Result<u64> {
    let waiting: i64 = db
        .fetch_one("count texts to embed", scalar(count(is_waiting())))
        .await?;
    Ok(waiting as u64)
}

fn count(condition: Expr) -> Expr {
    let mut count = Query::select();
    count
        .expr(literal(1).count())
        .from(Entity)
        .and_where(condition);
    count.into()
}

/// Spelled as the condition of the queue's index.
fn is_waiting() -> Expr {
    col(Column::Embedding).is_null()
}

/// A vector, with who may find its text.
#[derive(FromQueryResult)]
pub struct Stored {
    kind: Kind,
    id: i64,
    pub owner: Option<UserId>,
    pub shared_in: Option<ChannelId>,
    pub embedding: Vec<u8>,
}

impl Stored {
    pub fn item(&self) -> Item {
        Item::new(self.kind, self.id)
    }
}

/// The next vectors of `last`'s kind, in the order of their ids.
pub async fn vectors_after(db: &Conn, last: Item, limit: usize) -> Result<Vec<Stored>> {
    let mut page = select_vectors(last.kind);
    page.and_where(Column::Item.gt(last.id))
        .order_by(Column::Item, Order::Asc)
        .limit(limit as u64);
    db.fetch_all("load vectors", page.read_as()).await
}

pub async fn vectors_of(db: &Conn, kind: Kind, ids: &[i64]) -> Result<Vec<Stored>> {
    let mut vectors = select_vectors(kind);
    vectors.and_where(one_of(Column::Item, ids.iter().copied()));
    db.fetch_all("read changed vectors", vectors.read_as())
        .await
}

/// With subqueries, because a merge join would read the texts' table from its start for each page.
fn select_vectors(kind: Kind) -> SelectStatement {
    let null = || literal(None::<String>).cast_as("TEXT");
    let is_its_note = || col(note::Column::Id).eq(col(Column::Item));
    let is_its_post = col(post::Column::Id).eq(col(Column::Item));
    let is_its_bookmark = col(bookmark::Column::Id).eq(col(Column::Item));
    let owner = match kind {
        Kind::Note => lookup(note::Column::Author, is_its_note()),
        Kind::Post => null(),
        Kind::Bookmark => lookup(bookmark::Column::Owner, is_its_bookmark),
    };
    let shared_in = match kind {
        Kind::Note => lookup(note::Column::ShareChannel, is_its_note()),
        Kind::Post => lookup(post::Column::Channel, is_its_post),
        Kind::Bookmark => null(),
    };
    let mut vectors = select(Column::Kind, is(Column::Kind, kind));
    vectors
        .expr_as(col(Column::Item), "id")
        .expr_as(owner, "owner")
        .expr_as(shared_in, "shared_in")
        .column(Column::Embedding)
        .and_where(col(Column::Embedding).is_not_null());
    vectors
}

/// What SQL says of a search's candidates.
#[derive(Default)]
pub struct Readable {
    /// Those that the viewer may see.
    pub items: Vec<Item>,
    /// Of those, the ones that have been embedded.
    pub embeddings: BTreeMap<Item, Embedding>,
}

pub async fn readable(db: &Conn, viewer: &Viewer, items: &[Item]) -> Result<Readable> {
    const READABLE: &str = "readable";
    let mut readable = Readable::default();
    let Some(items) = select_readable(viewer, items) else {
        return Ok(readable);
    };
    let is_its_vector = col(Column::Kind)
        .eq(Expr::col((READABLE, "kind")))
        .and(col(Column::Item).eq(Expr::col((READABLE, "id"))));
    let mut rows = Query::select();
    rows.columns([(READABLE, "kind"), (READABLE, "id")])
        .expr(lookup(Column::Embedding, is_its_vector))
        .from_subquery(items, READABLE);
    let rows: Vec<(Kind, i64, Option<Vec<u8>>)> = db
        .fetch_all("read the vectors of candidates", rows.read_tuple())
        .await?;
    for (kind, id, bytes) in rows {
        let item = Item::new(kind, id);
        readable.items.push(item);
        // A newer version may store vectors that this one cannot read.
        if let Some(Ok(embedding)) = bytes.as_deref().map(Embedding::from_bytes) {
            readable.embeddings.insert(item, embedding);
        }
    }
    Ok(readable)
}

#[derive(FromQueryResult)]
pub struct EmbeddedNote {
    pub id: NoteId,
    pub title: String,
    pub embedding: Vec<u8>,
}

/// Those of the notes that the viewer may see and that have been embedded, in the order of ids.
pub async fn readable_notes(
    db: &Conn,
    viewer: &Viewer,
    notes: &[Item],
) -> Result<Vec<EmbeddedNote>> {
    let is_its_vector =
        is(Column::Kind, Kind::Note).and(col(Column::Item).eq(col(note::Column::Id)));
    let is_listed = one_of(note::Column::Id, notes.iter().map(|note| note.id));
    let mut rows = select(note::Column::Id, is_listed.and(viewer.may_read_note()));
    rows.expr(col(note::Column::Title))
        .expr(col(Column::Embedding))
        .inner_join(Entity, is_its_vector)
        .and_where(col(Column::Embedding).is_not_null())
        .order_by_expr(col(note::Column::Id), Order::Asc);
    db.fetch_all("read related notes", rows.read_as()).await
}
