//! Reading the table `claims`. Only [`issuing`](super::issuing) adds to it.

use sea_orm::sea_query::ExprTrait;
use serde::Serialize;

use super::is_at_places;
use crate::{
    clock::Time,
    db::prelude::*,
    error::Result,
    features::drops::{
        entities::{
            claim::{Column, Entity},
            code, coupon_drop,
        },
        model::{DropId, SLOTS_PER_DROP},
    },
    ids::UserId,
};

#[derive(DerivePartialModel, Serialize)]
#[sea_orm(entity = "Entity")]
pub struct Winner {
    /// `None` once the person is erased.
    #[sea_orm(from_col = "claimant")]
    pub user_id: Option<String>,
    #[sea_orm(from_expr = "code_of_claim()")]
    pub code: String,
    pub won_at: Time,
}

/// What a person won in Slack.
#[derive(DerivePartialModel)]
#[sea_orm(entity = "Entity")]
pub struct Coupon {
    #[sea_orm(from_expr = "col(coupon_drop::Column::Number)")]
    pub drop_number: i64,
    #[sea_orm(from_expr = "col(coupon_drop::Column::Title)")]
    pub title: String,
    #[sea_orm(from_expr = "code_of_claim()")]
    pub code: String,
    pub won_at: Time,
}

/// In the order in which they won.
pub async fn winners(db: &Conn, id: DropId) -> Result<Vec<Winner>> {
    let winners = Entity::find()
        .filter(is_at_places(Column::Slot, id, 0..SLOTS_PER_DROP))
        .order_by_asc(Column::Slot);
    db.fetch_all("read a drop's winners", winners.read_partial())
        .await
}

pub async fn code_of(db: &Conn, id: DropId, claimant: &str) -> Result<Option<String>> {
    let code = Entity::find()
        .select_only()
        .expr(code_of_claim())
        .filter(Column::Claimant.eq(claimant))
        .filter(Column::DropId.eq(id));
    db.fetch_optional("read a claimant's code", code.read_tuple())
        .await
}

/// Newest drop first, from below the drop numbered `before`.
pub async fn coupons_of(
    db: &Conn,
    person: &UserId,
    before: Option<i64>,
    limit: u64,
) -> Result<Vec<Coupon>> {
    let coupons = Entity::find()
        .inner_join(coupon_drop::Entity)
        .filter(Column::Claimant.eq(person))
        // An API customer whose id happens to be the same is someone else.
        .filter(col(coupon_drop::Column::Channel).is_not_null())
        .filter(coupon_drop::Column::Number.lt(before.unwrap_or(i64::MAX)))
        .order_by_desc(coupon_drop::Column::Number)
        .limit(limit);
    db.fetch_all("read a person's coupons", coupons.read_partial())
        .await
}

fn code_of_claim() -> Expr {
    let is_same_slot = col(code::Column::Slot).eq(col(Column::Slot));
    lookup(code::Column::Code, is_same_slot)
}
