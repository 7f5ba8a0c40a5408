//! What leaves the drops' tables: an erased person, and drops that finished long ago.

use chrono::TimeDelta;
use sea_orm::sea_query::ExprTrait;

use crate::{
    db::prelude::*,
    features::drops::{
        entities::{audience_member, claim, code, coupon_drop},
        model::{SLOTS_PER_DROP, State},
    },
    ids::UserId,
};

/// Counted from a finished drop's last claim or change.
const KEPT_FOR: TimeDelta = TimeDelta::days(730);
/// How much longer a drop's own row is kept. A drop can expire halfway through [`prune`], and the
/// next pruning needs the row to find its codes and claims.
const ROW_KEPT_LONGER: TimeDelta = TimeDelta::days(1);

/// Their coupons stay used, without their id.
pub fn erase(person: &UserId) -> Vec<Write> {
    // An API customer whose id happens to be the same is someone else.
    let is_its_drop_in_slack = Condition::all()
        .add(col(coupon_drop::Column::Id).eq(col(claim::Column::DropId)))
        .add(col(coupon_drop::Column::Channel).is_not_null());
    let claims = claim::Entity::update_many()
        .col_expr(claim::Column::Claimant, Expr::null())
        .filter(claim::Column::Claimant.eq(person))
        .filter(exists(coupon_drop::Entity, is_its_drop_in_slack));
    let audiences =
        audience_member::Entity::delete_many().filter(audience_member::Column::Person.eq(person));
    vec![claims.into(), audiences.into()]
}

pub fn prune() -> [Write; 5] {
    let claims = claim::Entity::delete_many().filter(is_expired_slot(claim::Column::Slot));
    let codes = code::Entity::delete_many().filter(is_expired_slot(code::Column::Slot));
    let withheld_codes =
        code::Entity::delete_many().filter(is_expired_drop(code::Column::WithheldFrom));
    let audiences = audience_member::Entity::delete_many()
        .filter(is_expired_drop(audience_member::Column::DropId));
    let drops = coupon_drop::Entity::delete_many()
        .filter(has_expired())
        .filter(col(coupon_drop::Column::TouchedAt).lt(ago(KEPT_FOR + ROW_KEPT_LONGER)));
    [
        claims.into(),
        codes.into(),
        withheld_codes.into(),
        audiences.into(),
        drops.into(),
    ]
}

fn has_expired() -> Condition {
    use coupon_drop::Column;
    let is_finished = Condition::any()
        .add(is(Column::State, State::Live).not())
        .add(col(Column::Issued).eq(col(Column::Quantity)))
        .add(col(Column::ClosesAt).lt(ago(KEPT_FOR)));
    Condition::all()
        .add(col(Column::TouchedAt).lt(ago(KEPT_FOR)))
        .add(is_finished)
}

fn is_expired_drop(id: impl ColumnTrait) -> Expr {
    col(id).in_subquery(select(coupon_drop::Column::Id, has_expired()))
}

/// It joins on each drop's range of slots, so that the slots' index is used.
fn is_expired_slot(slot: impl ColumnTrait) -> Expr {
    let first = col(coupon_drop::Column::Id).mul(SLOTS_PER_DROP);
    let end = first.clone().add(SLOTS_PER_DROP);
    let is_in_range = col(slot).gte(first).and(col(slot).lt(end));
    let mut slots = select(slot, has_expired());
    slots.inner_join(coupon_drop::Entity, is_in_range);
    col(slot).in_subquery(slots)
}
