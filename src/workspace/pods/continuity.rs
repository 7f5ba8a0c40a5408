//! *Continuity* holds while the database still has all that it committed. After a failover or a
//! restore it may not.
//!
//! There are two signs of a break: the server's lineage differs from the one on record, or a pod's
//! last heartbeat is missing. Every statement that claims work checks both, so the check costs no
//! round trip and holds behind a connection pooler.

use chrono::TimeDelta;
use parking_lot::Mutex;
use sea_orm::sea_query::{Asterisk, ExprTrait, Func, Query};
use tokio::sync::Notify;

use super::{GONE_AFTER, KEPT_FOR, own_id};
use crate::{
    clock::Time,
    db::prelude::*,
    error::Result,
    workspace::{
        Ctx,
        entities::{
            continuity::{Column, Entity},
            lineage, pod,
        },
    },
};

/// The clock of the server that took over may be behind that of the one that failed.
const CLOCK_MARGIN: TimeDelta = TimeDelta::minutes(1);

/// What the database said at the last heartbeat for which continuity held.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    pub trusted_at: Time,
    pub lost_at: Time,
    pub is_synchronous: bool,
}

impl Default for Checkpoint {
    fn default() -> Self {
        Self {
            trusted_at: Time::UNIX_EPOCH,
            lost_at: Time::UNIX_EPOCH,
            is_synchronous: false,
        }
    }
}

/// What this pod's heartbeats have seen of continuity.
#[derive(Default)]
pub(super) struct Monitor {
    checkpoint: Mutex<Checkpoint>,
    broken: Notify,
}

impl Monitor {
    /// Takes a heartbeat's checkpoint, or `None` if it found continuity broken.
    pub fn observe(&self, checkpoint: Option<Checkpoint>) {
        match checkpoint {
            Some(checkpoint) => *self.checkpoint.lock() = checkpoint,
            None => self.broken.notify_one(),
        }
    }

    pub fn reset(&self) {
        *self.checkpoint.lock() = Checkpoint::default();
    }
}

fn checkpoint(ctx: &Ctx) -> Checkpoint {
    *ctx.membership.continuity.checkpoint.lock()
}

/// Returns once a heartbeat has found continuity broken. Each one does until the database is
/// recovered.
pub async fn wait_for_break(ctx: &Ctx) {
    ctx.membership.continuity.broken.notified().await;
}

/// The condition for claiming a run, a message or a coupon.
pub fn holds(ctx: &Ctx) -> Expr {
    let recorded_lineage = lookup(Column::LineageId, Condition::all());
    recorded_lineage
        .eq(current_lineage())
        .and(has_last_heartbeat(ctx))
}

fn current_lineage() -> Expr {
    lookup(lineage::Column::Id, Condition::all())
}

/// Whether the database has this pod's last heartbeat. Also true if a recovery has since allowed
/// for the loss, or if the heartbeat is old enough to have been pruned.
fn has_last_heartbeat(ctx: &Ctx) -> Expr {
    let checkpoint = checkpoint(ctx);
    let recovered_since = last_loss().gt(checkpoint.lost_at);
    let stored = lookup(pod::Column::TrustedAt, pod::Column::Id.eq(own_id(ctx)));
    let is_stored = stored.gte(checkpoint.trusted_at);
    let may_be_pruned = Expr::val(checkpoint.trusted_at).lt(ago(KEPT_FOR));
    recovered_since.or(coalesce([is_stored, may_be_pruned]))
}

/// The heartbeat's value for `vouches_for`: the current lineage, if this pod's last heartbeat was
/// replicated synchronously and is there. Otherwise null.
pub(super) fn vouched_lineage(ctx: &Ctx) -> Expr {
    let can_vouch = Expr::val(checkpoint(ctx).is_synchronous).and(has_last_heartbeat(ctx));
    Expr::case(can_vouch, current_lineage()).into()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Unbroken,
    /// Every pod that was serving saw synchronous replication to the end, and has found its last
    /// heartbeat here.
    NothingLost,
    /// It will be `NothingLost` if the remaining pods find theirs too.
    AwaitingPods,
    MayHaveLost,
}

#[derive(FromQueryResult)]
struct Evidence {
    holds: bool,
    has_last_heartbeat: bool,
    /// How many pods were serving at the break.
    serving: i64,
    /// How many of those saw synchronous replication.
    synchronous: i64,
    /// How many of those have found their last heartbeat on this server.
    vouching: i64,
}

/// Decides whether a break lost any commits.
///
/// The server's settings prove nothing: a standby that fell behind never heard that the primary
/// stopped waiting for it. So the pods are asked, and all of them, since one may have been cut off
/// together with the standby.
pub async fn examine(ctx: &Ctx, db: &Conn) -> Result<Verdict> {
    let evidence = gather_evidence(ctx, db).await?;
    let was_synchronous = evidence.serving > 0 && evidence.synchronous == evidence.serving;
    Ok(if evidence.holds {
        Verdict::Unbroken
    } else if !evidence.has_last_heartbeat || !was_synchronous {
        Verdict::MayHaveLost
    } else if evidence.vouching < evidence.serving {
        Verdict::AwaitingPods
    } else {
        Verdict::NothingLost
    })
}

async fn gather_evidence(ctx: &Ctx, db: &Conn) -> Result<Evidence> {
    let vouches_for = col(pod::Column::VouchesFor);
    let if_vouching = Expr::case(vouches_for.clone().eq(current_lineage()), literal(1));
    let last_seen = coalesce([col(pod::Column::TrustedAt), col(pod::Column::SeenAt)]);
    let was_serving = last_seen.gt(last_trusted_heartbeat().sub(GONE_AFTER.num_milliseconds()));
    let mut evidence = Query::select();
    evidence
        .expr_as(holds(ctx), "holds")
        .expr_as(has_last_heartbeat(ctx), "has_last_heartbeat")
        .expr_as(Func::count(Expr::col(Asterisk)), "serving")
        .expr_as(Func::count(vouches_for), "synchronous")
        .expr_as(Func::count(if_vouching), "vouching")
        .from(pod::Entity)
        .and_where(was_serving);
    db.fetch_one("check for lost commits", evidence.read_as())
        .await
}

/// The latest `trusted_at` of any pod, or null.
fn last_trusted_heartbeat() -> Expr {
    let mut latest = Query::select();
    latest
        .expr(Func::max(col(pod::Column::TrustedAt)))
        .from(pod::Entity);
    latest.into()
}

/// Makes other recoveries wait until this transaction ends.
pub async fn lock(tx: &Conn) -> Result<()> {
    let row = Entity::find().lock_exclusive();
    tx.fetch_all("wait for other recoveries", row).await?;
    Ok(())
}

/// Whatever the database has forgotten happened after this time.
pub async fn intact_until(db: &Conn) -> Result<Time> {
    let time = coalesce([last_trusted_heartbeat(), literal(Time::UNIX_EPOCH)]);
    db.fetch_one("read the last trusted heartbeat", scalar(time))
        .await
}

/// Ends a recovery: once it is committed, continuity holds for every pod.
pub fn restore(may_have_lost: bool) -> Write {
    let mut update = Entity::update_many()
        .col_expr(Column::LineageId, current_lineage())
        .col_expr(Column::RecoveredAt, now());
    if may_have_lost {
        // It must grow even if the clock went back, since that is how pods see the recovery.
        let lost_at = greatest(col(Column::LostAt).add(1), now());
        update = update.col_expr(Column::LostAt, lost_at);
    }
    update.into()
}

/// Work that was due by this time may have been done and forgotten.
pub fn in_doubt_until() -> Expr {
    lookup(Column::RecoveredAt, Condition::all()).add(CLOCK_MARGIN.num_milliseconds())
}

/// A claim that was forgotten was made before this time.
pub fn last_loss() -> Expr {
    lookup(Column::LostAt, Condition::all())
}
