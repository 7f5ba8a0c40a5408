//! A post's text is written by [`write`] alone, and dropped by [`bury`] and [`withdraw`] alone.

use chrono::TimeDelta;

use super::{
    Place, Post, channel_visible,
    channels::CLOSED_KEPT_FOR,
    post::{Arrival, Origin, State},
};
use crate::{
    cells,
    clock::Time,
    db::{Conn, Group, Json, Sql, erasure},
    error::Result,
    features::til::Writing,
    ids::{ChannelId, Ts, UserId},
    slack, sql,
    workspace::Ctx,
};

/// Far longer than Slack sends an event again.
const TOMBSTONES_KEPT_FOR: TimeDelta = TimeDelta::days(7);
const EMPTIED: &str =
    "stored_at = :now, stale_at = NULL, author = NULL, note = NULL, counts = FALSE, reactions = 0,
     replies = 0, named = TRUE, title = '', excerpt = '', tags = '[]', body = ''";

/// For a query on `posts`: whether this is the copy of a note that is still shared.
const IS_SHARED: &str = "EXISTS (SELECT 1 FROM notes shared WHERE shared.id = posts.note AND shared.share_ts = posts.ts)";
/// For a query on `posts` joined with `notes`: a [`Post::revision`], which is empty until the first
/// edit.
pub const REVISION: &str =
    "CASE WHEN notes.updated_at IS NOT NULL THEN CAST(notes.revision AS TEXT)
     WHEN posts.note IS NULL AND posts.version <> posts.ts THEN posts.version ELSE '' END";

/// For a query on `posts`: whether this post may be shown. A shared TIL goes the moment its note is
/// unshared.
pub fn visible() -> Sql {
    sql!(
        "(posts.state = 'live' AND $1 AND (posts.note IS NULL OR $2))",
        channel_visible(sql!("posts.channel")),
        sql!(IS_SHARED)
    )
}

/// For a query on `posts`: whether it may be shown and is no chatter.
pub fn counted() -> Sql {
    sql!("(posts.counts AND $1)", visible())
}

/// Everyone with a counted post from `from` up to, but not at, `to`.
pub async fn sharers(db: &Conn, from: Time, to: Time) -> Result<Vec<UserId>> {
    db.values(sql!(
        "SELECT DISTINCT author FROM posts WHERE posted_at >= $1 AND posted_at < $2 AND $3 ORDER BY author",
        from,
        to,
        counted()
    ))
    .await
}

/// Visible posts only. `rest` follows `WHERE`, and names its columns as `posts.id`.
pub async fn select(db: &Conn, rest: Sql) -> Result<Vec<Post>> {
    db.all(sql!(
        "SELECT posts.id, posts.channel, posts.ts, posts.author, posts.note, posts.posted_at, posts.reactions,
             posts.replies, coalesce(notes.title, posts.title) AS title,
             coalesce(notes.excerpt, posts.excerpt) AS excerpt, coalesce(notes.tags, posts.tags) AS tags,
             $3 AS revision
         FROM posts LEFT JOIN notes ON notes.id = posts.note WHERE $1 AND $2",
        visible(),
        rest,
        sql!(REVISION)
    ))
    .await
}

/// How we heard of a message, which decides what it may overwrite.
#[derive(Clone, Copy)]
pub(super) enum Heard {
    /// It may be late, so only a newer version counts.
    Event,
    /// From history, or from the table itself, in a reading that began at this time.
    Reading(Time),
}

/// Stores the message of an event, together with any others that are waiting.
pub(super) async fn write_one(ctx: &Ctx, arrival: Arrival) -> Result<()> {
    ctx.part::<Group<Arrival>>()
        .join(arrival, |arrivals| write(ctx, arrivals, Heard::Event))
        .await
}

/// Stores messages in one round trip: each unless something newer is there, it is past the
/// retention period, its author was erased or its channel is closed.
pub(super) async fn write(ctx: &Ctx, mut arrivals: Vec<Arrival>, heard: Heard) -> Result<()> {
    let cutoff = ctx.settings().post_retention.cutoff(ctx.now());
    arrivals.retain(|arrival| {
        matches!(arrival.origin, Origin::Shared(_)) || arrival.place.time() >= cutoff
    });
    if arrivals.is_empty() {
        return Ok(());
    }
    // A statement may write a row only once. And in one order, two of them cannot deadlock.
    arrivals.sort_by(|a, b| {
        (&a.place.channel.0, &a.place.ts.0, &b.version.0).cmp(&(
            &b.place.channel.0,
            &b.place.ts.0,
            &a.version.0,
        ))
    });
    arrivals.dedup_by(|a, b| a.place == b.place);
    let row = |Arrival {
                   place,
                   version,
                   origin,
                   writing,
                   counts,
                   named,
               }: Arrival| {
        let (author, note) = match origin {
            Origin::Typed(author) => (Some(author), None),
            Origin::Shared(note) => (None, Some(note)),
        };
        let Writing {
            title,
            excerpt,
            tags,
            body,
            ..
        } = writing;
        let (id, time) = (place.first_id(), place.time());
        cells![
            id,
            place.channel,
            place.ts,
            time,
            author,
            note,
            version,
            counts,
            named,
            title,
            excerpt,
            Json(tags),
            body
        ]
    };
    let same_version_wins = match heard {
        Heard::Event => sql!("FALSE"),
        Heard::Reading(began) => sql!("(posts.state = 'live' OR posts.stored_at < $1)", began),
    };
    let author = sql!("coalesce(given.author, (SELECT author FROM notes WHERE id = given.note))");
    let upsert = sql!(
        "WITH given (id, channel, ts, posted_at, author, note, version, counts, named, title, excerpt, tags, body) AS $1
         INSERT INTO posts (id, channel, ts, posted_at, author, note, version, counts, named, title, excerpt, tags, body,
             state, stored_at)
         SELECT coalesce((SELECT id FROM posts WHERE channel = given.channel AND ts = given.ts LIMIT 1), id), channel, ts,
             posted_at, $2, note, version, counts, named, title, excerpt, tags, body, 'live', :now
         FROM given
         WHERE $2 IS NOT NULL AND $4
             AND coalesce((SELECT closed_at IS NULL AND since <= posted_at FROM tech_channels
                 WHERE channel = given.channel), TRUE)
         ON CONFLICT (id) DO UPDATE SET state = 'live', stored_at = excluded.stored_at, version = excluded.version,
             author = excluded.author, note = excluded.note, counts = excluded.counts, named = excluded.named,
             title = excluded.title, excerpt = excluded.excerpt, tags = excluded.tags, body = excluded.body
         WHERE posts.state IN ('live', 'missing')
             AND (excluded.version > posts.version OR (excluded.version = posts.version AND $3))",
        Sql::table(arrivals.into_iter().map(row)),
        author,
        same_version_wins,
        erasure::none_since(&author, sql!("given.posted_at"))
    );
    ctx.db.run(upsert).await.map(drop)
}

/// Leaves an empty row in a message's place, even before the message itself has arrived. Guarded by
/// `:changed`.
pub(super) fn bury(place: &Place, state: State) -> Vec<Sql> {
    vec![sql!(
        "INSERT INTO posts (id, channel, ts, state, posted_at, stored_at) SELECT $1, $2, $3, $4, $5, :now WHERE :changed
         ON CONFLICT (id) DO UPDATE SET state = excluded.state, $6 WHERE posts.state IN ('live', 'missing')",
        place.id(),
        place.channel,
        place.ts,
        state,
        place.time(),
        sql!(EMPTIED)
    )]
}

/// Empties the live posts that meet a condition. Guarded by `:changed`.
pub(super) fn withdraw(condition: Sql, state: State) -> Vec<Sql> {
    vec![sql!(
        "UPDATE posts SET state = $1, $2 WHERE state = 'live' AND $3 AND :changed",
        state,
        sql!(EMPTIED),
        condition
    )]
}

/// Commits statements together, of which the first decides `:changed`.
pub(super) async fn commit(ctx: &Ctx, statements: impl IntoIterator<Item = Sql>) -> Result<bool> {
    let mut statements = statements.into_iter();
    let Some(first) = statements.next() else {
        return Ok(false);
    };
    ctx.db.atomically(first, statements).await
}

/// Events about reactions and replies can repeat or cross, so they only ask for the numbers to be
/// read again.
pub(super) fn mark_stale(place: &Place) -> Sql {
    sql!(
        "UPDATE posts SET stale_at = :now WHERE channel = $1 AND ts = $2 AND state = 'live'",
        place.channel,
        place.ts
    )
}

/// For posts whose numbers a reading could not get, so that they are not asked for every minute.
pub(super) fn leave_counts(channel: &ChannelId, covered: Sql, began: Time) -> Sql {
    sql!(
        "UPDATE posts SET stale_at = NULL WHERE channel = $1 AND $2 AND stale_at <= $3",
        channel,
        covered,
        began
    )
}

/// Takes the numbers from messages read since `began`. A long note's own pages and files are not
/// replies to it.
pub(super) fn recount(channel: &ChannelId, messages: &[&slack::Message], began: Time) -> Sql {
    let row =
        |message: &&slack::Message| cells![message.ts, reactions(message), message.reply_count];
    sql!(
        "UPDATE posts SET reactions = seen.column2, stale_at = CASE WHEN stale_at > $3 THEN stale_at END,
             replies = :greatest(0, seen.column3 - (
                 SELECT count(*) FROM notes JOIN outbox ON outbox.target = notes.share
                 WHERE notes.id = posts.note AND outbox.op IN ('post', 'upload') AND outbox.state = 'sent'))
         FROM $2 AS seen WHERE posts.channel = $1 AND posts.ts = seen.column1 AND posts.state = 'live'",
        channel,
        Sql::table(messages.iter().map(row)),
        began
    )
}

pub(super) fn reactions(message: &slack::Message) -> i64 {
    message
        .reactions
        .iter()
        .map(|reaction| reaction.count)
        .fold(0, i64::saturating_add)
}

pub(super) fn missing(channel: &ChannelId, absent: &[&Ts], began: Time) -> Vec<Sql> {
    withdraw(
        sql!(
            "channel = $1 AND ts IN $2 AND stored_at <= $3",
            channel,
            Sql::list(absent),
            began
        ),
        State::Missing,
    )
}

pub(super) fn erase_author(author: &UserId) -> Vec<Sql> {
    withdraw(
        Sql::batch_of("posts", sql!("state = 'live' AND author = $1", author)),
        State::Deleted,
    )
}

/// Empties a batch of the posts from before `cutoff`.
pub(super) fn expire(cutoff: Time) -> Vec<Sql> {
    let_go(sql!("posted_at < $1", cutoff))
}

/// Empties a batch of posts that nobody deleted. A shared TIL stays: it holds no text, and would be
/// unshared.
fn let_go(condition: Sql) -> Vec<Sql> {
    let batch = Sql::batch_of(
        "posts",
        sql!(
            "state = 'live' AND $1 AND NOT $2",
            condition,
            sql!(IS_SHARED)
        ),
    );
    withdraw(batch, State::Missing)
}

pub(super) fn prune() -> Vec<Sql> {
    let long_closed = sql!(
        "stored_at < :now - $1 AND channel NOT IN (SELECT channel FROM tech_channels WHERE coalesce(closed_at >= :now - $1, TRUE))",
        CLOSED_KEPT_FOR
    );
    // On a 0.1.0 pod, an event can cross an erasure.
    let erased =
        sql!("id IN (SELECT id FROM erasures JOIN posts ON author = person AND posted_at <= at)");
    let tombstones = sql!(
        "state IN ('missing', 'deleted') AND stored_at < :now - $1",
        TOMBSTONES_KEPT_FOR
    );
    let mut statements = let_go(long_closed);
    statements.extend(withdraw(Sql::batch_of("posts", erased), State::Deleted));
    statements.push(sql!(
        "DELETE FROM posts WHERE $1",
        Sql::batch_of("posts", tombstones)
    ));
    statements
}
