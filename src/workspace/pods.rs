//! The heartbeat, by which a pod follows the database's clock and settings and notices its fellows.

use std::sync::atomic::{AtomicBool, Ordering};

use chrono::TimeDelta;
use tokio::sync::Mutex;

use super::Ctx;
use crate::{
    cache::CacheId,
    clock::Time,
    column,
    db::{Conn, Sql},
    error::Result,
    record, sql,
};

/// Several missed beats.
const GONE_AFTER: TimeDelta = TimeDelta::seconds(6);

#[derive(Clone, Copy)]
pub struct PodId(i64);
column!(PodId wraps i64);

struct Membership {
    id: PodId,
    split: AtomicBool,
    /// Or a slow beat could set the clock back after a later one.
    beating: Mutex<()>,
}

impl Default for Membership {
    fn default() -> Self {
        Self { id: PodId(rand::random()), split: false.into(), beating: Mutex::default() }
    }
}

record! {
    pub struct LivePod {
        pub region: String,
        pub cache: Option<CacheId>,
    }
}

/// One query, once a second. Returns whether another pod lacks this pod's Redis, or the other way round.
pub async fn beat(ctx: &Ctx) -> Result<bool> {
    let probe = ctx.cache.probe().await;
    let cache = probe.as_ref().and_then(|probe| probe.as_ref().ok());
    if probe.is_some() {
        metrics::gauge!("tilbot_redis_up").set(u8::from(cache.is_some()));
    }
    let me = ctx.part::<Membership>();
    let _beating = me.beating.lock().await;
    let heartbeat = sql!(
        "INSERT INTO pods (id, region, cache, seen_at) VALUES ($1, $2, $3, :now)
         ON CONFLICT (id) DO UPDATE SET cache = excluded.cache, seen_at = excluded.seen_at
         RETURNING seen_at, (SELECT settings_revision FROM installation), (SELECT people_revision FROM installation), EXISTS (
             SELECT 1 FROM pods other
             WHERE other.id <> $1 AND other.seen_at > :now - $4 AND NOT coalesce(other.cache = $3, FALSE))",
        me.id,
        ctx.config.region,
        cache,
        GONE_AFTER
    );
    let answer = ctx.db.one::<(Time, i64, i64, bool)>(heartbeat).await;
    metrics::gauge!("tilbot_database_up").set(u8::from(answer.is_ok()));
    let (now, settings_revision, people_revision, split) = answer?;
    super::people::follow_changes(ctx, people_revision);
    ctx.clock.set(now);
    ctx.cache.set_all_pods_agree(!split);
    metrics::gauge!("tilbot_cache_split").set(u8::from(split));
    if !me.split.swap(split, Ordering::Relaxed) && split {
        tracing::warn!("pods share this database but not one Redis; tabs and drops go through SQL until they do");
    }
    if settings_revision != ctx.settings().revision {
        ctx.reload_settings().await?;
    }
    Ok(split)
}

/// This pod's row in `pods`.
pub fn own_id(ctx: &Ctx) -> PodId {
    ctx.part::<Membership>().id
}

pub async fn leave(ctx: &Ctx) -> Result<()> {
    ctx.db.run(sql!("DELETE FROM pods WHERE id = $1", ctx.part::<Membership>().id)).await.map(drop)
}

pub async fn live(db: &Conn) -> Result<Vec<LivePod>> {
    db.all(sql!("SELECT region, cache FROM pods WHERE seen_at > :now - $1 ORDER BY region", GONE_AFTER)).await
}

pub fn prune() -> Sql {
    sql!("DELETE FROM pods WHERE seen_at < :now - $1", TimeDelta::days(1))
}
