//! Each channel's cursor: the time up to which digests have covered its posts.

use std::collections::HashMap;

use super::super::entities::cursor::{ActiveModel, Column, Entity};
use crate::{clock::Time, db::prelude::*, error::Result, ids::ChannelId};

pub async fn all(db: &Conn) -> Result<HashMap<ChannelId, Time>> {
    let cursors = db
        .fetch_all("read the digest's cursors", Entity::find())
        .await?;
    let by_channel = cursors
        .into_iter()
        .map(|cursor| (cursor.channel, cursor.until));
    Ok(by_channel.collect())
}

pub fn set<'a>(cursors: impl IntoIterator<Item = (&'a ChannelId, Time)>) -> Write {
    let rows = cursors.into_iter().map(|(channel, until)| ActiveModel {
        channel: Set(channel.clone()),
        until: Set(until),
    });
    Insert::many(rows)
        .on_conflict(OnConflict::column(Column::Channel).update_column(Column::Until))
        .into()
}

/// Deletes the cursors of all other channels, so that one that is added again starts afresh.
pub fn keep_only(channels: &[ChannelId]) -> Write {
    Entity::delete_many()
        .filter(Column::Channel.is_not_in(channels))
        .into()
}

/// Gives a channel's new id the cursor of its old one, unless it has its own.
pub fn copy(old: &ChannelId, new: &ChannelId) -> Write {
    Insert::<Entity>::from_select(select(Column::Until, Column::Channel.eq(old)))
        .set(Column::Channel, new)
        .set(Column::Until, col(Column::Until))
        .or_ignore()
        .into()
}
