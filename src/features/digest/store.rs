//! The digests that have been posted, and where each channel stands.

use serde::Serialize;
use slack_morphism::SlackChannelId;

use super::{Edition, edition::Entry};
use crate::{
    clock::Time,
    db::{Conn, Sql, Tx},
    error::{Error, Result},
    features::posts,
    outbox::{self, Key, Subject},
    record, refusal, sql,
    workspace::Ctx,
};

const SUBJECT: &str = "digest";

/// For a query on `digest_entries`: its message was parked, expired or given up on.
pub(super) const UNDELIVERED: &str = "NOT EXISTS (SELECT 1 FROM outbox
     WHERE outbox.key = digest_entries.message AND outbox.state IN ('queued', 'sending', 'unsure', 'sent'))";

crate::id! {
    pub struct DigestId(i64);
}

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

/// Newest first.
pub async fn list(db: &Conn, before: Option<DigestId>, limit: i64) -> Result<Vec<Digest>> {
    select(db, sql!("id < $1 ORDER BY id DESC LIMIT $2", before.unwrap_or(DigestId(i64::MAX)), limit)).await
}

/// The latest, unless one is named.
pub async fn find(db: &Conn, id: Option<DigestId>) -> Result<Digest> {
    match id {
        Some(id) => select(db, sql!("id = $1", id)).await?.pop().ok_or_else(|| refusal!("digest-unknown", id = id.0)),
        None => list(db, None, 1).await?.pop().ok_or_else(|| refusal!("digest-none-yet")),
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
    /// With the posts that may be shown now, as they now read.
    pub async fn edition(&self, ctx: &Ctx) -> Result<Edition> {
        let in_order = sql!(
            "posts.id IN (SELECT post FROM digest_entries WHERE digest = $1)
             ORDER BY (SELECT position FROM digest_entries WHERE post = posts.id)",
            self.id
        );
        Edition::of(ctx, self.starts_at, self.ends_at, posts::store::select(&ctx.db, in_order).await?).await
    }
}

/// Records a digest. It takes over what earlier ones never delivered, whose parked messages are given up.
pub(super) async fn add(tx: &Tx, edition: &Edition, pages: &[(Key, &[Entry])]) -> Result<DigestId> {
    tx.run(give_up(sql!("state = 'parked'"))).await?;
    let insert = "INSERT INTO digests (message, starts_at, ends_at) VALUES ($1, $2, $3) RETURNING id";
    let id: DigestId = tx.value(sql!(insert, pages[0].0, edition.starts_at, edition.ends_at)).await?;
    let entries = pages.iter().flat_map(|(key, entries)| entries.iter().map(move |entry| (key, entry.post.id)));
    let row = |((key, post), position): (_, i64)| sql!("($1, $2, $3, $4)", post, id, position, key);
    let rows: Vec<Sql> = entries.zip(0..).map(row).collect();
    for rows in rows.chunks(500) {
        let upsert = sql!(
            "INSERT INTO digest_entries (post, digest, position, message) $1
             ON CONFLICT (post) DO UPDATE SET digest = excluded.digest, position = excluded.position,
                 message = excluded.message, shown = TRUE
             WHERE $2",
            Sql::rows(rows.to_vec()),
            sql!(UNDELIVERED)
        );
        if tx.run(upsert).await? < rows.len() as u64 {
            return Err(Error::fault("an earlier digest was sent again while this one was being built"));
        }
    }
    tx.run(drop_emptied()).await?;
    Ok(id)
}

/// For a query on `outbox`.
pub(super) fn is_digest_message() -> Sql {
    sql!("(op = 'post' AND subject LIKE $1)", Subject::new(SUBJECT, "%"))
}

/// Cancels digest messages that Slack does not have. Their posts go into the next digest.
pub(super) fn give_up(condition: Sql) -> Sql {
    let [_, cancel] = outbox::retract_where(sql!("$1 AND $2", condition, is_digest_message()));
    cancel
}

/// Guarded by `:changed`.
pub(super) fn set_cursors<'a>(cursors: impl Iterator<Item = (&'a SlackChannelId, Time)>) -> Option<Sql> {
    let rows: Vec<Sql> = cursors.map(|(channel, until)| sql!("($1, $2)", channel, until)).collect();
    (!rows.is_empty()).then(|| {
        sql!(
            "INSERT INTO digest_cursors (channel, until) SELECT * FROM ($1) AS moved WHERE :changed
             ON CONFLICT (channel) DO UPDATE SET until = excluded.until",
            Sql::rows(rows)
        )
    })
}

/// A channel that is added again later starts afresh.
pub(super) fn forget_cursors_but(kept: &[SlackChannelId]) -> Sql {
    sql!("DELETE FROM digest_cursors WHERE NOT coalesce(channel IN $1, FALSE)", Sql::list(kept))
}

pub(super) fn move_cursor(old: &SlackChannelId, new: &SlackChannelId) -> Sql {
    sql!(
        "INSERT INTO digest_cursors (channel, until) SELECT $2, until FROM digest_cursors WHERE channel = $1
         ON CONFLICT (channel) DO NOTHING",
        old,
        new
    )
}

/// A digest whose posts have all moved on to a later one.
fn drop_emptied() -> Sql {
    sql!("DELETE FROM digests WHERE NOT EXISTS (SELECT 1 FROM digest_entries WHERE digest = digests.id)")
}
