//! What the digest reads about posts.

use std::collections::HashMap;

use sea_orm::{
    JoinType, Order,
    sea_query::{ExprTrait, Query, UnionType},
};

use super::{super::entities::entry, DigestId, is_undelivered};
use crate::{
    clock::Time,
    content::{
        entities::{note, post, tech_channel},
        posts::{Post, PostId, State, store as post_store},
        visibility::post_is_visible,
    },
    db::{List, prelude::*},
    error::Result,
    ids::{ChannelId, Ts, UserId},
    workspace::preferences,
};

/// The posts for the next digest, oldest first: those in each channel from its time on that no
/// digest lists, and those of messages that never arrived.
pub async fn not_yet_delivered(
    db: &Conn,
    channels: &[(&ChannelId, Time)],
    limit: u64,
) -> Result<Vec<Post>> {
    let mut is_recent = Condition::any();
    for (channel, since) in channels {
        let in_channel = post::Column::Channel.eq(*channel);
        is_recent = is_recent.add(in_channel.and(post::Column::PostedAt.gte(*since)));
    }
    let is_new = Condition::all()
        .add(is_recent)
        .add(exists(entry::Entity, lists_post()).not());
    // A union lets each half use its own index, which an OR would not.
    let mut candidates = select(post::Column::Id, is_new);
    candidates.union(
        UnionType::All,
        select(entry::Column::Post, is_undelivered()),
    );

    let channel_ids = channels.iter().map(|(channel, _)| *channel);
    let oldest_first = post_store::visible()
        .filter(col(post::Column::Counts))
        .filter(one_of(post::Column::Channel, channel_ids))
        .filter(col(post::Column::Id).in_subquery(candidates))
        .order_by_asc(post::Column::PostedAt)
        .order_by_asc(post::Column::Id)
        .limit(limit);
    post_store::read(db, oldest_first).await
}

/// For each channel, the oldest post of a digest message that never arrived.
pub async fn oldest_undelivered(db: &Conn) -> Result<HashMap<ChannelId, Ts>> {
    let mut oldest = Query::select();
    oldest
        .expr(col(post::Column::Channel))
        .expr(col(post::Column::Ts).min())
        .from(entry::Entity)
        .inner_join(post::Entity, lists_post())
        .and_where(is(post::Column::State, State::Live))
        .and_where(is_undelivered())
        .add_group_by([col(post::Column::Channel)]);
    let oldest: Vec<(ChannelId, Ts)> = db
        .fetch_all("find undelivered digest entries", oldest.read_tuple())
        .await?;
    Ok(oldest.into_iter().collect())
}

/// Those of a digest's posts that may be shown now, in the digest's order.
pub async fn listed_in(db: &Conn, id: DigestId) -> Result<Vec<Post>> {
    let listed = select(entry::Column::Post, entry::Column::Digest.eq(id));
    let in_order = post_store::visible()
        .filter(col(post::Column::Id).in_subquery(listed))
        .order_by_asc(lookup(entry::Column::Position, lists_post()));
    post_store::read(db, in_order).await
}

/// Those of these posts that may be shown now.
pub async fn still_visible(db: &Conn, ids: &[PostId]) -> Result<Vec<Post>> {
    let named = post_store::visible().filter(one_of(post::Column::Id, ids.iter().copied()));
    post_store::read(db, named).await
}

/// Those of these authors who are being erased.
///
/// Within a transaction, it also makes an erasure of any other of them wait for the commit.
pub async fn authors_being_erased(db: &Conn, authors: &[UserId]) -> Result<Vec<UserId>> {
    let ids: Vec<&String> = authors.iter().map(|author| &author.0).collect();
    let mut being_erased = db.list(&ids);
    being_erased
        .expr(List::text())
        .and_where(db.not_erased_since(List::text(), now()).not());
    db.fetch_all("look for erased authors", being_erased.read_tuple())
        .await
}

pub async fn channel_names(db: &Conn) -> Result<HashMap<ChannelId, String>> {
    let channels = db
        .fetch_all(
            "read the tech channels' names",
            tech_channel::Entity::find(),
        )
        .await?;
    Ok(channels
        .into_iter()
        .map(|row| (row.channel, row.name))
        .collect())
}

/// The digests that show something that was taken back or edited, or that lack a post which may be
/// shown again. Newest first.
pub async fn outdated_digests(db: &Conn) -> Result<Vec<DigestId>> {
    let is_shown = col(entry::Column::Shown);
    let came_or_went = is_shown.clone().ne(null_as_false(post_is_visible()));
    let was_edited = col(entry::Column::Revision).ne(post_store::revision());
    let author_opted_out = col(entry::Column::Honoured).and(preferences::has_left_hall_of_fame(
        col(post::Column::Author),
    ));

    let mut outdated = Query::select();
    outdated
        .distinct()
        .expr(col(entry::Column::Digest))
        .from(entry::Entity)
        .join(JoinType::LeftJoin, post::Entity, lists_post())
        .join(
            JoinType::LeftJoin,
            note::Entity,
            col(note::Column::Id).eq(col(post::Column::Note)),
        )
        .and_where(null_as_false(is_changing_channel()).not())
        .and_where(came_or_went.or(is_shown.and(was_edited.or(author_opted_out))))
        .order_by_expr(col(entry::Column::Digest), Order::Desc);
    db.fetch_all("find outdated digests", outdated.read_tuple())
        .await
}

/// A live post whose channel has no row is about to get the channel's new id. It is invisible
/// meanwhile, but must not leave its digest.
fn is_changing_channel() -> Expr {
    let known_channels = select(tech_channel::Column::Channel, Condition::all());
    is(post::Column::State, State::Live)
        .and(col(post::Column::Channel).not_in_subquery(known_channels))
}

/// For a condition on a post whose row may have been pruned.
fn null_as_false(condition: Expr) -> Expr {
    coalesce([condition, literal(false)])
}

/// Joins an entry with its post.
fn lists_post() -> Expr {
    col(entry::Column::Post).eq(col(post::Column::Id))
}
