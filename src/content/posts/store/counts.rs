//! What a reading compares with history, and the counts of reactions and replies.
//!
//! Events about reactions and replies can repeat or cross, so they only mark a post as stale. Its
//! counts are then read from history.

use std::ops::Bound;

use sea_orm::sea_query::ExprTrait;

use super::{is_at, is_live};
use crate::{
    clock::Time,
    content::{
        entities::{
            note,
            post::{ActiveModel, Column, Entity},
        },
        posts::Place,
        visibility::channel_is_open,
    },
    db::prelude::*,
    error::Result,
    ids::{ChannelId, Ts},
    outbox,
};

/// The part of a channel that a page of history covers.
pub struct Covered {
    pub channel: ChannelId,
    pub oldest: Ts,
    pub latest: Bound<Ts>,
}

impl Covered {
    fn contains_post(&self) -> Condition {
        let is_not_later = match &self.latest {
            Bound::Included(ts) => Some(Column::Ts.lte(ts)),
            Bound::Excluded(ts) => Some(Column::Ts.lt(ts)),
            Bound::Unbounded => None,
        };
        Condition::all()
            .add(Column::Channel.eq(&self.channel))
            .add(Column::Ts.gte(&self.oldest))
            .add_option(is_not_later)
    }
}

#[derive(DerivePartialModel)]
#[sea_orm(entity = "Entity")]
pub struct Stored {
    pub ts: Ts,
    pub version: Ts,
    pub reactions: i64,
    pub replies: i64,
    pub stale_at: Option<Time>,
}

pub async fn live_in(db: &Conn, covered: &Covered) -> Result<Vec<Stored>> {
    let posts = Entity::find()
        .filter(covered.contains_post())
        .filter(is_live());
    db.fetch_all("compare posts with history", posts.read_partial())
        .await
}

/// A message's counts, as Slack gave them.
pub struct Counts {
    pub ts: Ts,
    pub reactions: i64,
    pub replies: i64,
}

/// Stores the counts from a reading. A post that went stale after it `began` stays stale.
pub async fn save(
    db: &Conn,
    channel: &ChannelId,
    mut counts: Vec<Counts>,
    began: Time,
) -> Result<()> {
    // The order in which every write locks posts, so that no two deadlock.
    counts.sort_by(|a, b| a.ts.cmp(&b.ts));
    let rows = counts.into_iter().map(|counts| ActiveModel {
        ts: Set(counts.ts),
        reactions: Set(counts.reactions),
        replies: Set(counts.replies),
        ..Default::default()
    });
    // A long note's own pages and files are in its thread, but are not replies to it.
    let share = lookup(
        note::Column::Share,
        col(note::Column::Id).eq(col(Column::Note)),
    );
    let replies = given(Column::Replies).sub(outbox::count_sent_under(share));
    let stale_at = if_else(
        Column::StaleAt.gt(began),
        col(Column::StaleAt),
        Expr::null(),
    );
    let update = UpdateRows::<Entity>::by([Column::Ts], rows)
        .set(Column::Replies, greatest(literal(0), replies))
        .set(Column::StaleAt, stale_at)
        .only_if(Column::Channel.eq(channel).and(is_live()));
    db.execute("count reactions and replies", update).await?;
    Ok(())
}

pub async fn mark_stale(db: &Conn, place: &Place) -> Result<()> {
    let update = Entity::update_many()
        .col_expr(Column::StaleAt, now())
        .filter(is_at(place).and(is_live()));
    db.execute("mark a post's counts as stale", update).await?;
    Ok(())
}

/// The oldest and the latest stale post of one channel.
#[derive(FromQueryResult)]
pub struct StaleRange {
    pub channel: ChannelId,
    pub oldest: Ts,
    pub latest: Ts,
}

/// One for each open channel that has stale posts, the longest waiting first.
pub async fn stale_ranges(db: &Conn, limit: u64) -> Result<Vec<StaleRange>> {
    let ranges = Entity::find()
        .select_only()
        .column(Column::Channel)
        .expr_as(col(Column::Ts).min(), "oldest")
        .expr_as(col(Column::Ts).max(), "latest")
        .filter(Column::StaleAt.is_not_null())
        .filter(channel_is_open(col(Column::Channel)))
        .group_by(Column::Channel)
        .order_by_asc(col(Column::StaleAt).min())
        .limit(limit);
    db.fetch_all("find stale posts", ranges.read_as()).await
}

/// For posts that a reading did not show, so that they are not asked for every minute.
pub async fn give_up_in(db: &Conn, covered: &Covered, began: Time) -> Result<()> {
    give_up(db, covered.contains_post().add(Column::StaleAt.lte(began))).await
}

/// For a channel that cannot be read, so that it is not asked for every minute.
pub async fn give_up_on_channel(db: &Conn, channel: &ChannelId) -> Result<()> {
    let stale = Condition::all()
        .add(Column::Channel.eq(channel))
        .add(Column::StaleAt.is_not_null());
    give_up(db, stale).await
}

async fn give_up(db: &Conn, which: Condition) -> Result<()> {
    let update = Entity::update_many()
        .col_expr(Column::StaleAt, Expr::null())
        .filter(which);
    db.execute("give up on stale counts", update).await?;
    Ok(())
}
