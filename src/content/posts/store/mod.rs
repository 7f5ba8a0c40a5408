//! Every query on posts and tech channels. This file reads posts for display.

pub mod channels;
pub mod counts;
pub mod moves;
pub mod text;
pub mod tombstones;

use sea_orm::{JoinType, Select, sea_query::ExprTrait};

use super::{Place, Post, PostId, State};
use crate::{
    clock::Time,
    content::{
        entities::{
            note,
            post::{Column, Entity},
        },
        visibility::{post_counts, post_is_visible},
    },
    db::prelude::*,
    error::Result,
    ids::UserId,
};

/// All posts, each joined with the note that it is a copy of, if any.
pub fn with_notes() -> Select<Entity> {
    let its_note = Entity::belongs_to(note::Entity)
        .from(Column::Note)
        .to(note::Column::Id);
    Entity::find().join(JoinType::LeftJoin, its_note.into())
}

/// The posts that may be shown, for a store to narrow down and pass to [`read`].
pub fn visible() -> Select<Entity> {
    with_notes().filter(post_is_visible())
}

/// `posts` must have begun as [`visible`].
pub async fn read(db: &Conn, posts: Select<Entity>) -> Result<Vec<Post>> {
    let text = |of_note, of_post| coalesce([col(of_note), col(of_post)]);
    let posts = posts
        .select_only()
        .columns([
            Column::Id,
            Column::Channel,
            Column::Ts,
            Column::Author,
            Column::Note,
            Column::PostedAt,
            Column::Reactions,
            Column::Replies,
        ])
        .expr_as(text(note::Column::Title, Column::Title), "title")
        .expr_as(text(note::Column::Excerpt, Column::Excerpt), "excerpt")
        .expr_as(text(note::Column::Tags, Column::Tags), "tags")
        .expr_as(revision(), "revision");
    db.fetch_all("read posts", posts.read_as()).await
}

/// The post of this id, if it may be shown.
pub async fn find_visible(db: &Conn, id: PostId) -> Result<Option<Post>> {
    Ok(read(db, visible().filter(Column::Id.eq(id))).await?.pop())
}

/// Where a post is or was, in any state.
pub async fn place_of(db: &Conn, id: PostId) -> Result<Option<Place>> {
    let place = Entity::find_by_id(id)
        .select_only()
        .columns([Column::Channel, Column::Ts]);
    db.fetch_optional("find where a post is", place.read_as())
        .await
}

/// Whether a post is or was at `place`.
pub async fn is_known(db: &Conn, place: &Place) -> Result<bool> {
    db.fetch_one("look for a post", scalar(exists(Entity, is_at(place))))
        .await
}

pub(in crate::content) fn is_at(place: &Place) -> Expr {
    Column::Channel
        .eq(&place.channel)
        .and(Column::Ts.eq(&place.ts))
}

/// The id of the post at a place, or `first_id` if there is none yet.
fn id_or_first(at_place: Expr, first_id: impl Into<Expr>) -> Expr {
    let mut stored_id = select(Column::Id, at_place);
    stored_id.limit(1);
    coalesce([stored_id.into(), first_id.into()])
}

fn is_live() -> Expr {
    is(Column::State, State::Live)
}

/// Whether a row may be written again. Deleting and removing are final.
fn is_replaceable() -> Expr {
    is_any(Column::State, [State::Live, State::Missing])
}

/// For a query that began as [`with_notes`]: a [`Post::revision`]. It is empty until the first
/// edit.
pub fn revision() -> Expr {
    let note_was_edited = note::Column::UpdatedAt.is_not_null();
    let message_was_edited = Column::Note
        .is_null()
        .and(col(Column::Version).ne(col(Column::Ts)));
    Expr::case(note_was_edited, col(note::Column::Revision).cast_as("TEXT"))
        .case(message_was_edited, col(Column::Version))
        .finally(literal(""))
        .into()
}

/// Everyone with a post that counts from `from` up to, but not at, `to`.
pub async fn sharers(db: &Conn, from: Time, to: Time) -> Result<Vec<UserId>> {
    let authors = Entity::find()
        .select_only()
        .column(Column::Author)
        .distinct()
        .filter(Column::PostedAt.gte(from))
        .filter(Column::PostedAt.lt(to))
        .filter(post_counts())
        .order_by_asc(Column::Author);
    db.fetch_all("find who shared", authors.read_tuple()).await
}
