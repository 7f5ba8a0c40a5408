//! Each pod's loop over schedules and runs.

use std::{
    panic::AssertUnwindSafe,
    sync::Arc,
    time::{Duration, Instant},
};

use chrono::TimeDelta;
use futures::FutureExt;
use tokio::sync::Semaphore;
use tracing::Instrument;

use super::{
    Jobs, Run, Status, claim,
    job::Handler,
    run::{LEASE, LeaseLost},
};
use crate::{
    clock::Time,
    db::Sql,
    error::{Error, Result},
    slack::SlackError,
    sql,
    workspace::{
        Ctx,
        pods::continuity,
        set_aside::{self, Item},
    },
};

const MOST_AT_ONCE: usize = 16;
const RENEW_EVERY: Duration = Duration::from_secs(5);
/// With backoffs of 4, 8, 16 … seconds, about four minutes of trying.
const MOST_FAILURES: i64 = 7;
const WAIT_FOR_SLACK: TimeDelta = TimeDelta::seconds(30);
/// Occurrences that have waited longer behind a slow or failing run give way to the latest, rather
/// than flood.
const LONGEST_QUEUE: TimeDelta = TimeDelta::minutes(1);
/// How long a stopping pod lets a job go on before it hands the run over.
const HANDOVER_AFTER: Duration = Duration::from_secs(3);
/// The tick wakes the loop each second, so it never sleeps longer of its own accord.
const LONGEST_NAP: Duration = Duration::from_secs(2);

/// A pod's loop over schedules and runs. Clones share their state.
#[derive(Clone)]
pub struct Runner {
    ctx: Ctx,
    jobs: Arc<Jobs>,
    last_progress: Arc<Progress>,
}

type Progress = parking_lot::Mutex<Option<Instant>>;

impl Runner {
    pub fn new(ctx: &Ctx, jobs: Jobs) -> Self {
        Self {
            ctx: ctx.clone(),
            jobs: Arc::new(jobs),
            last_progress: Arc::default(),
        }
    }

    /// When it last looked for due work without a failure. Readiness goes by it.
    pub fn last_progress(&self) -> Option<Instant> {
        *self.last_progress.lock()
    }

    /// Runs until the pod stops.
    pub async fn run(self) {
        run_loop(self.ctx, &self.jobs, &self.last_progress).await;
    }
}

#[derive(Default)]
struct Shim(Arc<Progress>);

// SHIM
pub async fn run(ctx: Ctx, jobs: Jobs) {
    let last_progress = ctx.part::<Shim>().0.clone();
    Runner {
        last_progress,
        ..Runner::new(&ctx, jobs)
    }
    .run()
    .await;
}

// SHIM
pub fn last_turn(ctx: &Ctx) -> Option<Instant> {
    *ctx.part::<Shim>().0.lock()
}

async fn run_loop(ctx: Ctx, jobs: &Jobs, last_progress: &Progress) {
    let slots = Arc::new(Semaphore::new(MOST_AT_ONCE));
    while !ctx.stopping.is_cancelled() {
        let nap = turn(&ctx, jobs, &slots)
            .await
            .inspect_err(|error| tracing::warn!(%error, "could not read schedules"));
        if nap.is_ok() {
            *last_progress.lock() = Some(Instant::now());
        }
        let nap = nap.ok().flatten().filter(|nap| *nap < LONGEST_NAP);
        tokio::select! {
            () = ctx.signals.scheduler.notified() => {}
            () = tokio::time::sleep(nap.unwrap_or_default()), if nap.is_some() => {}
            () = ctx.stopping.cancelled() => {}
        }
    }
}

/// One query when nothing is due. Returns how long until the next schedule is.
async fn turn(ctx: &Ctx, jobs: &Jobs, slots: &Arc<Semaphore>) -> Result<Option<Duration>> {
    let peek = sql!(
        "SELECT :now, (SELECT min(next_at) FROM schedules),
             EXISTS (SELECT 1 FROM runs WHERE status IN ('pending', 'running') AND due_at <= :now)"
    );
    let (now, next_at, runs_due): (Time, Option<i64>, bool) = ctx.db.one(peek).await?;
    let wait = next_at.map(|next_at| next_at.saturating_sub(now.timestamp_millis()));
    let schedules_due = wait.is_some_and(|wait| wait <= 0);
    let more = schedules_due && claim::claim_due(ctx).await?;
    if (schedules_due || runs_due) && slots.available_permits() > 0 {
        for run in start_runs(ctx, jobs, slots.available_permits()).await? {
            let (pod, slot, job) = (
                ctx.clone(),
                slots.clone().try_acquire_owned(),
                jobs.handler(&run.job),
            );
            let span = tracing::info_span!("run", schedule = %run.schedule, run = %run.id);
            let work = async move {
                let recorded = perform(&pod, job, run).await;
                drop(slot);
                super::wake(&pod);
                recorded
            };
            ctx.spawn("record a run", work.instrument(span));
        }
    }
    if more {
        return Ok(Some(Duration::ZERO));
    }
    Ok(wait
        .filter(|wait| *wait > 0)
        .map(|wait| Duration::from_millis(wait.unsigned_abs())))
}

/// A run waits for the earlier ones of its schedule. One whose job this pod lacks is left to a
/// newer pod.
async fn start_runs(ctx: &Ctx, jobs: &Jobs, room: usize) -> Result<Vec<Run>> {
    let of_schedule = |column| {
        sql!(
            "(SELECT $1 FROM schedules WHERE schedules.id = runs.schedule)",
            sql!(column)
        )
    };
    // As a subquery, PostgreSQL could run the choice again for each row, and so pass the limit.
    let started = sql!(
        "WITH chosen AS MATERIALIZED (
             SELECT id FROM runs WHERE status IN ('pending', 'running') AND due_at <= :now AND $5 IN $3 AND $10
                 AND NOT EXISTS (
                     SELECT 1 FROM runs other
                     WHERE other.schedule = runs.schedule AND other.status IN ('pending', 'running') AND other.id <> runs.id
                         AND (other.status = 'running' OR (other.id < runs.id AND runs.status = 'pending')))
             ORDER BY id LIMIT $4 :lock_or_skip)
         UPDATE runs SET status = 'running', attempt = attempt + 1, due_at = :now + $1, region = $2, started_at = :now,
             failures = failures + CASE status WHEN 'running' THEN 1 ELSE 0 END
         WHERE id IN (SELECT id FROM chosen)
         RETURNING id, scheduled_for, request, started_at, attempt, failures, $5 AS job, $6 AS schedule,
             scheduled_for <= $11 AS in_doubt,
             $7 AS payload, $8 AS catch_up, $9 AS is_chore, request = '' AND EXISTS (
                 SELECT 1 FROM runs later WHERE later.schedule = runs.schedule AND later.id > runs.id
                     AND later.status IN ('pending', 'running') AND later.request = '') AS overtaken",
        LEASE,
        ctx.config.region,
        Sql::list(jobs.names()),
        room as i64,
        of_schedule("job"),
        of_schedule("name"),
        of_schedule("payload"),
        of_schedule("catch_up"),
        of_schedule("kind = 'chore'"),
continuity::holds(ctx),
continuity::in_doubt_until()
    );
    ctx.db.all(started).await
}

async fn perform(ctx: &Ctx, job: Handler, run: Run) -> Result<()> {
    let is_too_late = |now| !run.is_chore && now > run.too_late_at();
    if run.failures >= MOST_FAILURES {
        let item = Item::new("running", format_args!("schedule {}", run.schedule));
        ctx.db.run(set_aside::report(&item)).await?;
        return end(
            ctx,
            &run,
            Status::Failed,
            Some("its pod stopped each time it ran".into()),
        )
        .await;
    }
    let is_stale =
        !run.is_chore && run.overtaken && run.started_at - run.scheduled_for > LONGEST_QUEUE;
    if run.attempt == 1 && (is_stale || is_too_late(run.started_at)) {
        return end(ctx, &run, Status::Missed, None).await;
    }
    if is_too_late(run.started_at) {
        return end(ctx, &run, Status::Failed, None).await;
    }
    let work = AssertUnwindSafe(job(ctx.clone(), run.clone())).catch_unwind();
    let handover = ctx
        .stopping
        .cancelled()
        .then(|()| tokio::time::sleep(HANDOVER_AFTER));
    let outcome = tokio::select! {
        outcome = work => outcome.unwrap_or_else(|_| Err(Error::fault("the job panicked"))),
        () = keep_lease(ctx, &run) => return Ok(()),
        () = handover => return ctx.db.run(run.fenced(sql!("status = 'pending', due_at = :now"))).await.map(drop),
    };
    let error = match outcome {
        Ok(done) => {
            done.0.count();
            return Ok(());
        }
        Err(error) => error,
    };
    if error.cause::<LeaseLost>().is_some() {
        return Ok(());
    }
    tracing::warn!(%error, "a job failed");
    // Slack being away is not the job's fault: it waits for as long as its window lasts.
    let (delay, counts) = match error.cause::<SlackError>() {
        Some(SlackError::RateLimited(wait)) => (TimeDelta::from_std(*wait)?, 0),
        Some(SlackError::Unknown(_) | SlackError::Unavailable(_) | SlackError::AppRefused(_)) => {
            (WAIT_FOR_SLACK, 0)
        }
        _ => (TimeDelta::seconds(4 << run.failures), 1),
    };
    if run.failures + counts >= MOST_FAILURES || is_too_late(ctx.now()) {
        return end(ctx, &run, Status::Failed, Some(error.to_string())).await;
    }
    let retry = sql!(
        "status = 'pending', due_at = :now + $1, failures = failures + $2, error = $3",
        delay,
        counts,
        error.to_string()
    );
    ctx.db.run(run.fenced(retry)).await.map(drop)
}

async fn end(ctx: &Ctx, run: &Run, status: Status, error: Option<String>) -> Result<()> {
    let interrupted =
        (status == Status::Failed).then_some("its pod stopped, and its catch-up window has closed");
    let ended = sql!(
        "status = $1, finished_at = :now, error = coalesce($2, error, $3)",
        status,
        error,
        interrupted
    );
    if ctx.db.run(run.fenced(ended)).await? > 0 {
        status.count();
    }
    Ok(())
}

/// Returns when another pod has the run. While the database is away the job goes on, since its
/// writes are fenced.
async fn keep_lease(ctx: &Ctx, run: &Run) {
    loop {
        tokio::time::sleep(RENEW_EVERY).await;
        if matches!(ctx.db.run(run.renewal()).await, Ok(0)) {
            return;
        }
    }
}
