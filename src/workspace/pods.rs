//! The heartbeat, by which a pod follows the database's clock and settings and notices other pods.

pub mod continuity;
mod store;

use std::sync::atomic::{AtomicBool, Ordering};

use chrono::TimeDelta;
pub use store::{LivePod, live, prune, record_sockets};
use tokio::sync::Mutex;

use super::Ctx;
use crate::{cache::CacheId, error::Result};

/// A pod counts as gone once it has had no heartbeat for this long.
const GONE_AFTER: TimeDelta = TimeDelta::seconds(6);
/// How long the row of a pod that is gone is kept.
const KEPT_FOR: TimeDelta = TimeDelta::days(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, sea_orm::DeriveValueType)]
pub struct PodId(i64);

/// This pod as one of those that share the database.
pub(super) struct Membership {
    id: PodId,
    /// Whether the last heartbeat found that the pods have no Redis in common.
    cache_is_split: AtomicBool,
    /// Held during a heartbeat, so that a slow one cannot set the clock back after a later one.
    heartbeat_lock: Mutex<()>,
    continuity: continuity::Monitor,
}

impl Membership {
    pub fn with_random_id() -> Self {
        Self {
            id: PodId(rand::random()),
            cache_is_split: AtomicBool::new(false),
            heartbeat_lock: Mutex::default(),
            continuity: continuity::Monitor::default(),
        }
    }
}

/// One heartbeat, which is one query. Returns whether the cache is *split*: another pod lacks this
/// pod's Redis, or the other way round.
pub async fn beat(ctx: &Ctx) -> Result<bool> {
    let cache = probe_cache(ctx).await;
    let _one_at_a_time = ctx.membership.heartbeat_lock.lock().await;
    let reply = store::heartbeat(ctx, cache).await;
    metrics::gauge!("tilbot_database_up").set(u8::from(reply.is_ok()));
    let reply = reply?;

    ctx.membership.continuity.observe(reply.checkpoint);
    ctx.profiles.follow_revision(reply.people_revision);
    ctx.clock.set(reply.now);
    follow_cache_split(ctx, reply.cache_is_split);
    if reply.settings_revision != ctx.settings().revision {
        ctx.reload_settings().await?;
    }
    Ok(reply.cache_is_split)
}

/// The id of this pod's Redis, if it has one that answers.
async fn probe_cache(ctx: &Ctx) -> Option<CacheId> {
    let answer = ctx.cache.probe().await?;
    metrics::gauge!("tilbot_redis_up").set(u8::from(answer.is_ok()));
    answer.ok()
}

fn follow_cache_split(ctx: &Ctx, is_split: bool) {
    ctx.cache.set_all_pods_agree(!is_split);
    metrics::gauge!("tilbot_cache_split").set(u8::from(is_split));
    let was_split = ctx
        .membership
        .cache_is_split
        .swap(is_split, Ordering::Relaxed);
    if is_split && !was_split {
        tracing::warn!(
            "pods share this database but not one Redis; tabs and drops go through SQL until they do"
        );
    }
}

/// This pod's row in `pods`.
pub fn own_id(ctx: &Ctx) -> PodId {
    ctx.membership.id
}

/// Removes this pod's row, so that the others need not wait to see that it is gone.
pub async fn leave(ctx: &Ctx) -> Result<()> {
    ctx.membership.continuity.reset();
    store::delete(&ctx.db, own_id(ctx)).await
}
