//! The workspace's days off. Run [`announce_change`](super::settings::announce_change) before a
//! write, since pods keep the dates with their settings.

use chrono::NaiveDate;
use sea_orm::{Select, sea_query::ExprTrait};
use serde::Serialize;

use super::entities::day_off::{ActiveModel, Column, Entity, Model};
use crate::{db::prelude::*, error::Result};

#[derive(Clone, Debug, Serialize)]
pub struct DayOff {
    pub day: NaiveDate,
    pub name: String,
}

/// All of them, earliest first.
pub async fn list(db: &Conn) -> Result<Vec<DayOff>> {
    fetch(db, Entity::find().order_by_asc(Column::Day)).await
}

/// Up to `limit` days on or after `first`, earliest first.
pub async fn list_from(db: &Conn, first: NaiveDate, limit: u64) -> Result<Vec<DayOff>> {
    let earliest = on_or_after(first).order_by_asc(Column::Day).limit(limit);
    fetch(db, earliest).await
}

/// Up to `limit` days on or after `first` and before `end`, latest first.
pub async fn list_before(
    db: &Conn,
    first: NaiveDate,
    end: NaiveDate,
    limit: u64,
) -> Result<Vec<DayOff>> {
    let latest = on_or_after(first)
        .filter(Column::Day.lt(end.to_string()))
        .order_by_desc(Column::Day)
        .limit(limit);
    fetch(db, latest).await
}

/// Dates are stored as `2027-01-31`, which sorts correctly as text.
fn on_or_after(first: NaiveDate) -> Select<Entity> {
    Entity::find().filter(Column::Day.gte(first.to_string()))
}

async fn fetch(db: &Conn, query: Select<Entity>) -> Result<Vec<DayOff>> {
    let rows = db.fetch_all("read the days off", query).await?;
    rows.into_iter().map(parse).collect()
}

fn parse(row: Model) -> Result<DayOff> {
    Ok(DayOff {
        day: row.day.parse()?,
        name: row.name,
    })
}

/// A day that is listed already takes the new name, unless that is empty. No date may come twice.
pub fn add(days: impl IntoIterator<Item = DayOff>) -> Write {
    let rows = days.into_iter().map(|day_off| ActiveModel {
        day: Set(day_off.day.to_string()),
        name: Set(day_off.name),
    });
    let mut rename = OnConflict::column(Column::Day);
    rename
        .update_column(Column::Name)
        .action_and_where(excluded(Column::Name).ne(literal("")));
    Insert::many(rows).on_conflict(&rename).into()
}

/// Each date is a bound value, so pass a few hundred at a time.
pub fn remove(dates: &[NaiveDate]) -> Write {
    Entity::delete_many()
        .filter(one_of(Column::Day, dates.iter().map(NaiveDate::to_string)))
        .into()
}
