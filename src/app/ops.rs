//! The ops port: probes and metrics.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use axum::{http::StatusCode, routing::get};
use metrics::gauge;
use metrics_exporter_prometheus::PrometheusHandle;
use parking_lot::Mutex;

use crate::{
    clock::Time,
    error::Result,
    outbox,
    scheduler::{self, history},
    workspace::Ctx,
};

const DATABASE_SILENCE: Duration = Duration::from_secs(6);
/// Each loop turns once a second. This outlasts a wait for another pod's lock.
const LOOP_SILENCE: Duration = Duration::from_secs(15);
const GAUGE_TIMEOUT: Duration = Duration::from_secs(2);
/// Histograms pile up samples until they are rendered or tidied.
const TIDY_EVERY: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Health {
    last_beat: Mutex<Option<Instant>>,
    draining: AtomicBool,
}

impl Health {
    pub fn heard_from_database(&self) {
        *self.last_beat.lock() = Some(Instant::now());
    }

    pub fn start_draining(&self) {
        self.draining.store(true, Ordering::Relaxed);
    }

    pub fn has_database(&self) -> bool {
        self.last_beat
            .lock()
            .is_some_and(|beat| beat.elapsed() <= DATABASE_SILENCE)
    }

    /// Without Redis or Slack a pod still does all that any other could, so neither counts here.
    fn readiness(&self, ctx: &Ctx, started: Instant) -> (StatusCode, &'static str) {
        let has_stopped =
            |last_turn: Option<Instant>| last_turn.unwrap_or(started).elapsed() > LOOP_SILENCE;
        if self.draining.load(Ordering::Relaxed) {
            (StatusCode::SERVICE_UNAVAILABLE, "stopping\n")
        } else if !self.has_database() {
            (StatusCode::SERVICE_UNAVAILABLE, "the database is away\n")
        } else if has_stopped(scheduler::last_turn(ctx)) {
            (
                StatusCode::SERVICE_UNAVAILABLE,
                "the scheduler has stopped\n",
            )
        } else if has_stopped(outbox::last_turn(ctx)) {
            (StatusCode::SERVICE_UNAVAILABLE, "the outbox has stopped\n")
        } else {
            (StatusCode::OK, "ready\n")
        }
    }
}

pub fn routes(ctx: &Ctx, health: &Arc<Health>, metrics: Option<PrometheusHandle>) -> axum::Router {
    let (ctx, health) = (ctx.clone(), health.clone());
    let (pod, started) = (ctx.clone(), Instant::now());
    let probes = axum::Router::new()
        .route("/healthz", get(async || "alive\n"))
        .route(
            "/readyz",
            get(move || std::future::ready(health.readiness(&pod, started))),
        );
    let Some(metrics) = metrics else {
        return probes;
    };
    // Counts from the start, so that the alert on silence also works for a pod that has never been
    // called.
    gauge!("tilbot_slack_last_request_timestamp_seconds").set(ctx.now().timestamp() as f64);
    tokio::spawn(tidy(metrics.clone()));
    probes.route(
        "/metrics",
        get(async move || {
            // With the database away the last values stand, and `tilbot_database_up` says why.
            tokio::time::timeout(GAUGE_TIMEOUT, read_gauges(&ctx))
                .await
                .ok();
            metrics.render()
        }),
    )
}

async fn tidy(metrics: PrometheusHandle) {
    loop {
        tokio::time::sleep(TIDY_EVERY).await;
        metrics.run_upkeep();
    }
}

async fn read_gauges(ctx: &Ctx) -> Result<()> {
    let age = |since: Option<Time>| {
        since.map_or(0.0, |since| (ctx.now() - since).as_seconds_f64().max(0.0))
    };
    gauge!("tilbot_slack_token_refused").set(u8::from(ctx.slack.token_refused()));
    let (backlog, overdue) = tokio::try_join!(
        outbox::review::backlog(&ctx.db),
        history::oldest_overdue(&ctx.db)
    )?;
    gauge!("tilbot_outbox_waiting").set(backlog.waiting as f64);
    gauge!("tilbot_outbox_oldest_seconds").set(age(backlog.oldest));
    gauge!("tilbot_outbox_parked").set(backlog.parked as f64);
    gauge!("tilbot_job_lateness_seconds").set(age(overdue));
    Ok(())
}
