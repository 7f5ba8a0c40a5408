//! Reading the lines of one page, in one round trip that costs the same on any page.

use sea_orm::{
    JoinType, Order, Select,
    sea_query::{ExprTrait, Func},
};

use super::listing::{Cursor, Kind, Line};
use crate::{
    clock::Time,
    content::{
        bookmarks::BookmarkId,
        entities::{bookmark, note, post},
        notes::{self, Listed, NoteId},
        visibility::post_is_visible,
    },
    db::{Query, prelude::*},
    error::Result,
    ids::{ChannelId, Ts, UserId},
};

pub(super) struct Selection<'a> {
    pub owner: &'a UserId,
    pub kind: Option<Kind>,
    pub tag: Option<&'a str>,
    pub notes_before: Option<Time>,
    pub cursor: Option<Cursor>,
    /// For notes and for bookmarks, each.
    pub limit: u64,
}

/// A bookmark as the list shows it, with the text of its post or of its own copy.
///
/// It is read together with notes, so none of its columns has the name of one of theirs.
#[derive(FromQueryResult)]
pub(super) struct ListedBookmark {
    #[sea_orm(from_alias = "bookmark")]
    pub id: BookmarkId,
    pub saved_at: Time,
    pub channel: ChannelId,
    pub ts: Ts,
    pub thread_ts: Option<Ts>,
    pub remark: String,
    /// Empty if there is no text to show.
    #[sea_orm(from_alias = "shown_title")]
    pub title: String,
    #[sea_orm(from_alias = "shown_excerpt")]
    pub excerpt: String,
    #[sea_orm(from_alias = "shown_tags")]
    pub tags: Json<Vec<String>>,
    /// The original was deleted, or may no longer be shown.
    pub is_gone: bool,
    /// Set if the original is the copy of a note.
    pub shared_note: Option<NoteId>,
}

/// In no order.
pub(super) async fn lines(db: &Conn, selection: &Selection<'_>) -> Result<Vec<Line>> {
    let doing = "list the archive";
    let (notes, bookmarks) = match selection.kind {
        None => {
            db.fetch_both(doing, notes(selection), bookmarks(selection))
                .await?
        }
        Some(Kind::Notes) => (db.fetch_all(doing, notes(selection)).await?, Vec::new()),
        Some(Kind::Bookmarks) => (Vec::new(), db.fetch_all(doing, bookmarks(selection)).await?),
    };
    let notes = notes.into_iter().map(Line::Note);
    Ok(notes
        .chain(bookmarks.into_iter().map(Line::Bookmark))
        .collect())
}

fn notes(selection: &Selection) -> Query<Listed> {
    use note::Column::{Author, FinishedAt, Id, State, Tags};
    // With two upper bounds an index scan may start from the wrong one, so this one is left out
    // where the cursor is below it.
    let before = selection
        .notes_before
        .filter(|before| match selection.cursor {
            Some(Cursor::Older((time, _))) => time >= before.timestamp_millis(),
            _ => true,
        });
    let wanted = Condition::all()
        .add(Author.eq(selection.owner))
        .add(is(State, notes::State::Done))
        .add_option(before.map(|before| FinishedAt.lt(before)))
        .add_option(selection.tag.map(|tag| has_tag(col(Tags), tag)));
    let notes = note::Entity::find().filter(wanted);
    next_to_cursor(notes, FinishedAt, Id, selection).read_partial()
}

fn bookmarks(selection: &Selection) -> Query<ListedBookmark> {
    use bookmark::Column::{self, Excerpt, Tags, Title};
    let shown = |of_note, of_post, of_copy| coalesce([col(of_note), col(of_post), col(of_copy)]);
    let title = shown(note::Column::Title, post::Column::Title, Title);
    let excerpt = shown(note::Column::Excerpt, post::Column::Excerpt, Excerpt);
    let tags = shown(note::Column::Tags, post::Column::Tags, Tags);
    let post_is_hidden = Column::Post.is_not_null().and(post::Column::Id.is_null());
    let wanted = Condition::all()
        .add(Column::Owner.eq(selection.owner))
        .add(Column::RemovedAt.is_null())
        .add_option(selection.tag.map(|tag| has_tag(tags.clone(), tag)));
    let bookmarks = bookmarks_with_originals()
        .select_only()
        .column_as(Column::Id, "bookmark")
        .columns([
            Column::SavedAt,
            Column::Channel,
            Column::Ts,
            Column::ThreadTs,
            Column::Remark,
        ])
        .expr_as(title, "shown_title")
        .expr_as(excerpt, "shown_excerpt")
        .expr_as(tags, "shown_tags")
        .expr_as(col(Column::Gone).or(post_is_hidden), "is_gone")
        .column_as(post::Column::Note, "shared_note")
        .filter(wanted);
    next_to_cursor(bookmarks, Column::SavedAt, Column::Id, selection).read_as()
}

/// Joins each bookmark with its post if that may be shown, and the post with its note.
fn bookmarks_with_originals() -> Select<bookmark::Entity> {
    let its_post = bookmark::Entity::belongs_to(post::Entity)
        .from(bookmark::Column::Post)
        .to(post::Column::Id)
        .on_condition(|_, _| Condition::all().add(post_is_visible()));
    let its_note = post::Entity::belongs_to(note::Entity)
        .from(post::Column::Note)
        .to(note::Column::Id);
    bookmark::Entity::find()
        .join(JoinType::LeftJoin, its_post.into())
        .join(JoinType::LeftJoin, its_note.into())
}

/// Whether a JSON list of tags holds `tag`. `LIKE` would not do: it ignores case on some engines
/// only, and gives `_` and `%` a meaning.
fn has_tag(tags: Expr, tag: &str) -> Expr {
    let quoted = Expr::val(Json(tag));
    let without_it = Func::cust("replace").args([tags.clone(), quoted, literal("")]);
    Expr::from(without_it).ne(tags)
}

/// Narrows `rows` to the nearest ones beyond the cursor, in the order of their index.
fn next_to_cursor<E: EntityTrait>(
    rows: Select<E>,
    time: E::Column,
    id: E::Column,
    selection: &Selection,
) -> Select<E> {
    let position = Expr::tuple([col(time), col(id)]);
    let bound = |(time, id): (i64, i64)| Expr::tuple([time.into(), id.into()]);
    let (rows, order) = match selection.cursor {
        None => (rows, Order::Desc),
        Some(Cursor::Older(than)) => (rows.filter(position.lt(bound(than))), Order::Desc),
        Some(Cursor::Newer(than)) => (rows.filter(position.gt(bound(than))), Order::Asc),
    };
    rows.order_by(time, order.clone())
        .order_by(id, order)
        .limit(selection.limit)
}
