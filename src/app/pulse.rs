//! The pod's tick: once a second it beats, and looks for due schedules and messages.

use std::{sync::Arc, time::Duration};

use tokio::sync::Notify;
use tokio_cron_scheduler::{Job, JobScheduler};

use super::ops::Health;
use crate::{
    error::{Error, Result},
    outbox, scheduler,
    workspace::{Ctx, pods},
};

/// The ticker goes by the wall clock, and would fall silent if that were set back.
const LONGEST_SILENCE: Duration = Duration::from_secs(2);
/// Leaves a silent Redis its two seconds.
const BEAT_TIMEOUT: Duration = Duration::from_secs(4);

/// Returns the loop to run. The ticker only signals it, since it would not keep two beats from
/// overlapping.
pub async fn start(ctx: Ctx, health: Arc<Health>) -> Result<impl Future<Output = ()>> {
    let tick = Arc::new(Notify::new());
    let (ticker, signal) = (JobScheduler::new().await?, tick.clone());
    ticker
        .add(Job::new("* * * * * *", move |_, _| signal.notify_one())?)
        .await?;
    ticker.start().await?;
    Ok(async move {
        let _running = ticker;
        let mut database_up = true;
        loop {
            tokio::time::timeout(LONGEST_SILENCE, tick.notified())
                .await
                .ok();
            outbox::wake(&ctx);
            scheduler::wake(&ctx);
            let beat = tokio::time::timeout(BEAT_TIMEOUT, pods::beat(&ctx)).await;
            let beat = beat.unwrap_or_else(|_| Err(Error::fault("no answer in time")));
            match &beat {
                Ok(_) if !database_up => tracing::info!("the database is back"),
                Err(error) if database_up => tracing::error!(%error, "the database is away"),
                _ => {}
            }
            if beat.is_ok() {
                health.heard_from_database();
                let pod = ctx.clone();
                tokio::spawn(tokio::time::timeout(BEAT_TIMEOUT, async move {
                    pod.db.keep_alive().await
                }));
            } else {
                metrics::gauge!("tilbot_database_up").set(0);
                ctx.db.reconnect();
            }
            database_up = beat.is_ok();
        }
    })
}
