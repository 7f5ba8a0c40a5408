//! What Slack last said about each tech channel, and how much of its history has been read.

use chrono::TimeDelta;
use sea_orm::{UpdateMany, sea_query::ExprTrait};

use crate::{
    clock::Time,
    content::{
        entities::tech_channel::{ActiveModel, Column, Entity},
        visibility::channel_is_listed,
    },
    db::prelude::*,
    error::Result,
    ids::{ChannelId, Ts},
};

/// How far back a new tech channel is read.
const READ_IN_SPAN: TimeDelta = TimeDelta::days(90);
/// How long the posts of a closed channel stay, hidden, in case it was a mistake.
pub(super) const CLOSED_KEPT_FOR: TimeDelta = TimeDelta::days(30);

/// Records that Slack, asked at `asked_at`, showed the channel as public and ours alone.
///
/// Answers can cross, so an older one does not open a channel that a newer one has closed.
pub fn mark_open(id: &ChannelId, name: &str, asked_at: Time) -> Write {
    let mut reopen = on_known_channel();
    reopen
        .update_columns([Column::Name, Column::ClosedAt])
        .action_and_where(excluded(Column::CheckedAt).gte(col(Column::CheckedAt)));
    insert(id, name, asked_at, None).on_conflict(&reopen).into()
}

/// Records that Slack showed the channel as anything else. Even an older answer closes it.
pub fn mark_closed(id: &ChannelId, asked_at: Time) -> Write {
    let first_closed_at = coalesce([col(Column::ClosedAt), excluded(Column::ClosedAt)]);
    let mut close = on_known_channel();
    close.value(Column::ClosedAt, first_closed_at);
    insert(id, &id.0, asked_at, Some(asked_at))
        .on_conflict(&close)
        .into()
}

fn insert(id: &ChannelId, name: &str, asked_at: Time, closed_at: Option<Time>) -> Insert<Entity> {
    Insert::one(ActiveModel {
        channel: Set(id.clone()),
        name: Set(name.to_owned()),
        checked_at: Set(asked_at),
        closed_at: Set(closed_at),
        since: Set(asked_at - READ_IN_SPAN),
        ..Default::default()
    })
}

/// A channel that was closed has missed events, so it counts as unread.
fn on_known_channel() -> OnConflict {
    let read_at = if_else(
        Column::ClosedAt.is_null(),
        col(Column::ReadAt),
        Expr::null(),
    );
    OnConflict::column(Column::Channel)
        .value(Column::ReadAt, read_at)
        .update_column(Column::CheckedAt)
        .to_owned()
}

/// Closes the channels that have left the setting.
pub fn close_unlisted() -> Write {
    Entity::update_many()
        .col_expr(Column::ClosedAt, now())
        .filter(Column::ClosedAt.is_null())
        .filter(channel_is_listed().not())
        .into()
}

pub fn prune() -> Write {
    Entity::delete_many()
        .filter(col(Column::ClosedAt).lt(ago(CLOSED_KEPT_FOR)))
        .filter(channel_is_listed().not())
        .into()
}

/// The open channels that have been read whole at or after `time`.
pub async fn read_whole_since(db: &Conn, time: Time) -> Result<Vec<ChannelId>> {
    let channels = select(
        Column::Channel,
        Column::ClosedAt.is_null().and(Column::ReadAt.gte(time)),
    );
    db.fetch_all(
        "find the channels that have been read",
        channels.read_tuple(),
    )
    .await
}

/// What is left to read of a channel: from `read_back_to`, or its newest message, back to `since`.
#[derive(DerivePartialModel)]
#[sea_orm(entity = "Entity")]
pub struct Progress {
    pub since: Time,
    pub read_back_to: Option<Ts>,
}

pub async fn progress(db: &Conn, id: &ChannelId) -> Result<Progress> {
    let channel = Entity::find().filter(Column::Channel.eq(id));
    db.fetch_one(
        "find how far a channel has been read",
        channel.read_partial(),
    )
    .await
}

pub fn mark_read_back_to(id: &ChannelId, reached: Option<Ts>) -> Write {
    let reached = coalesce([reached.into(), col(Column::ReadBackTo)]);
    update(id).col_expr(Column::ReadBackTo, reached).into()
}

pub fn mark_read(id: &ChannelId) -> Write {
    update(id)
        .col_expr(Column::ReadBackTo, Expr::null())
        .col_expr(Column::ReadAt, now())
        .into()
}

pub fn mark_unread(id: &ChannelId) -> Write {
    update(id).col_expr(Column::ReadAt, Expr::null()).into()
}

fn update(id: &ChannelId) -> UpdateMany<Entity> {
    Entity::update_many().filter(Column::Channel.eq(id))
}

/// Gives a channel's row its new id, in place of any row that was made for that id meanwhile.
pub async fn change_id(tx: &Tx, old: &ChannelId, new: &ChannelId) -> Result<()> {
    let drop_twin = Entity::delete_many()
        .filter(Column::Channel.eq(new))
        .filter(exists(Entity, Column::Channel.eq(old)));
    tx.execute("make room for a tech channel's new id", drop_twin)
        .await?;
    let rename = update(old).col_expr(Column::Channel, new.into());
    tx.execute("change a tech channel's id", rename).await?;
    Ok(())
}
