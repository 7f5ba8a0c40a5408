//! Finding and writing bookmarks.

use sea_orm::{
    Select,
    sea_query::{ExprTrait, IntoCondition, Query},
};

use super::{BookmarkId, MessageCopy};
use crate::{
    clock::Time,
    content::{
        TOMBSTONES_KEPT_FOR,
        entities::{
            bookmark::{ActiveModel, Column, Entity},
            post,
        },
        posts::{self, Place, PostId, State},
        visibility::post_is_visible,
    },
    db::prelude::*,
    error::Result,
    ids::{ChannelId, UserId},
    slack::ts_at,
    workspace::Ctx,
};

#[derive(DerivePartialModel)]
#[sea_orm(entity = "Entity")]
pub struct Bookmark {
    pub id: BookmarkId,
    pub owner: UserId,
    pub remark: String,
}

/// A message that a person is about to bookmark, or to take their bookmark from.
pub struct Target {
    /// The id that the bookmark has, or will get.
    pub id: BookmarkId,
    /// Set if the message is a post. Also for one that an admin removed, so that no copy is made.
    pub post: Option<PostId>,
    owner: UserId,
    place: Place,
}

/// How a person asked for a bookmark.
#[derive(Clone, Copy)]
pub enum Request {
    /// A click counts whatever they decided before.
    Click { began: Time },
    /// A reaction's event may be late, so it counts only if they have not decided again since.
    Reaction { at: Time },
}

pub async fn target(db: &Conn, owner: &UserId, place: &Place) -> Result<Target> {
    let stored_id = lookup(Column::Id, is_at(place).and(Column::Owner.eq(owner)));
    let is_post = post_is_visible().or(is(post::Column::State, State::Removed));
    let mut post = select(post::Column::Id, posts::store::is_at(place).and(is_post));
    post.limit(1);
    let mut both = Query::select();
    both.expr(stored_id).expr(Expr::from(post));
    let (stored_id, post): (Option<BookmarkId>, Option<PostId>) = db
        .fetch_one("look up a message to bookmark", both.read_tuple())
        .await?;
    Ok(Target {
        id: stored_id.unwrap_or_else(|| BookmarkId::of(owner, place)),
        post,
        owner: owner.clone(),
        place: place.clone(),
    })
}

pub async fn find_own(db: &Conn, owner: &UserId, id: BookmarkId) -> Result<Option<Bookmark>> {
    let own = kept()
        .filter(Column::Id.eq(id))
        .filter(Column::Owner.eq(owner));
    db.fetch_optional("read a bookmark", own.read_partial())
        .await
}

/// The bookmarks that hold, or wait for, a copy of this message.
pub async fn with_copies_of(db: &Conn, place: &Place) -> Result<Vec<Bookmark>> {
    let copies = kept().filter(is_at(place)).filter(takes_a_copy());
    db.fetch_all("find a message's bookmarks", copies.read_partial())
        .await
}

fn kept() -> Select<Entity> {
    Entity::find().filter(Column::RemovedAt.is_null())
}

fn is_at(place: &Place) -> Expr {
    Column::Channel
        .eq(&place.channel)
        .and(Column::Ts.eq(&place.ts))
}

fn takes_a_copy() -> Expr {
    Column::Post.is_null().and(col(Column::Gone).not())
}

fn holds_a_copy() -> Expr {
    col(Column::Version).ne(literal(""))
}

/// Whether an admin has removed the bookmarked message.
fn message_was_removed() -> Expr {
    Expr::tuple([col(Column::Channel), col(Column::Ts)])
        .in_subquery(posts::store::tombstones::removed_places())
}

/// In an upsert, whether the new decision is later than the stored one.
fn is_later_decision() -> Expr {
    excluded(Column::DecidedAt).gt(col(Column::DecidedAt))
}

/// The columns of a bookmark that holds no copy.
fn no_copy(original_is_gone: bool) -> [(Column, Expr); 7] {
    [
        (Column::Gone, literal(original_is_gone)),
        (Column::Author, Expr::null()),
        (Column::Version, literal("")),
        (Column::Title, literal("")),
        (Column::Excerpt, literal("")),
        (Column::Tags, literal("[]")),
        (Column::Body, literal("")),
    ]
}

/// The columns of a removed bookmark, whose row keeps a late reaction from bringing it back.
fn tombstone() -> impl Iterator<Item = (Column, Expr)> {
    let emptied = [
        (Column::RemovedAt, now()),
        (Column::Remark, literal("")),
        (Column::Post, Expr::null()),
    ];
    emptied.into_iter().chain(no_copy(false))
}

fn update(columns: impl IntoIterator<Item = (Column, Expr)>, which: impl IntoCondition) -> Write {
    let mut update = Query::update();
    update.table(Entity).values(columns).cond_where(which);
    update.into()
}

fn insert(target: &Target, decided_at: Time) -> Insert<Entity> {
    let bookmark = ActiveModel {
        id: Set(target.id),
        owner: Set(target.owner.clone()),
        channel: Set(target.place.channel.clone()),
        ts: Set(target.place.ts.clone()),
        decided_at: Set(decided_at.timestamp_micros()),
        ..Default::default()
    };
    Insert::one(bookmark).set(Column::SavedAt, now())
}

/// Adding a bookmark again keeps its remark, and its place in the list.
pub fn add(ctx: &Ctx, target: &Target, request: Request) -> Write {
    let is_kept = Column::RemovedAt.is_null();
    let saved_at = if_else(is_kept, col(Column::SavedAt), excluded(Column::SavedAt));
    let last_decided_at = greatest(col(Column::DecidedAt), excluded(Column::DecidedAt));
    let mut again = OnConflict::column(Column::Id);
    again
        .value(Column::SavedAt, saved_at)
        .value(Column::RemovedAt, Expr::null())
        .value(Column::DecidedAt, last_decided_at)
        .update_column(Column::Post);
    if target.post.is_some() {
        again.values(no_copy(false));
    }
    let (decided_at, began) = match request {
        Request::Click { began } => (ctx.now(), began),
        Request::Reaction { at } => {
            again.action_and_where(is_later_decision());
            (at, at)
        }
    };
    let upsert = insert(target, decided_at)
        .set(Column::Post, target.post)
        .on_conflict(&again);
    Write::from(upsert).unless_erased_since(&target.owner, began)
}

/// For a reaction that was taken back `at` that time, which can be heard of before the reaction
/// itself. Tells whether anything changed.
pub async fn take_back(db: &Conn, target: &Target, at: Time) -> Result<bool> {
    let upsert = insert(target, at)
        .set(Column::RemovedAt, now())
        .on_conflict(
            OnConflict::column(Column::Id)
                .values(tombstone())
                .update_column(Column::DecidedAt)
                .action_and_where(is_later_decision()),
        );
    let upsert = Write::from(upsert).unless_erased_since(&target.owner, at);
    Ok(db.execute("take a bookmark back", upsert).await? > 0)
}

/// Returns false if it is not theirs.
pub async fn remove(ctx: &Ctx, owner: &UserId, id: BookmarkId) -> Result<bool> {
    let decided_at = greatest(col(Column::DecidedAt), ctx.now().timestamp_micros());
    let columns = tombstone().chain([(Column::DecidedAt, decided_at)]);
    let write = update(columns, Column::Id.eq(id).and(Column::Owner.eq(owner)));
    Ok(ctx.db.execute("remove a bookmark", write).await? > 0)
}

pub async fn set_remark(db: &Conn, id: BookmarkId, remark: &str) -> Result<()> {
    let which = Column::Id.eq(id).and(Column::RemovedAt.is_null());
    let write = update([(Column::Remark, remark.into())], which);
    db.execute("save a bookmark's remark", write).await?;
    Ok(())
}

/// Tells whether it was saved. It is not if the bookmark holds a newer copy, or if the original is
/// gone, removed, past the retention period or by an erased author.
pub async fn save_copy(ctx: &Ctx, id: BookmarkId, copy: &MessageCopy) -> Result<bool> {
    if copy.posted_at < ctx.settings().post_retention.cutoff(ctx.now()) {
        return Ok(false);
    }
    let columns = ActiveModel {
        author: Set(copy.author.clone()),
        thread_ts: Set(copy.thread_ts.clone()),
        version: Set(copy.version.clone()),
        title: Set(copy.writing.title.clone()),
        excerpt: Set(copy.writing.excerpt.clone()),
        tags: Set(Json(copy.writing.tags.clone())),
        body: Set(copy.writing.body.clone()),
        ..Default::default()
    };
    let update = Entity::update_many()
        .set(columns)
        .filter(Column::Id.eq(id))
        .filter(Column::RemovedAt.is_null())
        .filter(takes_a_copy())
        .filter(Column::Version.lt(&copy.version))
        .filter(message_was_removed().not());
    let update = Write::from(update).unless_erased_since(copy.author.clone(), copy.posted_at);
    Ok(ctx.db.execute("copy a bookmarked message", update).await? > 0)
}

/// For a message that was deleted. Tells whether the bookmark is still there.
pub async fn drop_copy(db: &Conn, id: BookmarkId) -> Result<bool> {
    let write = mark_gone(Column::Id.eq(id));
    Ok(db.execute("drop a bookmark's copy", write).await? > 0)
}

pub fn drop_copies_of(place: &Place) -> Write {
    mark_gone(
        is_at(place)
            .and(Column::Post.is_null())
            .and(Column::RemovedAt.is_null()),
    )
}

/// Drops a batch of the copies of messages from before `cutoff`.
pub fn expire_copies(cutoff: Time) -> Write {
    mark_batch_gone(holds_a_copy().and(Column::Ts.lt(ts_at(cutoff))))
}

fn mark_gone(which: impl IntoCondition) -> Write {
    update(no_copy(true), which)
}

fn mark_batch_gone(which: Expr) -> Write {
    mark_gone(in_batch(Column::Id, which))
}

/// Moves a batch to a channel's new id. A bookmark stays behind if its owner has already bookmarked
/// the same message under the new id.
pub fn move_to_channel(old: &ChannelId, new: &ChannelId) -> Write {
    const TWIN: &str = "twin";
    let mut twin = Query::select();
    twin.expr(literal(1))
        .from_as(Entity, TWIN)
        .and_where(col_of(TWIN, Column::Channel).eq(new))
        .and_where(col_of(TWIN, Column::Ts).eq(col(Column::Ts)))
        .and_where(col_of(TWIN, Column::Owner).eq(col(Column::Owner)));
    let untwinned = Column::Channel.eq(old).and(Expr::not_exists(twin));
    update(
        [(Column::Channel, new.into())],
        in_batch(Column::Id, untwinned),
    )
}

/// Erases a batch of a person's bookmarks, and of their words in other people's.
pub fn erase(person: &UserId) -> Vec<Write> {
    // Two writes, since kept and removed bookmarks each have an index of their own.
    vec![
        delete_batch(Column::Owner.eq(person).and(Column::RemovedAt.is_null())),
        delete_batch(
            Column::Owner
                .eq(person)
                .and(Column::RemovedAt.is_not_null()),
        ),
        mark_batch_gone(Column::Author.eq(person)),
    ]
}

pub fn prune() -> [Write; 2] {
    [
        delete_batch(col(Column::RemovedAt).lt(ago(TOMBSTONES_KEPT_FOR))),
        // A copy can be saved at the very moment that an admin removes its post.
        mark_batch_gone(holds_a_copy().and(message_was_removed())),
    ]
}

fn delete_batch(which: Expr) -> Write {
    Entity::delete_many()
        .filter(in_batch(Column::Id, which))
        .into()
}
