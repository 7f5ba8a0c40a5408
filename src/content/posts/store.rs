//! Reading posts.

use sea_orm::{JoinType, Select, sea_query::ExprTrait};

use super::Post;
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
