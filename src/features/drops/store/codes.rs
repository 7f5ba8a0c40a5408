//! The table `codes`.

use sea_orm::sea_query::ExprTrait;

use super::is_at_places;
use crate::{
    db::{List, prelude::*},
    error::Result,
    features::drops::{
        entities::{
            code::{Column, Entity},
            coupon_drop,
        },
        model::{CouponDrop, DropId, SLOTS_PER_DROP, State},
    },
};

/// In the order in which they would be given out.
pub async fn unclaimed(db: &Conn, drop: &CouponDrop) -> Result<Vec<String>> {
    let mut codes = select(Column::Code, is_unclaimed(drop));
    codes.order_by(Column::Slot, sea_orm::Order::Asc);
    db.fetch_all("read a drop's unclaimed codes", codes.read_tuple())
        .await
}

pub async fn withheld(db: &Conn, id: DropId) -> Result<Vec<String>> {
    let mut codes = select(Column::Code, Column::WithheldFrom.eq(id));
    codes.order_by(Column::Code, sea_orm::Order::Asc);
    db.fetch_all("read a drop's withheld codes", codes.read_tuple())
        .await
}

/// The index of the first of `codes` that some drop has, and that drop.
pub async fn first_in_use(db: &Conn, codes: &[String]) -> Result<Option<(i64, DropId)>> {
    let owner = coalesce([col(Column::WithheldFrom), drop_of_slot()]);
    let mut first = db.list(codes);
    first
        .exprs([List::index(), owner])
        .inner_join(Entity, col(Column::Code).eq(List::text()))
        .order_by_expr(List::index(), sea_orm::Order::Asc)
        .limit(1);
    db.fetch_optional("look for codes that are in use", first.read_tuple())
        .await
}

/// Puts `codes` into the drop's places from `first_place` on.
pub fn insert(db: &Conn, id: DropId, first_place: i64, codes: &[String]) -> Write {
    Insert::<Entity>::from_select(db.list(codes))
        .set(Column::Code, List::text())
        .set(Column::Slot, List::index().add(id.slot(first_place)))
        .into()
}

pub fn delete_all(id: DropId) -> Write {
    Entity::delete_many()
        .filter(is_at_places(Column::Slot, id, 0..SLOTS_PER_DROP))
        .into()
}

/// Frees those of `codes` that nobody won in a drop that was cancelled, or has returned its codes.
pub fn release_returned(db: &Conn, codes: &[String]) -> Write {
    let mut wanted = db.list(codes);
    wanted.expr(List::text());
    let place = col(Column::Slot).modulo(SLOTS_PER_DROP);
    let has_given_it_up = Condition::all()
        .add(col(coupon_drop::Column::Id).eq(drop_of_slot()))
        .add(is_any(
            coupon_drop::Column::State,
            [State::Cancelled, State::Returned],
        ))
        .add(place.gte(col(coupon_drop::Column::Issued)));
    Entity::delete_many()
        .filter(col(Column::Code).in_subquery(wanted))
        .filter(exists(coupon_drop::Entity, has_given_it_up))
        .into()
}

/// Takes the unclaimed codes out of their slots, and notes the slots for [`put_back`].
pub fn withhold_unclaimed(drop: &CouponDrop) -> Write {
    Entity::update_many()
        .col_expr(Column::KeptSlot, col(Column::Slot))
        .col_expr(Column::Slot, Expr::null())
        .col_expr(Column::WithheldFrom, drop.id.into())
        .filter(is_unclaimed(drop))
        .into()
}

/// Undoes [`withhold_unclaimed`].
pub fn put_back(id: DropId) -> Write {
    Entity::update_many()
        .col_expr(Column::Slot, col(Column::KeptSlot))
        .col_expr(Column::KeptSlot, Expr::null())
        .col_expr(Column::WithheldFrom, Expr::null())
        .filter(can_be_put_back(id))
        .into()
}

/// Puts the codes that are withheld now beyond the reach of [`put_back`].
pub fn forget_kept_slots(id: DropId) -> Write {
    Entity::update_many()
        .col_expr(Column::KeptSlot, Expr::null())
        .filter(can_be_put_back(id))
        .into()
}

fn is_unclaimed(drop: &CouponDrop) -> Condition {
    is_at_places(Column::Slot, drop.id, drop.issued..drop.stock)
}

fn can_be_put_back(id: DropId) -> Condition {
    Condition::all()
        .add(Column::WithheldFrom.eq(id))
        .add(col(Column::KeptSlot).is_not_null())
}

fn drop_of_slot() -> Expr {
    col(Column::Slot).div(SLOTS_PER_DROP)
}
