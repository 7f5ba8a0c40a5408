//! Emptying posts. The empty row keeps a late event from bringing the post back.

use chrono::TimeDelta;
use sea_orm::sea_query::{ExprTrait, IntoCondition, Query, SelectStatement};

use super::{channels::CLOSED_KEPT_FOR, id_or_first, is_at, is_live, is_replaceable};
use crate::{
    clock::Time,
    content::{
        TOMBSTONES_KEPT_FOR,
        entities::{
            note,
            post::{ActiveModel, Column, Entity},
            tech_channel,
        },
        notes::Note,
        posts::{Place, State},
        visibility::post_is_of_shared_note,
    },
    db::prelude::*,
    error::Result,
    ids::{ChannelId, Ts, UserId},
    workspace::entities::erasure,
};

/// How long a new message may be absent from its channel's history.
const HISTORY_LAGS_AT_MOST: TimeDelta = TimeDelta::minutes(1);

fn emptied(state: State) -> [(Column, Expr); 14] {
    [
        (Column::State, literal(state)),
        (Column::StoredAt, now()),
        (Column::StaleAt, Expr::null()),
        (Column::Author, Expr::null()),
        (Column::Note, Expr::null()),
        (Column::Counts, literal(false)),
        (Column::Reactions, literal(0)),
        (Column::Replies, literal(0)),
        (Column::Named, literal(true)),
        (Column::Title, literal("")),
        (Column::Excerpt, literal("")),
        (Column::Tags, literal("[]")),
        (Column::Body, literal("")),
        (Column::FileNames, literal("")),
    ]
}

/// Leaves a tombstone in a message's place, even before the message itself has arrived.
pub fn bury(place: &Place, state: State) -> Write {
    let tombstone = ActiveModel {
        channel: Set(place.channel.clone()),
        ts: Set(place.ts.clone()),
        state: Set(state),
        posted_at: Set(place.posted_at()),
        ..Default::default()
    };
    Insert::one(tombstone)
        .set(Column::Id, id_or_first(is_at(place), place.first_id()))
        .set(Column::StoredAt, now())
        .on_conflict(
            OnConflict::column(Column::Id)
                .values(emptied(state))
                .action_and_where(is_replaceable()),
        )
        .into()
}

fn empty(which: impl IntoCondition, state: State) -> Write {
    let mut update = Query::update();
    update
        .table(Entity)
        .values(emptied(state))
        .cond_where(which);
    update.into()
}

fn empty_batch(which: Expr, state: State) -> Write {
    empty(in_batch(Column::Id, is_live().and(which)), state)
}

/// For posts that a reading did not find. Those stored since it `began` stay.
pub fn mark_missing(channel: &ChannelId, absent: &[&Ts], began: Time) -> Write {
    let which = is_live()
        .and(Column::Channel.eq(channel))
        .and(one_of(Column::Ts, absent.iter().copied()))
        .and(Column::StoredAt.lte(began));
    empty(which, State::Missing)
}

/// Empties a batch of a person's posts.
pub fn erase_author(author: &UserId) -> Vec<Write> {
    vec![empty_batch(Column::Author.eq(author), State::Deleted)]
}

/// Empties a batch of the posts from before `cutoff`.
pub fn expire(cutoff: Time) -> Write {
    stop_keeping(Column::PostedAt.lt(cutoff))
}

/// Empties a batch of posts that nobody deleted. The post of a shared note stays: it holds no text,
/// and its note would be unshared.
fn stop_keeping(which: Expr) -> Write {
    empty_batch(which.and(post_is_of_shared_note().not()), State::Missing)
}

pub fn prune() -> [Write; 4] {
    let is_old_tombstone = is_gone().and(col(Column::StoredAt).lt(ago(TOMBSTONES_KEPT_FOR)));
    // A 0.1.0 pod empties a post without knowing of this column.
    let has_leftover_names = is_live().not().and(col(Column::FileNames).ne(literal("")));
    [
        stop_keeping(channel_is_long_closed()),
        // On a 0.1.0 pod, an event can cross an erasure.
        empty_batch(author_was_erased(), State::Deleted),
        Entity::delete_many()
            .filter(in_batch(Column::Id, is_old_tombstone))
            .into(),
        Entity::update_many()
            .col_expr(Column::FileNames, literal(""))
            .filter(in_batch(Column::Id, has_leftover_names))
            .into(),
    ]
}

/// Spelled like the condition of the index `posts_gone`.
fn is_gone() -> Expr {
    is_any(Column::State, [State::Missing, State::Deleted])
}

fn channel_is_long_closed() -> Expr {
    use tech_channel::Column::{Channel, ClosedAt};
    let was_open_lately = ClosedAt
        .is_null()
        .or(col(ClosedAt).gte(ago(CLOSED_KEPT_FOR)));
    col(Column::StoredAt)
        .lt(ago(CLOSED_KEPT_FOR))
        .and(col(Column::Channel).not_in_subquery(select(Channel, was_open_lately)))
}

fn author_was_erased() -> Expr {
    let posted_before_erasure = col(Column::Author)
        .eq(col(erasure::Column::Person))
        .and(col(Column::PostedAt).lte(col(erasure::Column::At)));
    let mut posts = Query::select();
    posts
        .expr(col(Column::Id))
        .from(erasure::Entity)
        .inner_join(Entity, posted_before_erasure);
    col(Column::Id).in_subquery(posts)
}

/// The channel and ts of each post that an admin has removed.
pub(in crate::content) fn removed_places() -> SelectStatement {
    places(is(Column::State, State::Removed))
}

fn places(which: Expr) -> SelectStatement {
    let mut places = select(Column::Channel, which);
    places.expr(col(Column::Ts));
    places
}

/// The shared notes whose copy has been deleted in Slack.
///
/// Unsharing cannot be undone, so absence from history counts only for a copy that had long been
/// there, and once its channel has been read whole.
pub async fn notes_with_deleted_copies(db: &Conn) -> Result<Vec<Note>> {
    let lag = HISTORY_LAGS_AT_MOST.num_milliseconds();
    let had_long_been_there = col(Column::StoredAt).gt(col(Column::PostedAt).add(lag));
    let was_read_whole_since = col(tech_channel::Column::Channel)
        .eq(col(Column::Channel))
        .and(tech_channel::Column::ClosedAt.is_null())
        .and(col(tech_channel::Column::ReadAt).gte(col(Column::StoredAt)));
    let is_certain = is(Column::State, State::Deleted)
        .or(had_long_been_there.and(exists(tech_channel::Entity, was_read_whole_since)));
    let copy = Expr::tuple([col(note::Column::ShareChannel), col(note::Column::ShareTs)]);
    let notes = note::Entity::find().filter(copy.in_subquery(places(is_gone().and(is_certain))));
    db.fetch_all(
        "find shared notes whose copy was deleted",
        notes.read_partial(),
    )
    .await
}
