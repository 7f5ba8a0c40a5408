//! Where each person is on Home. It lives in Redis, or in SQL while the pods have no Redis in
//! common.

use std::sync::LazyLock;

use redis::Script;
use serde::{Deserialize, Serialize};

use crate::{
    error::Result,
    ids::{Ts, UserId},
    slack::time_of,
    sql,
    workspace::Ctx,
};

const KEPT_FOR_SECONDS: i64 = 90 * 24 * 3600;

/// Moves to `ARGV[1]` if click `ARGV[2]` is not older than the last one, and counts the version up
/// either way.
static ADVANCE: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "local key, place, clicked_at = KEYS[1], ARGV[1], ARGV[2]
         if place ~= '' and tonumber(clicked_at) >= tonumber(redis.call('HGET', key, 'clicked_at') or 0) then
             redis.call('HSET', key, 'place', place, 'clicked_at', clicked_at)
         end
         local version = redis.call('HINCRBY', key, 'version', 1)
         redis.call('EXPIRE', key, ARGV[3])
         return {redis.call('HGET', key, 'place') or '', version}",
    )
});

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The tab's action id.
    pub tab: String,
    pub state: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct HomeState {
    pub place: Place,
    /// Moves with every click, and with every change to what the view shows.
    pub version: i64,
}

impl HomeState {
    fn stored((place, version): (String, i64)) -> Self {
        Self {
            place: serde_json::from_str(&place).unwrap_or_default(),
            version,
        }
    }
}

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
    if let Some(mut redis) = ctx.cache.shared()
        && let Ok(state) = redis
            .script(
                ADVANCE
                    .key(key(ctx, user))
                    .arg(place)
                    .arg(clicked_at)
                    .arg(KEPT_FOR_SECONDS),
            )
            .await
    {
        return Ok(HomeState::stored(state));
    }
    let advanced = sql!(
        "INSERT INTO home_states AS old (person, place, clicked_at, version) VALUES ($1, $2, $3, 1)
         ON CONFLICT (person) DO UPDATE SET version = old.version + 1, clicked_at = :greatest(old.clicked_at, $3),
             place = CASE WHEN $2 <> '' AND $3 >= old.clicked_at THEN $2 ELSE old.place END
         RETURNING place, version",
        user,
        place,
        clicked_at
    );
    Ok(HomeState::stored(ctx.db.one(advanced).await?))
}

pub(super) async fn read(ctx: &Ctx, user: &UserId) -> Result<HomeState> {
    if let Some(mut redis) = ctx.cache.shared()
        && let Ok(((place, version),)) = redis
            .pipeline::<((Option<String>, Option<i64>),)>(
                redis::pipe().hmget(key(ctx, user), &["place", "version"]),
            )
            .await
    {
        return Ok(HomeState::stored((
            place.unwrap_or_default(),
            version.unwrap_or_default(),
        )));
    }
    let stored = ctx
        .db
        .first(sql!(
            "SELECT place, version FROM home_states WHERE person = $1",
            user
        ))
        .await?;
    Ok(stored.map(HomeState::stored).unwrap_or_default())
}

pub(super) fn key(ctx: &Ctx, user: &UserId) -> String {
    ctx.cache.key(format_args!("home:{user}"))
}
