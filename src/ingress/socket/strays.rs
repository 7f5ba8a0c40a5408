//! Detecting *strays*: sockets that Slack counts and no pod holds.
//!
//! Slack spreads requests over all of an app's sockets. So a forgotten process with the same app
//! token, or a dead connection that Slack has yet to notice, takes its share of everyone's clicks.

use std::{sync::Arc, time::Duration};

use tokio::sync::Mutex;

use crate::workspace::{Ctx, pods};

/// Short, because opening a socket matters more than counting it.
const COUNT_TIMEOUT: Duration = Duration::from_secs(1);

/// How many sockets this pod holds or is opening. Clones share the count.
#[derive(Clone)]
pub(super) struct SocketCount {
    ctx: Ctx,
    /// Locked until the count is stored, so that changes reach the database in order.
    held: Arc<Mutex<i64>>,
}

impl SocketCount {
    pub fn new(ctx: &Ctx) -> Self {
        Self {
            ctx: ctx.clone(),
            held: Arc::default(),
        }
    }

    /// Records a change, and returns how many sockets all pods hold, if the database answers.
    pub async fn add(&self, change: i64) -> Option<i64> {
        let mut held = self.held.lock().await;
        *held += change;
        let record = pods::record_sockets(&self.ctx.db, pods::own_id(&self.ctx), *held);
        let total = tokio::time::timeout(COUNT_TIMEOUT, record).await.ok()?;
        total.ok()
    }

    /// Compares the count in Slack's `hello` with what the pods held both before and after it,
    /// since sockets come and go meanwhile.
    pub async fn has_strays(&self, counted: i64, held_before: Option<i64>) -> bool {
        let held_after = self.add(0).await;
        let Some(held) = held_after.max(held_before) else {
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
}
