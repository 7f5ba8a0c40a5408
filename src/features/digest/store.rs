//! The digests that have been posted, and where each channel stands.

use std::collections::HashMap;

use serde::Serialize;

use super::{
    Edition,
    edition::{self, Entry},
};
use crate::{
    cells,
    clock::Time,
    db::{Conn, Sql, Tx},
    error::{Error, Result},
    features::posts::{self, Post, PostId},
    ids::ChannelId,
    outbox::{self, Key, Subject},
    record, refusal, sql,
    workspace::Ctx,
};

const SUBJECT: &str = "digest";

/// For a query on `digest_entries`: its message was parked, expired or given up on.
pub(super) const UNDELIVERED: &str = "NOT EXISTS (SELECT 1 FROM outbox
     WHERE outbox.key = digest_entries.message AND outbox.state IN ('queued', 'sending', 'unsure', 'sent'))";

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
    derive_more::Display,
    derive_more::FromStr,
    sea_orm::DeriveValueType,
)]
pub struct DigestId(i64);
crate::column!(DigestId wraps i64);

impl DigestId {
    pub(super) fn subject(self) -> Subject {
        Subject::new(SUBJECT, self)
    }
}

record! {
    #[derive(Serialize)]
    pub struct Digest {
        pub id: DigestId,
        pub starts_at: Time,
        pub ends_at: Time,
        pub posts: i64,
        /// Whether its first message has reached Slack.
        pub delivered: bool,
        #[serde(skip)]
        pub(super) message: Key,
        #[serde(skip)]
        pub(super) revision: i64,
    }
}

record! {
    /// A post's line in a digest, as it was last drawn.
    pub(super) struct Listing {
        pub post: PostId,
        pub message: Key,
        pub shown: bool,
        pub revision: String,
        pub honoured: bool,
        reactions: Option<i64>,
        replies: Option<i64>,
    }
}

/// Newest first.
pub async fn list(db: &Conn, before: Option<DigestId>, limit: i64) -> Result<Vec<Digest>> {
    select(
        db,
        sql!(
            "id < $1 ORDER BY id DESC LIMIT $2",
            before.unwrap_or(DigestId(i64::MAX)),
            limit
        ),
    )
    .await
}

/// The latest, unless one is named.
pub async fn find(db: &Conn, id: Option<DigestId>) -> Result<Digest> {
    match id {
        Some(id) => select(db, sql!("id = $1", id))
            .await?
            .pop()
            .ok_or_else(|| refusal!("digest-unknown", id = id.0)),
        None => list(db, None, 1)
            .await?
            .pop()
            .ok_or_else(|| refusal!("digest-none-yet")),
    }
}

async fn select(db: &Conn, rest: Sql) -> Result<Vec<Digest>> {
    db.all(sql!(
        "SELECT id, starts_at, ends_at, message, revision,
             (SELECT count(*) FROM digest_entries WHERE digest = digests.id AND shown) AS posts,
             EXISTS (SELECT 1 FROM outbox WHERE key = digests.message AND state = 'sent') AS delivered
         FROM digests WHERE $1",
        rest
    ))
    .await
}

impl Digest {
    /// With the posts that may be shown now, as they now read, and the numbers that they were
    /// ranked by.
    pub async fn edition(&self, ctx: &Ctx) -> Result<Edition> {
        let in_order = sql!(
            "posts.id IN (SELECT post FROM digest_entries WHERE digest = $1)
             ORDER BY (SELECT position FROM digest_entries WHERE post = posts.id)",
            self.id
        );
        let (mut posts, listings) = tokio::try_join!(
            posts::store::select(&ctx.db, in_order),
            self.listings(&ctx.db)
        )?;
        let listings: HashMap<PostId, Listing> = listings
            .into_iter()
            .map(|listing| (listing.post, listing))
            .collect();
        for post in &mut posts {
            let ranked_by = listings
                .get(&post.id)
                .and_then(|listing| listing.reactions.zip(listing.replies));
            (post.reactions, post.replies) = ranked_by.unwrap_or((post.reactions, post.replies));
        }
        // 0.1.0 kept no numbers, so its digests show today's, in their order within each message.
        let message = |post: &PostId| listings.get(post).map(|listing| &listing.message);
        posts
            .chunk_by_mut(|a, b| a.channel == b.channel && message(&a.id) == message(&b.id))
            .for_each(edition::rank);
        Edition::of(ctx, self.starts_at, self.ends_at, posts).await
    }

    pub(super) async fn listings(&self, db: &Conn) -> Result<Vec<Listing>> {
        let all = "SELECT post, message, shown, revision, honoured, reactions, replies FROM digest_entries WHERE digest = $1";
        db.all(sql!(all, self.id)).await
    }
}

/// The digests that show something taken back or edited, or lack a post that may be shown again.
/// Newest first.
pub(super) async fn out_of_step(db: &Conn) -> Result<Vec<DigestId>> {
    // A live post whose channel has no row is about to get the channel's new id.
    db.values(sql!(
        "SELECT DISTINCT digest FROM digest_entries entry
             LEFT JOIN posts ON posts.id = entry.post LEFT JOIN notes ON notes.id = posts.note
         WHERE NOT coalesce(posts.state = 'live' AND posts.channel NOT IN (SELECT channel FROM tech_channels), FALSE)
             AND (shown <> coalesce($1, FALSE) OR (shown AND (entry.revision <> $2
                 OR (honoured AND posts.author IN (SELECT person FROM preferences WHERE NOT hall_of_fame)))))
         ORDER BY digest DESC",
        posts::visible(),
        sql!(posts::store::REVISION)
    ))
    .await
}

/// Records how these lines are drawn now: each as its entry, or not at all. Pass at least one.
pub(super) fn redrawn(
    id: DigestId,
    edition: &Edition,
    lines: &[(&Listing, Option<&Entry>)],
) -> Sql {
    let row = |(listing, entry): &(&Listing, Option<&Entry>)| {
        let revision = entry.map_or("", |entry| &entry.post.revision);
        cells![
            listing.post,
            entry.is_some(),
            revision,
            entry.is_some_and(|entry| edition.honours(&entry.post.author))
        ]
    };
    sql!(
        "UPDATE digest_entries SET shown = drawn.column2, revision = drawn.column3, honoured = drawn.column4
         FROM $2 AS drawn WHERE digest = $1 AND post = drawn.column1",
        id,
        Sql::table(lines.iter().map(row))
    )
}

/// Records a digest. It takes over what earlier ones never delivered, whose parked messages are
/// given up.
pub(super) async fn add(tx: &Tx, edition: &Edition, pages: &[(Key, &[Entry])]) -> Result<DigestId> {
    tx.run(give_up(sql!("state = 'parked'"))).await?;
    let insert =
        "INSERT INTO digests (message, starts_at, ends_at) VALUES ($1, $2, $3) RETURNING id";
    let id: DigestId = tx
        .value(sql!(insert, pages[0].0, edition.starts_at, edition.ends_at))
        .await?;
    let entries = pages
        .iter()
        .flat_map(|(key, entries)| entries.iter().map(move |entry| (key, &entry.post)));
    let row = |((key, post), position): ((_, &Post), i64)| {
        let drawn = sql!(
            "$1, $2, $3, $4",
            post.revision,
            edition.honours(&post.author),
            post.reactions,
            post.replies
        );
        sql!("($1, $2, $3, $4, $5)", post.id, id, position, key, drawn)
    };
    let rows: Vec<Sql> = entries.zip(0..).map(row).collect();
    for rows in rows.chunks(500) {
        let upsert = sql!(
            "INSERT INTO digest_entries (post, digest, position, message, revision, honoured, reactions, replies) $1
             ON CONFLICT (post) DO UPDATE SET digest = excluded.digest, position = excluded.position,
                 message = excluded.message, shown = TRUE, revision = excluded.revision, honoured = excluded.honoured,
                 reactions = excluded.reactions, replies = excluded.replies
             WHERE $2",
            Sql::rows(rows.to_vec()),
            sql!(UNDELIVERED)
        );
        if tx.run(upsert).await? < rows.len() as u64 {
            return Err(Error::fault(
                "an earlier digest was sent again while this one was being built",
            ));
        }
    }
    tx.run(drop_emptied()).await?;
    Ok(id)
}

/// For a query on `outbox`.
pub(super) fn is_digest_message() -> Sql {
    sql!(
        "(op = 'post' AND subject LIKE $1)",
        Subject::new(SUBJECT, "%")
    )
}

/// Cancels digest messages that Slack does not have. Their posts go into the next digest.
pub(super) fn give_up(condition: Sql) -> Sql {
    let waiting = sql!(
        "$1 AND $2 AND state IN ('queued', 'parked')",
        condition,
        is_digest_message()
    );
    let [_, cancel] = outbox::retract_where(waiting);
    cancel
}

/// Guarded by `:changed`.
pub(super) fn set_cursors<'a>(cursors: impl Iterator<Item = (&'a ChannelId, Time)>) -> Option<Sql> {
    let rows: Vec<Sql> = cursors
        .map(|(channel, until)| sql!("($1, $2)", channel, until))
        .collect();
    (!rows.is_empty()).then(|| {
        sql!(
            "INSERT INTO digest_cursors (channel, until) SELECT * FROM ($1) AS moved WHERE :changed
             ON CONFLICT (channel) DO UPDATE SET until = excluded.until",
            Sql::rows(rows)
        )
    })
}

/// A channel that is added again later starts afresh.
pub(super) fn forget_cursors_but(kept: &[ChannelId]) -> Sql {
    sql!(
        "DELETE FROM digest_cursors WHERE NOT coalesce(channel IN $1, FALSE)",
        Sql::list(kept)
    )
}

pub(super) fn move_cursor(old: &ChannelId, new: &ChannelId) -> Sql {
    sql!(
        "INSERT INTO digest_cursors (channel, until) SELECT $2, until FROM digest_cursors WHERE channel = $1
         ON CONFLICT (channel) DO NOTHING",
        old,
        new
    )
}

/// A digest whose posts have all moved on to a later one.
fn drop_emptied() -> Sql {
    sql!(
        "DELETE FROM digests WHERE NOT EXISTS (SELECT 1 FROM digest_entries WHERE digest = digests.id)"
    )
}
