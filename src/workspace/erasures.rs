//! The record of whose data was erased, and how far each erasure has come.
//!
//! An erasure is *under way* until the person's rows are deleted, and *scrubbed* once their traces
//! outside SQL are cleared too.

use sea_orm::sea_query::ExprTrait;

use super::entities::erasure::{ActiveModel, Column, Entity};
use crate::{clock::Time, db::prelude::*, error::Result, ids::UserId};

/// From this write until [`finish`], nothing is stored for the person.
pub fn begin(person: &UserId) -> Write {
    let erasure = ActiveModel {
        person: Set(person.clone()),
        under_way: Set(true),
        scrubbed: Set(false),
        ..Default::default()
    };
    let mut start_again = OnConflict::column(Column::Person);
    start_again.update_columns([Column::At, Column::UnderWay, Column::Scrubbed]);
    Insert::one(erasure)
        .set(Column::At, now())
        .on_conflict(&start_again)
        .into()
}

/// Moves the erasure's time to now and locks its row. Changes no row if it is already finished.
pub fn record_progress(person: &UserId) -> Write {
    Entity::update_many()
        .col_expr(Column::At, now())
        .filter(Column::Person.eq(person))
        .filter(col(Column::UnderWay))
        .into()
}

pub fn finish(person: &UserId) -> Write {
    Entity::update_many()
        .col_expr(Column::At, now())
        .col_expr(Column::UnderWay, literal(false))
        .filter(Column::Person.eq(person))
        .into()
}

/// Applies to every erasure that was finished before the given time.
pub fn mark_scrubbed(before: Time) -> Write {
    Entity::update_many()
        .col_expr(Column::Scrubbed, literal(true))
        .filter(col(Column::UnderWay).not())
        .filter(Column::At.lt(before))
        .into()
}

pub async fn under_way(db: &Conn) -> Result<Vec<UserId>> {
    people_where(db, col(Column::UnderWay)).await
}

/// The people whose erasure is finished, but not yet scrubbed.
pub async fn unscrubbed(db: &Conn) -> Result<Vec<UserId>> {
    let is_finished = col(Column::UnderWay).not();
    people_where(db, is_finished.and(col(Column::Scrubbed).not())).await
}

/// The people who are being erased, or have been since `time`.
pub async fn since(db: &Conn, time: Time) -> Result<Vec<UserId>> {
    people_where(db, col(Column::UnderWay).or(Column::At.gte(time))).await
}

async fn people_where(db: &Conn, condition: Expr) -> Result<Vec<UserId>> {
    let people = select(Column::Person, condition);
    db.fetch_all("read who was erased", people.read_tuple())
        .await
}
