//! Whether Slack counts sockets that no pod holds.
//!
//! Slack spreads requests over all of an app's sockets. So a forgotten process with the same app
//! token, or a dead connection that Slack has yet to notice, takes its share of everyone's clicks.

use std::time::Duration;

use chrono::TimeDelta;
use tokio::sync::Mutex;

use crate::{
    sql,
    workspace::{Ctx, pods},
};

/// A pod that has had no heartbeat for this long serves nothing that arrives on its socket.
const GONE_AFTER: TimeDelta = TimeDelta::seconds(6);
/// Opening a socket matters more than counting it.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// How many sockets this pod holds or is opening.
#[derive(Default)]
struct Held(Mutex<i64>);

/// Records a change to this pod's count, and returns all pods' sockets, if the database answers.
pub(super) async fn count(ctx: &Ctx, change: i64) -> Option<i64> {
    let held = ctx.part::<Held>();
    let mut held = held.0.lock().await;
    *held += change;
    let record = sql!(
        "UPDATE pods SET sockets = $2 WHERE id = $1 RETURNING $2 + (
             SELECT CAST(coalesce(sum(other.sockets), 0) AS BIGINT) FROM pods other
             WHERE other.id <> $1 AND other.seen_at > :now - $3)",
        pods::own_id(ctx),
        *held,
        GONE_AFTER
    );
    tokio::time::timeout(LONGEST_WAIT, ctx.db.value(record))
        .await
        .ok()?
        .ok()
}

/// Sets what Slack counted in its `hello` against what the pods held before and after it, since
/// sockets come and go meanwhile. Returns whether some are strays.
pub(super) async fn compare(ctx: &Ctx, counted: i64, held_before: Option<i64>) -> bool {
    let Some(held) = count(ctx, 0).await.max(held_before) else {
        return false;
    };
    let strays = (counted - held).max(0);
    metrics::gauge!("tilbot_socket_strays").set(strays as f64);
    if strays > 0 {
        tracing::warn!(
            counted,
            held,
            "Slack counts more sockets than the pods hold, and sends requests to them all"
        );
    }
    strays > 0
}
