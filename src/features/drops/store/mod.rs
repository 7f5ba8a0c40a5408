//! The drops' SQL. This file has the table `drops`, and each file beside it another part.

mod attempt;
pub(super) mod audiences;
pub(super) mod claims;
pub(super) mod codes;
pub(super) mod issuing;
pub(super) mod retention;

use std::ops::Range;

pub(super) use attempt::{Attempt, Attempted, Locking};
use sea_orm::{Select, UpdateMany, sea_query::ExprTrait};

use super::{
    entities::coupon_drop::{ActiveModel, Column, Entity},
    model::{CouponDrop, DropId, State},
};
use crate::{
    clock::Time,
    db::prelude::*,
    error::Result,
    ids::ChannelId,
    refusal,
    workspace::{Ctx, pods::continuity},
};

pub async fn find(db: &Conn, id: DropId) -> Result<Option<CouponDrop>> {
    db.fetch_optional("read a drop", by_id(id).read_partial())
        .await
}

/// [`find`], with a refusal if there is no such drop.
pub async fn get(db: &Conn, id: DropId) -> Result<CouponDrop> {
    let drop = find(db, id).await?;
    drop.ok_or_else(|| refusal!("drop-unknown", id = id.to_string()))
}

/// [`find`], keeping other writers away from the drop until the transaction ends.
pub(super) async fn lock(tx: &Conn, id: DropId) -> Result<Option<CouponDrop>> {
    tx.fetch_optional("lock a drop", by_id(id).lock_exclusive().read_partial())
        .await
}

/// The value of [`CouponDrop::now`].
pub(super) fn time_of_reading() -> Expr {
    now()
}

fn by_id(id: DropId) -> Select<Entity> {
    Entity::find().filter(Column::Id.eq(id))
}

/// Newest first, from below the drop numbered `before`.
pub async fn list(db: &Conn, before: Option<i64>, limit: u64) -> Result<Vec<CouponDrop>> {
    let page = Entity::find()
        .filter(Column::Number.lt(before.unwrap_or(i64::MAX)))
        .order_by_desc(Column::Number)
        .limit(limit);
    db.fetch_all("list the drops", page.read_partial()).await
}

/// Locks the drops that have opened and have codes left, and the paused ones.
pub(super) async fn lock_unfinished(tx: &Conn) -> Result<Vec<CouponDrop>> {
    let is_paused = is(Column::State, State::Review).and(Column::Kept.gt(0_i64));
    lock_all(tx, has_codes_to_give().or(is_paused)).await
}

/// Locks the drops that have codes left, and were changed or could be won after `time`.
pub(super) async fn lock_active_after(tx: &Conn, time: Time) -> Result<Vec<CouponDrop>> {
    let has_coupons_left = col(Column::Issued).lt(col(Column::Quantity));
    let could_be_won = has_coupons_left.and(closes_after(time.into()));
    let was_active = Column::TouchedAt.gt(time).or(could_be_won);
    lock_all(tx, has_codes_to_give().and(was_active)).await
}

async fn lock_all(tx: &Conn, condition: Expr) -> Result<Vec<CouponDrop>> {
    let drops = Entity::find()
        .filter(condition)
        .order_by_asc(Column::Number)
        .lock_exclusive();
    tx.fetch_all("lock the drops that are in doubt", drops.read_partial())
        .await
}

/// Does nothing if the id is taken.
pub(super) fn insert(drop: &CouponDrop) -> Write {
    let row = ActiveModel {
        id: Set(drop.id),
        ..editable_columns(drop)
    };
    Insert::one(row)
        .set(Column::Revision, now())
        .set(Column::TouchedAt, now())
        .on_conflict(OnConflict::column(Column::Id).do_nothing())
        .into()
}

/// Stores `after`, unless the drop has changed or opened since it was read as `before`.
///
/// It also does nothing between a failover and its recovery, because a change could take the drop
/// out of the recovery's reach.
pub(super) fn update(ctx: &Ctx, before: &CouponDrop, after: &CouponDrop) -> Write {
    let is_on_same_side_of_opening = if before.now < before.opens_at {
        col(Column::OpensAt).gt(now())
    } else {
        col(Column::OpensAt).lte(now())
    };
    new_revision()
        .set(editable_columns(after))
        .filter(is_unchanged(before))
        .filter(is_on_same_side_of_opening)
        .filter(continuity::holds(ctx))
        .into()
}

/// Whether the database has failed over or been restored, and no pod has recovered it yet.
pub(super) async fn awaits_recovery(ctx: &Ctx) -> Result<bool> {
    let is_in_doubt = scalar(continuity::holds(ctx).not());
    ctx.db.fetch_one("check for a failover", is_in_doubt).await
}

fn editable_columns(drop: &CouponDrop) -> ActiveModel {
    ActiveModel {
        title: Set(drop.title.clone()),
        channel: Set(drop.channel.clone()),
        state: Set(drop.state),
        quantity: Set(drop.quantity),
        stock: Set(drop.stock),
        kept: Set(drop.kept),
        own_codes: Set(drop.own_codes),
        opens_at: Set(drop.opens_at),
        closes_at: Set(drop.closes_at),
        shared_from: Set(drop.shared_from),
        shared_to: Set(drop.shared_to),
        ..Default::default()
    }
}

pub(super) fn mark_announced(id: DropId) -> Write {
    new_revision()
        .col_expr(Column::Announced, literal(true))
        .filter(Column::Id.eq(id))
        .into()
}

/// Moves the revision of a drop that has yet to open. It changes no row of any other.
pub(super) fn revise_if_unopened(id: DropId) -> Write {
    new_revision()
        .filter(Column::Id.eq(id))
        .filter(is(Column::State, State::Live))
        .filter(col(Column::OpensAt).gt(now()))
        .into()
}

/// Takes the unclaimed codes out of the drop's stock. Resuming would put `kept` of them back.
pub(super) fn put_in_review(id: DropId, kept: i64) -> Write {
    new_revision()
        .col_expr(Column::State, literal(State::Review))
        .col_expr(Column::Stock, col(Column::Issued))
        .col_expr(Column::Kept, kept.into())
        .filter(Column::Id.eq(id))
        .into()
}

pub(super) fn move_channel(old: &ChannelId, new: &ChannelId) -> Write {
    new_revision()
        .col_expr(Column::Channel, new.into())
        .filter(Column::Channel.eq(old))
        .into()
}

/// The start of every update but a claim's. A new revision makes each pod read the drop again.
fn new_revision() -> UpdateMany<Entity> {
    let next = col(Column::Revision).add(1_i64);
    Entity::update_many()
        .col_expr(Column::Revision, greatest(next, now()))
        .col_expr(Column::TouchedAt, now())
}

/// Nobody has changed the drop, or won in it, since it was read.
fn is_unchanged(drop: &CouponDrop) -> Condition {
    Condition::all()
        .add(Column::Id.eq(drop.id))
        .add(Column::Revision.eq(drop.revision))
        .add(Column::Issued.eq(drop.issued))
}

fn has_codes_to_give() -> Expr {
    is(Column::State, State::Live)
        .and(col(Column::OpensAt).lte(now()))
        .and(col(Column::Issued).lt(col(Column::Stock)))
}

/// Also true of a drop that never closes.
fn closes_after(time: Expr) -> Expr {
    col(Column::ClosesAt)
        .is_null()
        .or(col(Column::ClosesAt).gt(time))
}

/// The `slot` of a code or a claim is one of these places in the drop.
fn is_at_places(slot: impl ColumnTrait, id: DropId, places: Range<i64>) -> Condition {
    Condition::all()
        .add(col(slot).gte(id.slot(places.start)))
        .add(col(slot).lt(id.slot(places.end)))
}
