//! The task behind a claim queue. It does one round at a time, and ends when claims stop coming.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::Notify,
    time::{Instant, sleep, sleep_until, timeout},
};
use tracing::Instrument;

use super::{
    Engine, QueueId,
    queue::{ClaimQueue, Requests},
    round::Decider,
};
use crate::{
    error::{Result, contain_panic},
    workspace::Ctx,
};

/// After this a claimant is told "pending". It leaves time to acknowledge a click.
const LONGEST_WAIT: Duration = Duration::from_millis(2200);
const IDLE_TIMEOUT: Duration = Duration::from_secs(5);
/// Keeps callers who repeat at once from hammering a database that is coming back.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(200);

struct Worker {
    ctx: Ctx,
    engine: Arc<Engine>,
    queue: QueueId,
    wake_up: Arc<Notify>,
}

pub(super) fn spawn(ctx: Ctx, engine: Arc<Engine>, queue: QueueId, wake_up: Arc<Notify>) {
    // It has no parent, because it serves many requests besides the one that started it.
    let span = tracing::info_span!(parent: None, "claims", drop = %queue.drop);
    let worker = Worker {
        ctx,
        engine,
        queue,
        wake_up,
    };
    tokio::spawn(worker.run().instrument(span));
}

impl Worker {
    async fn run(self) {
        let mut decider = Decider::new(self.ctx.clone(), self.queue.clone());
        let mut was_failing = false;
        while let Some(requests) = self.next_round(decider.has_found_drop()).await {
            let Err(error) = self.answer(&mut decider, requests).await else {
                was_failing = false;
                continue;
            };
            if !was_failing {
                tracing::warn!(%error, "could not decide claims; they are answered as pending");
            }
            was_failing = true;
            sleep(PAUSE_AFTER_FAILURE).await;
        }
    }

    /// Waits for a round to do. Returns `None`, having removed the queue, when the worker is to
    /// end.
    ///
    /// It waits only for a drop that exists, so that made-up ids leave no workers behind.
    async fn next_round(&self, drop_exists: bool) -> Option<Requests> {
        let mut may_wait = drop_exists;
        loop {
            // Under one lock, so that nobody joins a queue that is about to be removed.
            {
                let mut queues = self.engine.queues.lock();
                if let Some(requests) = queues.get_mut(&self.queue)?.take_round() {
                    return Some(requests);
                }
                if !may_wait {
                    queues.remove(&self.queue);
                    return None;
                }
            }
            let wake_up = timeout(IDLE_TIMEOUT, self.wake_up.notified());
            let woken = self.ctx.stopping.run_until_cancelled(wake_up).await;
            may_wait = matches!(woken, Some(Ok(())));
        }
    }

    async fn answer(&self, decider: &mut Decider, mut requests: Requests) -> Result<()> {
        let read_at = Instant::now();
        let claimants = std::mem::take(&mut requests.claimants);
        let deciding = decider.decide(&claimants);
        let answers = self.timing_out_requests(deciding, &mut requests).await?;
        for (reply, answer) in requests.replies.into_iter().zip(answers) {
            // The claimant may have hung up.
            reply.send(answer).ok();
        }
        let caching = decider.answers_to_cache(read_at);
        let cache = self
            .timing_out_requests(caching, &mut Requests::default())
            .await?;
        self.with_queue(|queue| queue.set_cache(cache));
        Ok(())
    }

    /// Does `work` to its end, however long it takes. Meanwhile it answers "pending" to whoever has
    /// waited too long, whether `in_round` or in the queue behind it.
    async fn timing_out_requests<T>(
        &self,
        work: impl Future<Output = Result<T>>,
        in_round: &mut Requests,
    ) -> Result<T> {
        let mut work = std::pin::pin!(contain_panic(work));
        loop {
            let oldest = in_round.since.or_else(|| self.queue_waiting_since());
            let deadline = oldest.unwrap_or_else(Instant::now) + LONGEST_WAIT;
            tokio::select! {
                biased;
                outcome = &mut work => return outcome,
                () = sleep_until(deadline) => {}
            }
            *in_round = Requests::default();
            self.with_queue(|queue| queue.time_out_after(LONGEST_WAIT));
        }
    }

    fn queue_waiting_since(&self) -> Option<Instant> {
        self.with_queue(|queue| queue.waiting_since())?
    }

    fn with_queue<T>(&self, act: impl FnOnce(&mut ClaimQueue) -> T) -> Option<T> {
        self.engine.queues.lock().get_mut(&self.queue).map(act)
    }
}
