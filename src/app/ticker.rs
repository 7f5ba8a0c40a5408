//! The ticker: once a second it sends the pod's heartbeat, and wakes the scheduler and the outbox.

use std::{sync::Arc, time::Duration};

use tokio::{sync::Notify, time::timeout};
use tokio_cron_scheduler::{Job, JobScheduler};

use super::health::Health;
use crate::{
    error::{Error, Result},
    outbox, scheduler,
    workspace::{Ctx, pods},
};

const EVERY_SECOND: &str = "* * * * * *";
/// The timer goes by the wall clock, and falls silent if that is set back. The pod then ticks at
/// this interval.
const MAX_TICK_INTERVAL: Duration = Duration::from_secs(2);
/// Allows for a silent Redis, which takes two seconds to time out.
const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(4);

pub struct Ticker {
    ctx: Ctx,
    health: Arc<Health>,
    /// The timer only signals this, since it would not keep two heartbeats from overlapping.
    tick: Arc<Notify>,
    _timer: JobScheduler,
}

impl Ticker {
    pub async fn new(ctx: &Ctx, health: &Arc<Health>) -> Result<Self> {
        let tick = Arc::new(Notify::new());
        let signal = tick.clone();
        let job = Job::new(EVERY_SECOND, move |_, _| signal.notify_one())?;
        let timer = JobScheduler::new().await?;
        timer.add(job).await?;
        timer.start().await?;
        Ok(Self {
            ctx: ctx.clone(),
            health: health.clone(),
            tick,
            _timer: timer,
        })
    }

    pub async fn run(self) {
        let mut database_was_up = true;
        loop {
            timeout(MAX_TICK_INTERVAL, self.tick.notified()).await.ok();
            outbox::wake(&self.ctx);
            scheduler::wake(&self.ctx);
            let heartbeat = self.heartbeat().await;
            match &heartbeat {
                Ok(()) if !database_was_up => tracing::info!("the database is back"),
                Err(error) if database_was_up => tracing::error!(%error, "the database is away"),
                _ => {}
            }
            database_was_up = heartbeat.is_ok();
            if database_was_up {
                self.on_database_up();
            } else {
                self.on_database_away();
            }
        }
    }

    async fn heartbeat(&self) -> Result<()> {
        match timeout(HEARTBEAT_TIMEOUT, pods::beat(&self.ctx)).await {
            Ok(outcome) => outcome.map(drop),
            Err(_) => Err(Error::fault("no answer in time")),
        }
    }

    fn on_database_up(&self) {
        self.health.heard_from_database();
        let ctx = self.ctx.clone();
        let keep_alive = async move { ctx.db.keep_alive().await };
        tokio::spawn(timeout(HEARTBEAT_TIMEOUT, keep_alive));
    }

    fn on_database_away(&self) {
        metrics::gauge!("tilbot_database_up").set(0);
        self.ctx.db.reconnect();
    }
}
