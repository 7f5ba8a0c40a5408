//! Where each person is on Home. It lives in Redis, or in SQL while the pods have no Redis in
//! common.

use std::sync::LazyLock;

use redis::Script;

use super::store;
use crate::{
    error::Result,
    ids::{Ts, UserId},
    slack::time_of,
    workspace::{
        Ctx,
        signals::{HomeState, Place},
    },
};

const KEPT_FOR_SECONDS: i64 = 90 * 24 * 3600;

/// Counts the version up, and moves to the place `ARGV[1]` unless it is empty or the click at
/// `ARGV[2]` is older than the last one. [`store::advance`] does the same in SQL.
static ADVANCE: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "local key, place, clicked_at = KEYS[1], ARGV[1], ARGV[2]
         local last_click = redis.call('HGET', key, 'clicked_at') or 0
         if place ~= '' and tonumber(clicked_at) >= tonumber(last_click) then
             redis.call('HSET', key, 'place', place, 'clicked_at', clicked_at)
         end
         local version = redis.call('HINCRBY', key, 'version', 1)
         redis.call('EXPIRE', key, ARGV[3])
         return {redis.call('HGET', key, 'place') or '', version}",
    )
});

/// Moves the person to `place`, unless a later click of theirs has already moved them.
pub(super) async fn choose(
    ctx: &Ctx,
    user: &UserId,
    place: &Place,
    clicked: &Ts,
) -> Result<HomeState> {
    let clicked_at = time_of(clicked)
        .unwrap_or_else(|| ctx.now())
        .timestamp_micros();
    advance(ctx, user, &serde_json::to_string(place)?, clicked_at).await
}

/// Says that the person's data has changed, so that a pod that is publishing older data publishes
/// again.
pub(super) async fn touch(ctx: &Ctx, user: &UserId) -> Result<HomeState> {
    advance(ctx, user, "", 0).await
}

async fn advance(ctx: &Ctx, user: &UserId, place: &str, clicked_at: i64) -> Result<HomeState> {
    if let Some(mut redis) = ctx.cache.shared() {
        let mut call = ADVANCE.key(key(ctx, user));
        call.arg(place).arg(clicked_at).arg(KEPT_FOR_SECONDS);
        if let Ok((place, version)) = redis.script::<(String, i64)>(&call).await {
            return Ok(parse(&place, version));
        }
    }
    let (place, version) = store::advance(&ctx.db, user, place, clicked_at).await?;
    Ok(parse(&place, version))
}

pub(super) async fn read(ctx: &Ctx, user: &UserId) -> Result<HomeState> {
    if let Some(mut redis) = ctx.cache.shared() {
        let mut call = redis::pipe();
        call.hmget(key(ctx, user), &["place", "version"]);
        let answer = redis
            .pipeline::<((Option<String>, Option<i64>),)>(&call)
            .await;
        if let Ok(((place, version),)) = answer {
            return Ok(parse(&place.unwrap_or_default(), version.unwrap_or(0)));
        }
    }
    let (place, version) = store::find(&ctx.db, user).await?.unwrap_or_default();
    Ok(parse(&place, version))
}

/// For erasing a person: drops their place, which may hold search words, from both SQL and Redis.
pub async fn forget(ctx: &Ctx, user: &UserId) -> Result<()> {
    store::delete(&ctx.db, user).await?;
    Ok(ctx.cache.delete(&key(ctx, user)).await?)
}

/// A place that is empty or unreadable is the start of the first tab.
fn parse(place: &str, version: i64) -> HomeState {
    HomeState {
        place: serde_json::from_str(place).unwrap_or_default(),
        version,
    }
}

fn key(ctx: &Ctx, user: &UserId) -> String {
    ctx.cache.key(format_args!("home:{user}"))
}
