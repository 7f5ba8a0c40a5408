//! The heartbeat, by which a pod follows the database's clock and settings and notices its fellows.

pub mod continuity;

use std::sync::atomic::{AtomicBool, Ordering};

use chrono::TimeDelta;
use tokio::sync::Mutex;

use self::continuity::Mark;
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
const KEPT_FOR: TimeDelta = TimeDelta::days(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, sea_orm::DeriveValueType)]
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
        Self {
            id: PodId(rand::random()),
            split: false.into(),
            beating: Mutex::default(),
        }
    }
}

record! {
    pub struct LivePod {
        pub region: String,
        pub cache: Option<CacheId>,
    }
}

record! {
    /// What a heartbeat is told.
    struct Echo {
        now: Time,
        settings_revision: i64,
        people_revision: i64,
        split: bool,
        continuous: bool,
        trusted_at: i64,
        lost_at: i64,
        is_synchronous: bool,
    }
}

/// One query, once a second. Returns whether another pod lacks this pod's Redis, or the other way
/// round.
pub async fn beat(ctx: &Ctx) -> Result<bool> {
    let probe = ctx.cache.probe().await;
    let cache = probe.as_ref().and_then(|probe| probe.as_ref().ok());
    if probe.is_some() {
        metrics::gauge!("tilbot_redis_up").set(u8::from(cache.is_some()));
    }
    let me = ctx.part::<Membership>();
    let _beating = me.beating.lock().await;
    let answer = ctx.db.one::<Echo>(heartbeat(ctx, cache)).await;
    metrics::gauge!("tilbot_database_up").set(u8::from(answer.is_ok()));
    let Echo {
        now,
        settings_revision,
        people_revision,
        split,
        continuous,
        trusted_at,
        lost_at,
        is_synchronous,
    } = answer?;
    if continuous {
        continuity::remember(
            ctx,
            Mark {
                trusted_at,
                lost_at,
                is_synchronous,
            },
        );
    } else {
        continuity::raise_doubt(ctx);
    }
    super::people::follow_changes(ctx, people_revision);
    ctx.clock.set(now);
    ctx.cache.set_all_pods_agree(!split);
    metrics::gauge!("tilbot_cache_split").set(u8::from(split));
    if !me.split.swap(split, Ordering::Relaxed) && split {
        tracing::warn!(
            "pods share this database but not one Redis; tabs and drops go through SQL until they do"
        );
    }
    if settings_revision != ctx.settings().revision {
        ctx.reload_settings().await?;
    }
    Ok(split)
}

/// While continuity does not hold, `trusted_at` stays as it is, since it may be the only sign of
/// that.
fn heartbeat(ctx: &Ctx, cache: Option<&CacheId>) -> Sql {
    sql!(
        "INSERT INTO pods (id, region, cache, seen_at, trusted_at, vouches_for)
         VALUES ($1, $2, $3, :now, CASE WHEN $5 THEN :now ELSE 0 END, $6)
         ON CONFLICT (id) DO UPDATE SET cache = excluded.cache, seen_at = excluded.seen_at, vouches_for = excluded.vouches_for,
             trusted_at = CASE excluded.trusted_at WHEN 0 THEN pods.trusted_at
                 ELSE :greatest(pods.trusted_at + 1, excluded.trusted_at) END
         RETURNING seen_at AS now, trusted_at, $5 AS continuous, $7 AS lost_at,
             (SELECT is_synchronous FROM lineage) AS is_synchronous,
             (SELECT settings_revision FROM installation) AS settings_revision,
             (SELECT people_revision FROM installation) AS people_revision,
             EXISTS (SELECT 1 FROM pods other
                 WHERE other.id <> $1 AND other.seen_at > :now - $4 AND NOT coalesce(other.cache = $3, FALSE)) AS split",
        own_id(ctx),
        ctx.config.region,
        cache,
        GONE_AFTER,
        continuity::holds(ctx),
        continuity::vouching(ctx),
        continuity::last_loss()
    )
}

/// This pod's row in `pods`.
pub fn own_id(ctx: &Ctx) -> PodId {
    ctx.part::<Membership>().id
}

pub async fn leave(ctx: &Ctx) -> Result<()> {
    continuity::remember(ctx, Mark::default());
    ctx.db
        .run(sql!(
            "DELETE FROM pods WHERE id = $1",
            ctx.part::<Membership>().id
        ))
        .await
        .map(drop)
}

pub async fn live(db: &Conn) -> Result<Vec<LivePod>> {
    db.all(sql!(
        "SELECT region, cache FROM pods WHERE seen_at > :now - $1 ORDER BY region",
        GONE_AFTER
    ))
    .await
}

pub fn prune() -> Sql {
    sql!(
        "DELETE FROM pods WHERE :greatest(seen_at, coalesce(trusted_at, 0)) < :now - $1",
        KEPT_FOR
    )
}
