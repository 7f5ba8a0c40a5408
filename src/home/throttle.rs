//! Spacing out the refreshes that nobody is watching.
//!
//! A run of changes by one person is shown once a second, and only a few people are refreshed at a
//! time. That leaves the database and Slack's rate limit to the work that people are waiting for.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{sync::Semaphore, time::Instant};
use tokio_util::task::task_tracker::TaskTrackerToken;
use tracing::Instrument;

use super::publish::{Publisher, StateSource};
use crate::{ids::UserId, workspace::Ctx};

/// The least time between two of one person's refreshes.
const INTERVAL: Duration = Duration::from_secs(1);
const MAX_CONCURRENT: usize = 2;

pub(super) struct Throttle {
    ctx: Ctx,
    publisher: Arc<Publisher>,
    /// The people who are due a refresh, each with a token that a stopping pod waits for, and those
    /// who have just had one, with `None`. Each has a task in [`Throttle::refresh_while_due`].
    due: Mutex<HashMap<UserId, Option<TaskTrackerToken>>>,
    permits: Semaphore,
}

impl Throttle {
    pub fn new(ctx: Ctx, publisher: Arc<Publisher>) -> Self {
        Self {
            ctx,
            publisher,
            due: Mutex::default(),
            permits: Semaphore::new(MAX_CONCURRENT),
        }
    }

    pub fn refresh(self: &Arc<Self>, user: UserId, work: TaskTrackerToken) {
        let has_task = self.due.lock().insert(user.clone(), Some(work)).is_some();
        if !has_task {
            tokio::spawn(self.clone().refresh_while_due(user).in_current_span());
        }
    }

    /// A stopping pod skips both waits, and so publishes what is due at once.
    async fn refresh_while_due(self: Arc<Self>, user: UserId) {
        let stopping = &self.ctx.stopping;
        loop {
            let permit = stopping.run_until_cancelled(self.permits.acquire()).await;
            let work = self.due.lock().insert(user.clone(), None);
            let interval_end = Instant::now() + INTERVAL;
            if let Some(publishing) = self.publisher.start(user.clone(), StateSource::Touch) {
                // A slow publish goes on, but gives up its permit.
                tokio::time::timeout_at(interval_end, publishing).await.ok();
            }
            drop(permit);
            drop(work);

            let rest = tokio::time::sleep_until(interval_end);
            stopping.run_until_cancelled(rest).await;
            let mut due = self.due.lock();
            if due[&user].is_none() {
                due.remove(&user);
                return;
            }
        }
    }
}
