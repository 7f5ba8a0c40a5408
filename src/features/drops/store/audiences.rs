//! The table `audiences`: who was put on a drop's list, or kept off it.

use std::collections::BTreeSet;

use crate::{
    db::prelude::*,
    error::Result,
    features::drops::{
        entities::audience_member::{ActiveModel, Column},
        model::{CouponDrop, DropId},
    },
    ids::UserId,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listing {
    Included,
    Excluded,
}

pub async fn listed(db: &Conn, id: DropId, listing: Listing) -> Result<Vec<UserId>> {
    let is_listed = Condition::all()
        .add(Column::DropId.eq(id))
        .add(Column::Included.eq(listing == Listing::Included));
    let people = select(Column::Person, is_listed);
    db.fetch_all("read a drop's audience", people.read_tuple())
        .await
}

/// Includes those about whom no admin has decided.
pub fn include_sharers(drop: &CouponDrop, sharers: &[UserId]) -> Write {
    insert(
        drop,
        sharers,
        Listing::Included,
        on_same_person().do_nothing(),
    )
}

/// An admin's decision, which replaces an earlier one.
pub fn amend(drop: &CouponDrop, people: &[UserId], listing: Listing) -> Write {
    let mut replace = on_same_person();
    replace.update_column(Column::Included);
    insert(drop, people, listing, &replace)
}

fn on_same_person() -> OnConflict {
    OnConflict::columns([Column::DropId, Column::Person])
}

/// Leaves out anyone who was erased since `drop` was read.
fn insert(
    drop: &CouponDrop,
    people: &[UserId],
    listing: Listing,
    on_conflict: &OnConflict,
) -> Write {
    // PostgreSQL refuses an upsert that meets the same row twice.
    let people: BTreeSet<&UserId> = people.iter().collect();
    let rows = people.into_iter().map(|person| ActiveModel {
        drop_id: Set(drop.id),
        person: Set(person.clone()),
        included: Set(listing == Listing::Included),
    });
    let insert = Insert::many(rows).on_conflict(on_conflict);
    Write::from(insert).unless_erased_since(given(Column::Person), drop.now)
}
