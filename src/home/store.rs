//! The queries on `home_states`, which stands in for Redis. Each yields a place as JSON, and a
//! version.

use sea_orm::sea_query::ExprTrait;

use super::entities::home_state::{ActiveModel, Column, Entity};
use crate::{db::prelude::*, error::Result, ids::UserId};

/// Counts the version up, and moves to `place` unless it is empty or the click is older than the
/// last one.
pub async fn advance(
    db: &Conn,
    person: &UserId,
    place: &str,
    clicked_at: i64,
) -> Result<(String, i64)> {
    let first = ActiveModel {
        person: Set(person.clone()),
        place: Set(place.to_owned()),
        clicked_at: Set(clicked_at),
        version: Set(1),
    };
    let is_latest = excluded(Column::ClickedAt).gte(col(Column::ClickedAt));
    let moves = excluded(Column::Place).ne(literal("")).and(is_latest);
    let place = if_else(moves, excluded(Column::Place), col(Column::Place));
    let clicked_at = greatest(col(Column::ClickedAt), excluded(Column::ClickedAt));
    let mut update = OnConflict::column(Column::Person);
    update
        .value(Column::Place, place)
        .value(Column::ClickedAt, clicked_at)
        .value(Column::Version, col(Column::Version).add(1));
    let advanced = Write::from(Insert::one(first).on_conflict(&update))
        .returning([col(Column::Place), col(Column::Version)]);
    db.fetch_one("store a place on Home", advanced.read_tuple())
        .await
}

pub async fn find(db: &Conn, person: &UserId) -> Result<Option<(String, i64)>> {
    let state = Entity::find()
        .select_only()
        .columns([Column::Place, Column::Version])
        .filter(Column::Person.eq(person));
    db.fetch_optional("read a place on Home", state.read_tuple())
        .await
}

pub async fn delete(db: &Conn, person: &UserId) -> Result<()> {
    let delete = Entity::delete_many().filter(Column::Person.eq(person));
    db.execute("forget a place on Home", delete).await?;
    Ok(())
}
