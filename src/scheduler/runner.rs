//! Each pod's loop: it claims the schedules that are due, and starts the runs that are.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tracing::Instrument;

use super::{
    Jobs, attempt, claim,
    store::{leases, runs},
};
use crate::{error::Result, workspace::Ctx};

const MAX_RUNS_AT_ONCE: usize = 16;
/// The loop sets a timer only for a schedule that is due sooner than this. For a later one it
/// relies on the pod's ticker, which wakes it every second.
const LONGEST_TIMER: Duration = Duration::from_secs(2);

/// The service that runs a pod's jobs. Clones share their state.
#[derive(Clone)]
pub struct Runner {
    ctx: Ctx,
    jobs: Arc<Jobs>,
    /// Each run that is under way holds one permit.
    slots: Arc<Semaphore>,
    last_progress: Arc<Mutex<Option<Instant>>>,
}

impl Runner {
    pub fn new(ctx: &Ctx, jobs: Jobs) -> Self {
        Self {
            ctx: ctx.clone(),
            jobs: Arc::new(jobs),
            slots: Arc::new(Semaphore::new(MAX_RUNS_AT_ONCE)),
            last_progress: Arc::default(),
        }
    }

    /// When it last looked for due work without a failure. Readiness goes by it.
    pub fn last_progress(&self) -> Option<Instant> {
        *self.last_progress.lock()
    }

    /// Runs until the pod stops.
    pub async fn run(self) {
        while !self.ctx.stopping.is_cancelled() {
            let next_due_in = match self.start_due_work().await {
                Ok(next_due_in) => {
                    *self.last_progress.lock() = Some(Instant::now());
                    next_due_in
                }
                Err(error) => {
                    tracing::warn!(%error, "could not read schedules");
                    None
                }
            };
            let timer = next_due_in.filter(|wait| *wait < LONGEST_TIMER);
            tokio::select! {
                () = self.ctx.signals.scheduler.notified() => {}
                () = tokio::time::sleep(timer.unwrap_or_default()), if timer.is_some() => {}
                () = self.ctx.stopping.cancelled() => {}
            }
        }
    }

    /// Returns how long it is until the next schedule is due, if that is known. It makes one query
    /// when nothing is due.
    async fn start_due_work(&self) -> Result<Option<Duration>> {
        let outlook = runs::outlook(&self.ctx.db).await?;
        let has_due_schedules = outlook.next_at.is_some_and(|time| time <= outlook.now);
        let has_backlog = has_due_schedules && claim::claim_due(&self.ctx).await?;
        if has_due_schedules || outlook.has_due_runs {
            self.start_due_runs().await?;
        }
        if has_backlog {
            return Ok(Some(Duration::ZERO));
        }
        let next_at = outlook.next_at.filter(|time| *time > outlook.now);
        Ok(next_at.and_then(|time| (time - outlook.now).to_std().ok()))
    }

    async fn start_due_runs(&self) -> Result<()> {
        let free_slots = self.slots.available_permits();
        if free_slots == 0 {
            return Ok(());
        }
        for run in leases::start_due_runs(&self.ctx, &self.jobs, free_slots as u64).await? {
            // Only this loop takes slots, so there is one for each run.
            let slot = self.slots.clone().try_acquire_owned();
            let ctx = self.ctx.clone();
            let handler = self.jobs.handler(&run.job);
            let span = tracing::info_span!("run", schedule = %run.schedule, run = %run.id);
            let work = async move {
                let recorded = attempt::perform(&ctx, handler, &run).await;
                drop(slot);
                // Another run may be waiting for this one, or for its slot.
                super::wake(&ctx);
                recorded
            };
            self.ctx.spawn("record a run", work.instrument(span));
        }
        Ok(())
    }
}
