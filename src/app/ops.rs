//! The ops port: probes and metrics.

use std::{sync::Arc, time::Duration};

use axum::{http::StatusCode, routing::get};
use metrics::gauge;
use metrics_exporter_prometheus::PrometheusHandle;

use super::health::Health;
use crate::{clock::Time, error::Result, outbox, scheduler::history, workspace::Ctx};

const GAUGE_TIMEOUT: Duration = Duration::from_secs(2);
/// Histograms pile up samples until they are rendered or the exporter's upkeep runs.
const UPKEEP_INTERVAL: Duration = Duration::from_secs(5);

pub fn routes(ctx: &Ctx, health: &Arc<Health>, metrics: Option<PrometheusHandle>) -> axum::Router {
    let health = health.clone();
    let probes = axum::Router::new()
        .route("/healthz", get(async || "alive\n"))
        .route("/readyz", get(async move || readiness(&health)));
    let Some(metrics) = metrics else {
        return probes;
    };
    // Counts from the start, so that the alert on silence also works for a pod that has never been
    // called.
    gauge!("tilbot_slack_last_request_timestamp_seconds").set(ctx.now().timestamp() as f64);
    tokio::spawn(run_upkeep(metrics.clone()));
    let ctx = ctx.clone();
    probes.route("/metrics", get(async move || render(&ctx, &metrics).await))
}

fn readiness(health: &Health) -> (StatusCode, String) {
    match health.why_not_ready() {
        Some(reason) => (StatusCode::SERVICE_UNAVAILABLE, format!("{reason}\n")),
        None => (StatusCode::OK, "ready\n".into()),
    }
}

async fn run_upkeep(metrics: PrometheusHandle) {
    loop {
        tokio::time::sleep(UPKEEP_INTERVAL).await;
        metrics.run_upkeep();
    }
}

async fn render(ctx: &Ctx, metrics: &PrometheusHandle) -> String {
    // With the database away the last values stand, and `tilbot_database_up` says why.
    tokio::time::timeout(GAUGE_TIMEOUT, read_gauges(ctx))
        .await
        .ok();
    metrics.render()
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
