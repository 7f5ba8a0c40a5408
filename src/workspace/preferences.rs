//! What each person has switched off. Someone who has chosen nothing has no row.

use sea_orm::{Select, sea_query::ExprTrait};

use super::{
    Person,
    entities::preference::{ActiveModel, Column, Entity, Model},
};
use crate::{db::prelude::*, error::Result, ids::UserId};

/// The preferences of a person who has chosen nothing.
pub fn defaults(person: &UserId) -> Model {
    Model {
        person: person.clone(),
        reminders: true,
        hall_of_fame: true,
    }
}

/// Selects a person's row, if they have one. See [`defaults`].
pub fn find(person: &UserId) -> Select<Entity> {
    Entity::find().filter(Column::Person.eq(person))
}

/// Changes no row if the person has been erased meanwhile.
pub fn set_reminders(person: &Person, on: bool) -> Write {
    set(person, Column::Reminders, on)
}

/// Changes no row if the person has been erased meanwhile.
pub fn set_hall_of_fame(person: &Person, on: bool) -> Write {
    set(person, Column::HallOfFame, on)
}

fn set(person: &Person, switch: Column, on: bool) -> Write {
    let row = ActiveModel {
        person: Set(person.id.clone()),
        ..Default::default()
    };
    let upsert = Insert::one(row)
        .set(switch, on)
        .on_conflict(OnConflict::column(Column::Person).update_column(switch));
    Write::from(upsert).unless_erased_since(&person.id, person.as_of)
}

pub fn wants_reminders(person: impl Into<Expr>) -> Expr {
    has_switched_off(person.into(), Column::Reminders).not()
}

pub fn has_left_hall_of_fame(person: impl Into<Expr>) -> Expr {
    has_switched_off(person.into(), Column::HallOfFame)
}

fn has_switched_off(person: Expr, switch: Column) -> Expr {
    let is_theirs = col(Column::Person).eq(person);
    exists(Entity, is_theirs.and(col(switch).not()))
}

pub async fn hall_of_fame_leavers(db: &Conn) -> Result<Vec<UserId>> {
    let leavers = select(Column::Person, col(Column::HallOfFame).not());
    db.fetch_all("read who left the hall of fame", leavers.read_tuple())
        .await
}

pub fn erase(person: &UserId) -> Write {
    Entity::delete_many()
        .filter(Column::Person.eq(person))
        .into()
}
