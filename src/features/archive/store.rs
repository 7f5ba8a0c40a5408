//! Every write of a bookmark.

use chrono::TimeDelta;

use super::bookmark::{Bookmark, BookmarkId, MessageCopy};
use crate::{
    clock::Time,
    db::{Conn, Json, Sql, erasure},
    error::Result,
    features::posts::{self, Place, PostId, removal::IS_REMOVED},
    ids::{ChannelId, UserId},
    record, refusal,
    slack::ts_at,
    sql,
    workspace::Ctx,
};

/// Far longer than Slack sends an event again.
const TOMBSTONES_KEPT_FOR: TimeDelta = TimeDelta::days(7);
const NO_COPY: &str =
    "author = NULL, version = '', title = '', excerpt = '', tags = '[]', body = ''";

/// When a person added or removed a bookmark.
#[derive(Clone, Copy)]
pub(super) enum Decided {
    /// By a click, which counts whatever they decided before.
    Clicked(Time),
    /// By a reaction, which counts unless they have decided again since.
    At(Time),
}

impl Decided {
    fn time(self) -> Time {
        let (Self::Clicked(time) | Self::At(time)) = self;
        time
    }

    fn micros(self, ctx: &Ctx) -> i64 {
        match self {
            Self::Clicked(_) => ctx.now().timestamp_micros(),
            Self::At(time) => time.timestamp_micros(),
        }
    }

    /// For an upsert.
    fn counts(self) -> Sql {
        sql!(if matches!(self, Self::Clicked(_)) {
            "TRUE"
        } else {
            "excluded.decided_at > bookmarks.decided_at"
        })
    }
}

record! {
    /// What is known of a message before it is bookmarked.
    pub(super) struct Target {
        pub id: BookmarkId,
        /// Also one that was removed, so that no copy is made of it.
        pub post: Option<PostId>,
    }
}

pub(super) async fn target(db: &Conn, owner: &UserId, place: &Place) -> Result<Target> {
    db.one(sql!(
        "SELECT coalesce((SELECT id FROM bookmarks WHERE $1 AND owner = $2), $3) AS id,
             (SELECT id FROM posts WHERE $1 AND ($4 OR state = 'removed') LIMIT 1) AS post",
        at(place),
        owner,
        BookmarkId::of(owner, place),
        posts::visible()
    ))
    .await
}

fn at(place: &Place) -> Sql {
    sql!("channel = $1 AND ts = $2", place.channel, place.ts)
}

async fn select(db: &Conn, condition: Sql) -> Result<Vec<Bookmark>> {
    let kept = sql!("removed_at IS NULL AND $1", condition);
    db.all(sql!(
        "SELECT id, owner, remark FROM bookmarks WHERE $1",
        kept
    ))
    .await
}

/// Someone else's bookmark is refused in the same words as one that does not exist.
pub(super) async fn own(db: &Conn, owner: &UserId, id: BookmarkId) -> Result<Bookmark> {
    select(db, sql!("id = $1 AND owner = $2", id, owner))
        .await?
        .pop()
        .ok_or_else(|| refusal!("bookmark-not-yours"))
}

/// Those that hold, or wait for, a copy of this message.
pub(super) async fn copies_of(db: &Conn, place: &Place) -> Result<Vec<Bookmark>> {
    select(db, sql!("$1 AND post IS NULL AND NOT gone", at(place))).await
}

/// Adding it again keeps its place in the list and its remark. `also` is guarded by `:changed`.
pub(super) async fn add(
    ctx: &Ctx,
    owner: &UserId,
    (place, target): (&Place, &Target),
    decided: Decided,
    also: Option<Sql>,
) -> Result<bool> {
    let upsert = sql!(
        "INSERT INTO bookmarks (id, owner, channel, ts, saved_at, decided_at, post)
         SELECT $1, $2, $3, $4, :now, $5, $6 WHERE $9
         ON CONFLICT (id) DO UPDATE SET removed_at = NULL, post = excluded.post,
             decided_at = :greatest(bookmarks.decided_at, excluded.decided_at),
             saved_at = CASE WHEN bookmarks.removed_at IS NULL THEN bookmarks.saved_at ELSE excluded.saved_at END $7
         WHERE $8",
        target.id,
        owner,
        place.channel,
        place.ts,
        decided.micros(ctx),
        target.post,
        if target.post.is_some() { sql!(", gone = FALSE, $1", sql!(NO_COPY)) } else { sql!("") },
        decided.counts(),
        erasure::none_since(owner, decided.time())
    );
    ctx.db.atomically(upsert, also).await
}

/// Unless it holds a newer one, or the original is gone, removed, past the retention period or by
/// an erased author.
pub(super) async fn keep_copy(ctx: &Ctx, id: BookmarkId, copy: &MessageCopy) -> Result<bool> {
    if copy.posted_at < ctx.settings().post_retention.cutoff(ctx.now()) {
        return Ok(false);
    }
    let writing = &copy.writing;
    let update = sql!(
        "UPDATE bookmarks SET (author, thread_ts, title, excerpt, tags, body) = ($3), version = $2
         WHERE id = $1 AND removed_at IS NULL AND post IS NULL AND NOT gone AND version < $2 AND NOT $4 AND $5",
        id,
        copy.version,
        sql!(
            "$1, $2, $3, $4, $5, $6",
            copy.author,
            copy.thread_ts,
            writing.title,
            writing.excerpt,
            Json(&writing.tags),
            writing.body
        ),
        sql!(IS_REMOVED),
        erasure::none_since(&copy.author, copy.posted_at)
    );
    ctx.db.atomically(update, []).await
}

pub(super) async fn drop_copy(ctx: &Ctx, id: BookmarkId) -> Result<bool> {
    ctx.db
        .atomically(without_copy(sql!("id = $1", id)), [])
        .await
}

/// Guarded by `:changed`.
pub fn drop_copies_of(place: &Place) -> Sql {
    without_copy(sql!(
        "$1 AND post IS NULL AND removed_at IS NULL AND :changed",
        at(place)
    ))
}

/// Drops a batch of the copies of messages from before `cutoff`.
pub fn expire_copies(cutoff: Time) -> Sql {
    without_copy(Sql::batch_of(
        "bookmarks",
        sql!("version <> '' AND ts < $1", ts_at(cutoff)),
    ))
}

fn without_copy(condition: Sql) -> Sql {
    sql!(
        "UPDATE bookmarks SET gone = TRUE, $1 WHERE $2",
        sql!(NO_COPY),
        condition
    )
}

pub(super) async fn set_remark(ctx: &Ctx, id: BookmarkId, remark: &str) -> Result<()> {
    ctx.db
        .run(sql!(
            "UPDATE bookmarks SET remark = $2 WHERE id = $1 AND removed_at IS NULL",
            id,
            remark
        ))
        .await
        .map(drop)
}

fn emptied() -> Sql {
    sql!(
        "removed_at = :now, remark = '', post = NULL, gone = FALSE, $1",
        sql!(NO_COPY)
    )
}

/// Returns false if it is not theirs.
pub(super) async fn remove(ctx: &Ctx, owner: &UserId, id: BookmarkId) -> Result<bool> {
    let update = sql!(
        "UPDATE bookmarks SET $3, decided_at = :greatest(decided_at, $4) WHERE id = $1 AND owner = $2",
        id,
        owner,
        emptied(),
        ctx.now().timestamp_micros()
    );
    ctx.db.atomically(update, []).await
}

/// For a reaction that was taken back, which can be heard of before the reaction itself.
pub(super) async fn take_back(
    ctx: &Ctx,
    owner: &UserId,
    place: &Place,
    id: BookmarkId,
    at: Time,
) -> Result<bool> {
    let upsert = sql!(
        "INSERT INTO bookmarks (id, owner, channel, ts, saved_at, removed_at, decided_at)
         SELECT $1, $2, $3, $4, :now, :now, $5 WHERE $8
         ON CONFLICT (id) DO UPDATE SET $6, decided_at = excluded.decided_at WHERE $7",
        id,
        owner,
        place.channel,
        place.ts,
        at.timestamp_micros(),
        emptied(),
        Decided::At(at).counts(),
        erasure::none_since(owner, at)
    );
    ctx.db.atomically(upsert, []).await
}

/// Moves a batch. What was bookmarked again under the new id before we heard of the change stays as
/// it is.
pub fn move_channel(old: &ChannelId, new: &ChannelId) -> Sql {
    let untwinned = sql!(
        "channel = $1 AND NOT EXISTS (
             SELECT 1 FROM bookmarks twin WHERE twin.channel = $2 AND twin.ts = bookmarks.ts AND twin.owner = bookmarks.owner)",
        old,
        new
    );
    sql!(
        "UPDATE bookmarks SET channel = $1 WHERE $2",
        new,
        Sql::batch_of("bookmarks", untwinned)
    )
}

/// Their bookmarks, and their words in other people's.
pub(super) fn erase(person: &UserId) -> Vec<Sql> {
    // Kept and removed ones each have an index.
    let own = |which| delete(sql!("owner = $1 AND removed_at $2", person, sql!(which)));
    vec![
        own("IS NULL"),
        own("IS NOT NULL"),
        without_copy(Sql::batch_of("bookmarks", sql!("author = $1", person))),
    ]
}

pub(super) fn prune() -> [Sql; 2] {
    // A copy can cross its post's removal.
    let of_removed = sql!("version <> '' AND $1", sql!(IS_REMOVED));
    [
        delete(sql!("removed_at < :now - $1", TOMBSTONES_KEPT_FOR)),
        without_copy(Sql::batch_of("bookmarks", of_removed)),
    ]
}

fn delete(condition: Sql) -> Sql {
    sql!(
        "DELETE FROM bookmarks WHERE $1",
        Sql::batch_of("bookmarks", condition)
    )
}
