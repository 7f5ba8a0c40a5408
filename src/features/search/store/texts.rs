//! Reading notes, posts and bookmarks in one shape, for the index and for a page of hits.

use sea_orm::sea_query::{ExprTrait, Func, Query, SelectStatement, UnionType};
use strum::VariantArray;

use crate::{
    clock::Time,
    content::{
        bookmarks::BookmarkId,
        entities::{bookmark, note, post},
        notes::{self, Note, NoteId},
        posts::{self, PostId},
        visibility::Viewer,
    },
    db::prelude::*,
    error::Result,
    features::search::{Item, Kind},
    ids::{ChannelId, Ts, UserId},
    slack::markup::Markdown,
    workspace::entities::person,
};

/// The alias of the list of items that a statement starts from.
const WANTED: &str = "wanted";

/// An item with the text that it shows. A bookmark of a post shows that post's, and the post of a
/// shared note shows that note's.
#[derive(FromQueryResult)]
pub struct Text {
    pub kind: Kind,
    id: i64,
    /// Who finds it even when it is not shared. A post has no owner.
    pub owner: Option<UserId>,
    pub author: Option<UserId>,
    pub at: Time,
    pub channel: Option<ChannelId>,
    pub points_to_post: bool,
    pub title: String,
    /// JSON, like `note_files`. They are parsed later, so that one bad row cannot fail a batch.
    pub tags: String,
    pub note_files: String,
    pub post_files: String,
    pub remark: String,
    pub body: Markdown,
}

impl Text {
    pub fn item(&self) -> Item {
        Item::new(self.kind, self.id)
    }
}

/// A hit that the viewer may see.
#[derive(FromQueryResult)]
pub struct Found {
    #[sea_orm(nested)]
    pub text: Text,
    /// A shared note has both a note and a post.
    pub note: Option<NoteId>,
    pub post: Option<PostId>,
    /// The viewer's own bookmark of it.
    pub bookmark: Option<BookmarkId>,
    /// If the bot has met them.
    pub author_name: Option<String>,
    pub ts: Option<Ts>,
    pub thread_ts: Option<Ts>,
}

/// Those of the items that belong in the index, in no order.
pub async fn texts(db: &Conn, items: &[Item]) -> Result<Vec<Text>> {
    let Some(wanted) = wanted(items, is_indexed) else {
        return Ok(Vec::new());
    };
    let texts = select_texts(wanted, is_live_post());
    db.fetch_all("read texts to index", texts.read_as()).await
}

/// How many bytes of text [`texts`] would return for each.
pub async fn sizes(db: &Conn, items: &[Item]) -> Result<Vec<(Item, usize)>> {
    let Some(wanted) = wanted(items, is_indexed) else {
        return Ok(Vec::new());
    };
    // Measured column by column, because that needs no text to be read.
    let bytes = |body: Expr| Expr::from(Func::cust("octet_length").arg(body));
    let size = coalesce([
        bytes(col(note::Column::Body)),
        bytes(col(post::Column::Body)),
        bytes(col(bookmark::Column::Body)),
    ]);
    let mut sizes = join_tables(wanted, is_live_post());
    sizes.expr(size.cast_as("BIGINT"));
    let rows: Vec<(Kind, i64, i64)> = db
        .fetch_all("measure texts to index", sizes.read_tuple())
        .await?;
    let sized = |(kind, id, bytes)| (Item::new(kind, id), bytes as usize);
    Ok(rows.into_iter().map(sized).collect())
}

/// Selects the `kind` and `id` of each item that the viewer may see. `None` if there are no items.
pub fn select_readable(viewer: &Viewer, items: &[Item]) -> Option<SelectStatement> {
    wanted(items, |kind| match kind {
        Kind::Note => viewer.may_read_note(),
        Kind::Post => viewer.may_read_post(),
        Kind::Bookmark => is_kept_by(viewer),
    })
}

/// Those of the items that the viewer may see, in no order.
pub async fn found(db: &Conn, viewer: &Viewer, items: &[Item]) -> Result<Vec<Found>> {
    let Some(wanted) = select_readable(viewer, items) else {
        return Ok(Vec::new());
    };
    // In these subqueries, a table's name means their own copy of it.
    let shared_channel = coalesce([col(note::Column::ShareChannel), col(post::Column::Channel)]);
    let shared_ts = coalesce([col(note::Column::ShareTs), col(post::Column::Ts)]);
    let is_bookmark_of_it = col(bookmark::Column::Channel)
        .eq(shared_channel)
        .and(col(bookmark::Column::Ts).eq(shared_ts.clone()));
    let bookmark_of_it = lookup(
        bookmark::Column::Id,
        is_bookmark_of_it.and(is_kept_by(viewer)),
    );
    let is_copy_of_note = col(post::Column::Channel)
        .eq(col(note::Column::ShareChannel))
        .and(col(post::Column::Ts).eq(col(note::Column::ShareTs)));
    let mut copy_of_note = select(post::Column::Id, is_copy_of_note);
    copy_of_note.limit(1);
    let author_name = lookup(person::Column::Name, col(person::Column::Id).eq(author()));

    let mut found = select_texts(wanted, viewer.may_read_post());
    found
        .expr_as(col(note::Column::Id), "note")
        .expr_as(
            coalesce([col(post::Column::Id), copy_of_note.into()]),
            "post",
        )
        .expr_as(
            coalesce([col(bookmark::Column::Id), bookmark_of_it]),
            "bookmark",
        )
        .expr_as(author_name, "author_name")
        .expr_as(coalesce([shared_ts, col(bookmark::Column::Ts)]), "ts")
        .expr_as(col(bookmark::Column::ThreadTs), "thread_ts");
    db.fetch_all("read the hits of a search", found.read_as())
        .await
}

pub async fn readable_note(db: &Conn, viewer: &Viewer, id: NoteId) -> Result<Option<Note>> {
    let note = note::Entity::find_by_id(id).filter(viewer.may_read_note());
    db.fetch_optional("open a note", note.read_partial()).await
}

/// The next ids of `after`'s kind, in order, whether or not they belong in the index.
pub async fn ids_after(db: &Conn, after: Item, limit: usize) -> Result<Vec<i64>> {
    let mut ids = from_table(after.kind);
    ids.expr(id_of(after.kind))
        .and_where(id_of(after.kind).gt(after.id))
        .order_by_expr(id_of(after.kind), sea_orm::Order::Asc)
        .limit(limit as u64);
    db.fetch_all("list items to index", ids.read_tuple()).await
}

/// The bookmarks whose documents hold the text of one of these notes and posts.
pub async fn remarked_bookmarks_of(db: &Conn, items: &[Item]) -> Result<Vec<Item>> {
    let of_posts = one_of(bookmark::Column::Post, ids_of(items, Kind::Post));
    let is_shared_there = col(note::Column::ShareChannel)
        .eq(col(bookmark::Column::Channel))
        .and(col(note::Column::ShareTs).eq(col(bookmark::Column::Ts)));
    let mut of_notes = select(bookmark::Column::Id, has_remark());
    of_notes
        .inner_join(note::Entity, is_shared_there)
        .and_where(one_of(note::Column::Id, ids_of(items, Kind::Note)));
    let mut remarked = select(bookmark::Column::Id, has_remark().and(of_posts));
    remarked.union(UnionType::All, of_notes);
    let ids: Vec<i64> = db
        .fetch_all("find the bookmarks of changed posts", remarked.read_tuple())
        .await?;
    let bookmarks = ids.into_iter().map(|id| Item::new(Kind::Bookmark, id));
    Ok(bookmarks.collect())
}

/// Spelled as the condition of the partial indexes on `bookmarks`.
pub(super) fn has_remark() -> Expr {
    col(bookmark::Column::Remark).ne(literal(""))
}

fn is_kept_by(viewer: &Viewer) -> Expr {
    let is_theirs = bookmark::Column::Owner.eq(viewer.person());
    is_theirs.and(bookmark::Column::RemovedAt.is_null())
}

fn is_live_post() -> Expr {
    is(post::Column::State, posts::State::Live)
}

fn is_indexed(kind: Kind) -> Expr {
    match kind {
        Kind::Note => is(note::Column::State, notes::State::Done),
        // A shared note is found as the note.
        Kind::Post => is_live_post().and(post::Column::Note.is_null()),
        Kind::Bookmark => bookmark::Column::RemovedAt.is_null(),
    }
}

fn ids_of(items: &[Item], kind: Kind) -> Vec<i64> {
    let of_kind = items.iter().filter(|item| item.kind == kind);
    of_kind.map(|item| item.id).collect()
}

fn from_table(kind: Kind) -> SelectStatement {
    let mut select = Query::select();
    match kind {
        Kind::Note => select.from(note::Entity),
        Kind::Post => select.from(post::Entity),
        Kind::Bookmark => select.from(bookmark::Entity),
    };
    select
}

fn id_of(kind: Kind) -> Expr {
    match kind {
        Kind::Note => col(note::Column::Id),
        Kind::Post => col(post::Column::Id),
        Kind::Bookmark => col(bookmark::Column::Id),
    }
}

/// The `kind` and `id` of each item that meets its kind's condition. `None` if there are no items.
fn wanted(items: &[Item], condition: impl Fn(Kind) -> Expr) -> Option<SelectStatement> {
    let of_kind = |&kind: &Kind| {
        let mut ids = ids_of(items, kind);
        // Every list is equally long, because each mix of lengths is another statement to prepare.
        ids.resize(items.len().next_power_of_two(), *ids.last()?);
        let mut select = from_table(kind);
        select
            .expr_as(literal(kind), "kind")
            .expr_as(id_of(kind), "id")
            .and_where(id_of(kind).is_in(ids))
            .and_where(condition(kind));
        Some(select)
    };
    let selects = Kind::VARIANTS.iter().filter_map(of_kind);
    selects.reduce(|mut all, next| {
        all.union(UnionType::All, next);
        all
    })
}

/// Selects each wanted item's kind and id, joined with the rows that hold its text. A bookmark is
/// joined with its post only if that meets `shows_post`.
fn join_tables(wanted: SelectStatement, shows_post: Expr) -> SelectStatement {
    let id_if = |kind: Kind, otherwise: Expr| {
        let is_of_kind = Expr::col((WANTED, "kind")).eq(literal(kind));
        if_else(is_of_kind, Expr::col((WANTED, "id")), otherwise)
    };
    let bookmark_id = id_if(Kind::Bookmark, literal(None::<i64>));
    let post_id = id_if(Kind::Post, col(bookmark::Column::Post));
    let note_id = id_if(Kind::Note, col(post::Column::Note));
    let mut joined = Query::select();
    joined
        .columns([(WANTED, "kind"), (WANTED, "id")])
        .from_subquery(wanted, WANTED)
        .left_join(bookmark::Entity, id_of(Kind::Bookmark).eq(bookmark_id))
        .left_join(post::Entity, id_of(Kind::Post).eq(post_id).and(shows_post))
        .left_join(note::Entity, id_of(Kind::Note).eq(note_id));
    joined
}

fn select_texts(wanted: SelectStatement, shows_post: Expr) -> SelectStatement {
    use bookmark::Column as Bookmark;
    use note::Column as Note;
    use post::Column as Post;

    let owner = coalesce([col(Bookmark::Owner), col(Note::Author)]);
    let at = first_of(Note::FinishedAt, Post::PostedAt, Bookmark::SavedAt);
    let channel = first_of(Note::ShareChannel, Post::Channel, Bookmark::Channel);
    let mut texts = join_tables(wanted, shows_post);
    texts
        .expr_as(owner, "owner")
        .expr_as(author(), "author")
        .expr_as(at, "at")
        .expr_as(channel, "channel")
        .expr_as(col(Bookmark::Post).is_not_null(), "points_to_post")
        .expr_as(first_of(Note::Title, Post::Title, Bookmark::Title), "title")
        .expr_as(first_of(Note::Tags, Post::Tags, Bookmark::Tags), "tags")
        .expr_as(coalesce([col(Note::Files), literal("[]")]), "note_files")
        .expr_as(coalesce([col(Post::FileNames), literal("")]), "post_files")
        .expr_as(coalesce([col(Bookmark::Remark), literal("")]), "remark")
        .expr_as(first_of(Note::Body, Post::Body, Bookmark::Body), "body");
    texts
}

fn author() -> Expr {
    first_of(
        note::Column::Author,
        post::Column::Author,
        bookmark::Column::Author,
    )
}

fn first_of(note: note::Column, post: post::Column, bookmark: bookmark::Column) -> Expr {
    coalesce([col(note), col(post), col(bookmark)])
}
