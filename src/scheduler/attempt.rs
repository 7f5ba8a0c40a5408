//! One attempt at a run: calling its job under a lease, and recording what came of it.

use std::time::Duration;

use chrono::TimeDelta;

use super::{Done, Run, Status, job::Handler, run::LeaseLost, store::leases};
use crate::{
    clock::Time,
    db::Write,
    error::{Error, Result, contain_panic},
    slack::SlackError,
    workspace::{
        Ctx,
        set_aside::{self, Item},
    },
};

/// A quarter of the lease, so that a few renewals may fail.
const RENEW_EVERY: Duration = Duration::from_secs(leases::LEASE.num_seconds().unsigned_abs() / 4);
/// The wait after a run's first failure. It doubles with each further one.
const FIRST_BACKOFF_SECONDS: i64 = 4;
/// With the backoffs, this makes about four minutes of trying.
const MAX_FAILURES: i64 = 7;
const WAIT_FOR_SLACK: TimeDelta = TimeDelta::seconds(30);
/// An occurrence that has waited longer behind a slow or failing run is missed if a later one is
/// waiting too. Otherwise they would all post at once.
const LONGEST_QUEUE: TimeDelta = TimeDelta::minutes(1);
/// How long a stopping pod lets a job go on before it hands the run over.
const HANDOVER_AFTER: Duration = Duration::from_secs(3);

/// Fails only if the outcome cannot be recorded. The lease then runs out, and a pod tries again.
pub(super) async fn perform(ctx: &Ctx, handler: Handler, run: &Run) -> Result<()> {
    // A job's own errors end its run at the last failure. So a run that starts with this many lost
    // its pod, and may be what stops them.
    if run.failures >= MAX_FAILURES {
        return give_up(ctx, run).await;
    }
    let is_late = is_too_late(run, run.started_at);
    if run.attempt == 1 && (is_late || has_queued_too_long(run)) {
        return end(ctx, run, Status::Missed, None).await;
    }
    if is_late {
        let why = "its pod stopped, and its catch-up window has closed";
        return record_end(ctx, Status::Failed, leases::fail_with_last_error(run, why)).await;
    }

    let outcome = tokio::select! {
        outcome = call_job(ctx, handler, run) => outcome,
        () = renew_until_lost(ctx, run) => return Ok(()),
        () = time_to_hand_over(ctx) => {
            ctx.db.execute("hand a run over", leases::release(run)).await?;
            return Ok(());
        }
    };
    match outcome {
        Ok(Done(status)) => status.count(),
        Err(error) if error.cause::<LeaseLost>().is_some() => {}
        Err(error) => retry_or_fail(ctx, run, &error).await?,
    }
    Ok(())
}

fn is_too_late(run: &Run, now: Time) -> bool {
    !run.is_maintenance && now > run.too_late_at()
}

fn has_queued_too_long(run: &Run) -> bool {
    !run.is_maintenance && run.overtaken && run.started_at - run.scheduled_for > LONGEST_QUEUE
}

async fn call_job(ctx: &Ctx, handler: Handler, run: &Run) -> Result<Done> {
    // The job's own result is wrapped once more, to tell its errors from a panic.
    let contained = contain_panic(async { Ok(handler(ctx.clone(), run.clone()).await) }).await;
    contained.unwrap_or_else(|_| Err(Error::fault("the job panicked")))
}

/// Returns when another pod has the run. While the database is away the job goes on, since its
/// writes are fenced.
async fn renew_until_lost(ctx: &Ctx, run: &Run) {
    loop {
        tokio::time::sleep(RENEW_EVERY).await;
        let renewed = ctx
            .db
            .execute("renew a run's lease", leases::renew(run))
            .await;
        if matches!(renewed, Ok(0)) {
            return;
        }
    }
}

async fn time_to_hand_over(ctx: &Ctx) {
    ctx.stopping.cancelled().await;
    tokio::time::sleep(HANDOVER_AFTER).await;
}

async fn retry_or_fail(ctx: &Ctx, run: &Run, error: &Error) -> Result<()> {
    tracing::warn!(%error, "a job failed");
    // Slack being away is not the job's fault, and is not counted. The run then waits for as long
    // as its catch-up window lasts.
    let wait_for_slack = wait_for_slack(error)?;
    let failures = run.failures + i64::from(wait_for_slack.is_none());
    let error = error.to_string();
    if failures >= MAX_FAILURES || is_too_late(run, ctx.now()) {
        return end(ctx, run, Status::Failed, Some(&error)).await;
    }
    let backoff = TimeDelta::seconds(FIRST_BACKOFF_SECONDS << run.failures);
    let retry = leases::retry_after(run, wait_for_slack.unwrap_or(backoff), failures, &error);
    ctx.db
        .execute("put a run off after a failure", retry)
        .await?;
    Ok(())
}

/// How long to wait, if the error is that Slack takes no calls now.
fn wait_for_slack(error: &Error) -> Result<Option<TimeDelta>> {
    Ok(match error.cause::<SlackError>() {
        Some(SlackError::RateLimited(wait)) => Some(TimeDelta::from_std(*wait)?),
        Some(SlackError::Unknown(_) | SlackError::Unavailable(_) | SlackError::AppRefused(_)) => {
            Some(WAIT_FOR_SLACK)
        }
        _ => None,
    })
}

/// Fails a run that keeps losing its pod, and reports it as set aside.
async fn give_up(ctx: &Ctx, run: &Run) -> Result<()> {
    let item = Item::new("running", format_args!("schedule {}", run.schedule));
    ctx.db
        .execute("set a run aside", set_aside::report(&item))
        .await?;
    end(
        ctx,
        run,
        Status::Failed,
        Some("its pod stopped each time it ran"),
    )
    .await
}

async fn end(ctx: &Ctx, run: &Run, status: Status, error: Option<&str>) -> Result<()> {
    record_end(ctx, status, leases::end(run, status, error)).await
}

async fn record_end(ctx: &Ctx, status: Status, write: Write) -> Result<()> {
    if ctx.db.execute("end a run", write).await? > 0 {
        status.count();
    }
    Ok(())
}
