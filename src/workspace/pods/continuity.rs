//! Whether the database still has all that it committed. After a failover or a restore it may not.
//!
//! Two signs tell: the server's lineage differs from the one on record, or a pod's last heartbeat
//! is missing. Both are part of every statement that claims work, so they cost no round trip and
//! hold behind a connection pooler.

use chrono::TimeDelta;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{GONE_AFTER, KEPT_FOR, own_id};
use crate::{
    clock::Time,
    db::{Conn, Sql},
    error::Result,
    record, sql,
    workspace::Ctx,
};

/// The clock of the server that took over may be behind that of the one that failed.
const CLOCK_MARGIN: TimeDelta = TimeDelta::minutes(1);

/// What the last heartbeat that found nothing amiss was told.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    pub trusted_at: i64,
    pub lost_at: i64,
    pub is_synchronous: bool,
}

#[derive(Default)]
struct Witness {
    mark: Mutex<Mark>,
    doubt: Notify,
}

fn mark(ctx: &Ctx) -> Mark {
    *ctx.part::<Witness>().mark.lock()
}

/// The condition for claiming a run, a message or a coupon.
pub fn holds(ctx: &Ctx) -> Sql {
    sql!(
        "((SELECT lineage_id FROM continuity) = (SELECT id FROM lineage) AND $1)",
        has_last_heartbeat(ctx)
    )
}

/// Also true if a recovery has since allowed for the loss, or if the heartbeat is old enough to
/// have been pruned.
fn has_last_heartbeat(ctx: &Ctx) -> Sql {
    let mark = mark(ctx);
    sql!(
        "((SELECT lost_at FROM continuity) > $1
             OR coalesce((SELECT own.trusted_at >= $2 FROM pods own WHERE own.id = $3), $2 < :now - $4))",
        mark.lost_at,
        mark.trusted_at,
        own_id(ctx),
        KEPT_FOR
    )
}

/// The heartbeat's value for `vouches_for`.
pub(super) fn vouching(ctx: &Ctx) -> Sql {
    sql!(
        "CASE WHEN $1 AND $2 THEN (SELECT id FROM lineage) END",
        mark(ctx).is_synchronous,
        has_last_heartbeat(ctx)
    )
}

pub(super) fn remember(ctx: &Ctx, mark: Mark) {
    *ctx.part::<Witness>().mark.lock() = mark;
}

pub(super) fn raise_doubt(ctx: &Ctx) {
    ctx.part::<Witness>().doubt.notify_one();
}

/// Returns after a heartbeat has found that continuity does not hold. Each one does until the
/// database is recovered.
pub async fn doubted(ctx: &Ctx) {
    ctx.part::<Witness>().doubt.notified().await;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Unbroken,
    /// Every pod that was serving saw synchronous replication to the end, and has found its last
    /// heartbeat here.
    NothingLost,
    /// That may yet turn out to be so.
    AwaitingPods,
    MayHaveLost,
}

record! {
    struct Evidence {
        holds: bool,
        has_last_heartbeat: bool,
        serving: i64,
        synchronous: i64,
        vouching: i64,
    }
}

/// Settings on record prove nothing: a standby that fell behind never heard that the primary
/// stopped waiting for it. So the pods are asked, and all of them, since one may have been cut off
/// together with the standby.
pub async fn examine(ctx: &Ctx, db: &Conn) -> Result<Verdict> {
    let evidence = sql!(
        "SELECT $1 AS holds, $2 AS has_last_heartbeat, count(*) AS serving, count(vouches_for) AS synchronous,
             count(CASE WHEN vouches_for = (SELECT id FROM lineage) THEN 1 END) AS vouching
         FROM pods WHERE coalesce(trusted_at, seen_at) > (SELECT max(trusted_at) FROM pods) - $3",
        holds(ctx),
        has_last_heartbeat(ctx),
        GONE_AFTER
    );
    let Evidence {
        holds,
        has_last_heartbeat,
        serving,
        synchronous,
        vouching,
    } = db.one(evidence).await?;
    Ok(if holds {
        Verdict::Unbroken
    } else if !has_last_heartbeat || serving == 0 || synchronous < serving {
        Verdict::MayHaveLost
    } else if vouching < serving {
        Verdict::AwaitingPods
    } else {
        Verdict::NothingLost
    })
}

/// Makes other recoveries wait until this transaction ends.
pub async fn lock(tx: &Conn) -> Result<()> {
    tx.values::<i64>(sql!("SELECT lost_at FROM continuity :lock"))
        .await
        .map(drop)
}

/// Whatever is forgotten happened after this.
pub async fn intact_until(db: &Conn) -> Result<Time> {
    db.value(sql!("SELECT coalesce(max(trusted_at), 0) FROM pods"))
        .await
}

/// Ends a recovery: once it is committed, continuity holds for every pod.
pub fn restore(may_have_lost: bool) -> Sql {
    sql!(
        "UPDATE continuity SET lineage_id = (SELECT id FROM lineage), recovered_at = :now,
             lost_at = CASE WHEN $1 THEN :greatest(lost_at + 1, :now) ELSE lost_at END",
        may_have_lost
    )
}

/// Work that was due by this time may have been done and forgotten.
pub fn in_doubt_until() -> Sql {
    sql!("(SELECT recovered_at + $1 FROM continuity)", CLOCK_MARGIN)
}

/// A claim that was forgotten was made before this time.
pub fn last_loss() -> Sql {
    sql!("(SELECT lost_at FROM continuity)")
}
