//! Counting parked messages by the hour, which bounds the notices to admins.

use chrono::TimeDelta;
use sea_orm::sea_query::{ExprTrait, Query};

use super::is_parked;
use crate::{
    db::prelude::*,
    error::Result,
    outbox::{
        Parked,
        entities::{
            message,
            parking::{Column, Entity},
        },
    },
};

/// How many parkings an hour has had so far.
#[derive(Clone, Copy, FromQueryResult)]
pub struct Tally {
    /// Counted from 1970.
    pub hour: i64,
    pub count: i64,
}

/// Counts a parking. Returns `None`, and counts nothing, while an earlier message to the same
/// conversation is parked for the same reason.
pub async fn count(db: &Conn, parked: &Parked) -> Result<Option<Tally>> {
    let is_alike = is_parked()
        .and(message::Column::Conversation.eq(parked.to.clone()))
        .and(message::Column::Error.eq(&parked.reason));
    let one_more = col(Column::Count).add(literal(1));
    let upsert = Insert::<Entity>::from_select(Query::select())
        .set(Column::Hour, this_hour())
        .set(Column::Count, literal(1))
        .only_if(exists(message::Entity, is_alike).not())
        .on_conflict(OnConflict::column(Column::Hour).value(Column::Count, one_more));
    let counted = Write::from(upsert).returning_all::<Entity>();
    db.fetch_optional("count a parked message", counted.read_as())
        .await
}

/// Keeps this hour and the last.
pub fn prune() -> Write {
    let last_hour = this_hour().sub(literal(1));
    Entity::delete_many()
        .filter(col(Column::Hour).lt(last_hour))
        .into()
}

fn this_hour() -> Expr {
    now().div(TimeDelta::hours(1).num_milliseconds())
}
