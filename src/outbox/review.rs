//! What admins and operators see of the outbox, and how they set it going again.

use serde::Serialize;

use super::{Key, MessageId, Op, Recipient, State, outcome::PARENT_PARKED};
use crate::{
    clock::Time,
    db::{Conn, Sql},
    error::Result,
    ids::ChannelId,
    record, refusal, sql,
    workspace::{Ctx, audit::Actor, set_aside},
};

record! {
    /// A row without its text, which admins may not read.
    #[derive(Clone, Debug, Serialize)]
    pub struct Entry {
        pub id: MessageId,
        pub key: Key,
        pub op: Op,
        pub conversation: Recipient,
        pub state: State,
        pub error: Option<String>,
        pub created_at: Time,
        pub sent_at: Option<Time>,
        pub late_copies: i64,
        /// Whether it belongs to a scheduled occurrence, rather than to a person.
        pub scheduled: bool,
    }
}

record! {
    pub struct Backlog {
        pub waiting: i64,
        pub oldest: Option<Time>,
        pub parked: i64,
    }
}

/// Waiting or parked. Each half has an index, which SQLite would not use for an `OR`.
pub const OPEN: &str = "id IN (SELECT id FROM outbox WHERE state IN ('queued', 'sending', 'unsure')
     UNION ALL SELECT id FROM outbox WHERE state = 'parked')";

/// Parked messages first, then waiting ones. With `everything`, finished ones too.
pub async fn list(db: &Conn, everything: bool, limit: i64) -> Result<Vec<Entry>> {
    let open = if everything { "TRUE" } else { OPEN };
    select(
        db,
        sql!(
            "$1 AND op <> 'sweep' ORDER BY state = 'parked' DESC, id DESC LIMIT $2",
            sql!(open),
            limit
        ),
    )
    .await
}

pub async fn find(db: &Conn, id: MessageId) -> Result<Entry> {
    select(db, sql!("id = $1", id))
        .await?
        .pop()
        .ok_or_else(|| refusal!("outbox-unknown", id = id.to_string()))
}

/// `rest` follows `WHERE`.
pub async fn select(db: &Conn, rest: Sql) -> Result<Vec<Entry>> {
    db.all(sql!(
        "SELECT id, key, op, conversation, state, error, created_at, sent_at, late_copies, run IS NOT NULL AS scheduled
         FROM outbox WHERE $1",
        rest
    ))
    .await
}

pub async fn backlog(db: &Conn) -> Result<Backlog> {
    db.one(sql!(
        "SELECT count(*) AS waiting, min(created_at) AS oldest,
             (SELECT count(*) FROM outbox WHERE state = 'parked') AS parked
         FROM outbox WHERE state IN ('queued', 'sending', 'unsure') AND op <> 'sweep'"
    ))
    .await
}

/// Queues a parked message again, with its thread. Only a channel's message can go `elsewhere`: a
/// DM is private.
pub async fn retry(
    ctx: &Ctx,
    actor: &Actor,
    id: MessageId,
    elsewhere: Option<&ChannelId>,
) -> Result<()> {
    let entry = find(&ctx.db, id).await?;
    let destination = match (elsewhere, &entry.conversation) {
        (None, _) => sql!(
            "state = CASE state WHEN 'parked' THEN $1 ELSE state END",
            revived()
        ),
        (Some(channel), Recipient::Channel(_)) if matches!(entry.op, Op::Post | Op::Upload) => {
            sql!(
                "state = 'queued', attempt = attempt + 1, lane = $1, conversation = $1, channel = $1, thread_ts = NULL",
                channel
            )
        }
        (Some(_), _) => return Err(refusal!("outbox-cannot-move")),
    };
    // An admin who retries a message wants it sent, however late. Its replies may not have been
    // parked yet.
    let retried = sql!(
        "UPDATE outbox SET $1, due_at = CASE state WHEN 'parked' THEN :now ELSE due_at END,
             expires_at = NULL, failures = 0, resends = 0, takeovers = 0, error = NULL
         WHERE (id = $2 AND state = 'parked') OR (target = $3 AND op <> 'sweep'
             AND (state IN ('queued', 'sending', 'unsure') OR (state = 'parked' AND error = $4))
             AND EXISTS (SELECT 1 FROM outbox parent WHERE parent.id = $2 AND parent.state = 'parked'))",
        destination,
        id,
        entry.key,
        PARENT_PARKED
    );
    let detail = elsewhere.map_or_else(|| id.to_string(), |channel| format!("{id} to {channel}"));
    if super::commit_legacy(
        ctx,
        retried,
        [
            actor.did("outbox retry", detail),
            set_aside::clear([&id.as_item()]),
        ],
    )
    .await?
    {
        Ok(())
    } else {
        Err(refusal!("outbox-not-parked", id = id.to_string()))
    }
}

/// The state of a parked row that may go again. If it was parked while in doubt, the outbox looks
/// first.
fn revived() -> Sql {
    sql!(
        "CASE WHEN look_since IS NOT NULL AND op IN ('post', 'upload') THEN 'unsure' ELSE 'queued' END"
    )
}

/// Gives up on a message that Slack does not have, and on its thread.
pub async fn cancel(ctx: &Ctx, actor: &Actor, id: MessageId) -> Result<()> {
    let cancelled = sql!(
        "UPDATE outbox SET state = 'cancelled', payload = NULL, attachment = NULL
         WHERE state IN ('queued', 'parked') AND (id = $1 OR (target = $2 AND error = $3))",
        id,
        find(&ctx.db, id).await?.key,
        PARENT_PARKED
    );
    if super::commit_legacy(
        ctx,
        cancelled,
        [
            actor.did("outbox cancel", id.to_string()),
            set_aside::clear([&id.as_item()]),
        ],
    )
    .await?
    {
        Ok(())
    } else {
        Err(refusal!("outbox-not-waiting", id = id.to_string()))
    }
}

/// Sharing a channel can change its id. What was parked because the old one vanished goes out after
/// all, and a send to it that is under way loses its claim, so that it cannot park the message
/// afterwards.
///
/// It moves the oldest few thousand, and is repeated until it changes no row.
pub fn follow_channel(old: &ChannelId, new: &ChannelId) -> Sql {
    sql!(
        "UPDATE outbox SET conversation = $2, channel = $2, lane = CASE lane WHEN $1 THEN $2 ELSE lane END,
             state = CASE WHEN $3 THEN $4 WHEN state = 'sending' THEN 'unsure' ELSE state END,
             due_at = CASE WHEN $3 THEN :now ELSE due_at END
         WHERE conversation = $1 AND $1 <> $2
             AND id IN (SELECT id FROM outbox WHERE conversation = $1 ORDER BY id LIMIT 5000)",
        old,
        new,
        sql!("(state = 'parked' AND error IN ('channel_not_found', $1))", PARENT_PARKED),
        revived()
    )
}
