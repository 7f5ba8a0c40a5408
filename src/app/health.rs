//! Whether the pod is ready for requests.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use crate::{outbox::Sender, scheduler::Runner};

const MAX_DATABASE_SILENCE: Duration = Duration::from_secs(6);
/// Each loop makes progress once a second. This outlasts a wait for another pod's lock.
const MAX_LOOP_SILENCE: Duration = Duration::from_secs(15);

pub struct Health {
    scheduler: Runner,
    outbox: Arc<Sender>,
    started: Instant,
    last_heartbeat: Mutex<Option<Instant>>,
    draining: AtomicBool,
}

impl Health {
    pub fn new(scheduler: &Runner, outbox: &Arc<Sender>) -> Self {
        Self {
            scheduler: scheduler.clone(),
            outbox: outbox.clone(),
            started: Instant::now(),
            last_heartbeat: Mutex::new(None),
            draining: AtomicBool::new(false),
        }
    }

    pub fn heard_from_database(&self) {
        *self.last_heartbeat.lock() = Some(Instant::now());
    }

    pub fn start_draining(&self) {
        self.draining.store(true, Ordering::Relaxed);
    }

    pub fn has_database(&self) -> bool {
        let last_heartbeat = *self.last_heartbeat.lock();
        last_heartbeat.is_some_and(|time| time.elapsed() <= MAX_DATABASE_SILENCE)
    }

    /// Why the pod is not ready, if it is not. Without Redis or Slack a pod still does all that any
    /// other could, so neither counts here.
    pub fn why_not_ready(&self) -> Option<&'static str> {
        if self.draining.load(Ordering::Relaxed) {
            Some("stopping")
        } else if !self.has_database() {
            Some("the database is away")
        } else if self.has_stalled(self.scheduler.last_progress()) {
            Some("the scheduler has stopped")
        } else if self.has_stalled(self.outbox.last_progress()) {
            Some("the outbox has stopped")
        } else {
            None
        }
    }

    fn has_stalled(&self, last_progress: Option<Instant>) -> bool {
        last_progress.unwrap_or(self.started).elapsed() > MAX_LOOP_SILENCE
    }
}
