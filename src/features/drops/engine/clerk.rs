//! The task behind a desk. It lives while people come, and does one round at a time.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures::FutureExt;
use tokio::{
    sync::{Notify, oneshot},
    time::{Instant, sleep, sleep_until, timeout},
};

use super::{Answer, Desk, Engine, Queue, round::Rounds};
use crate::{
    error::{Error, Result},
    features::drops::model::{Door, DropId},
    workspace::Ctx,
};

/// After this a claimant is told "pending". It leaves time to acknowledge a click.
const PATIENCE: Duration = Duration::from_millis(2200);
const LEAVES_AFTER: Duration = Duration::from_secs(5);
/// Keeps callers who repeat at once from hammering a database that is coming back.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(200);

struct Clerk {
    engine: Arc<Engine>,
    desk: (DropId, Door),
    bell: Arc<Notify>,
}

pub(super) async fn serve(
    ctx: Ctx,
    engine: Arc<Engine>,
    id: DropId,
    door: Door,
    bell: Arc<Notify>,
) {
    let (clerk, mut rounds) = (
        Clerk {
            engine,
            desk: (id, door.clone()),
            bell,
        },
        Rounds::new(ctx.clone(), id, door),
    );
    let mut is_failing = false;
    while let Some(queue) = clerk.next_queue(&ctx, rounds.knows_the_drop()).await {
        let served = clerk.serve(&mut rounds, queue).await;
        if let (Err(error), false) = (&served, is_failing) {
            tracing::warn!(%error, drop = %id, "could not decide claims; they are answered as pending");
        }
        is_failing = served.is_err();
        if is_failing {
            sleep(PAUSE_AFTER_FAILURE).await;
        }
    }
}

impl Clerk {
    /// `None` once the desk has been taken away.
    async fn next_queue(&self, ctx: &Ctx, mut worth_waiting: bool) -> Option<Queue> {
        loop {
            {
                let mut desks = self.engine.desks.lock();
                let desk = desks.get_mut(&self.desk)?;
                if std::mem::take(&mut desk.nudged) || desk.queue.since.is_some() {
                    return Some(std::mem::take(&mut desk.queue));
                }
                if !worth_waiting {
                    desks.remove(&self.desk);
                    return None;
                }
            }
            let rung = ctx
                .stopping
                .run_until_cancelled(timeout(LEAVES_AFTER, self.bell.notified()))
                .await;
            worth_waiting = matches!(rung, Some(Ok(())));
        }
    }

    async fn serve(&self, rounds: &mut Rounds, queue: Queue) -> Result<()> {
        let Queue {
            claimants,
            mut replies,
            since,
        } = queue;
        let read_at = Instant::now();
        let answers = self
            .patiently(rounds.decide(&claimants), since, &mut replies)
            .await?;
        for (reply, answer) in replies.drain(..).zip(answers) {
            reply.send(answer).ok();
        }
        let memory = if rounds.is_worth_remembering() {
            self.patiently(rounds.memory(read_at), None, &mut replies)
                .await?
        } else {
            None
        };
        self.at_desk(|desk| desk.memory = memory);
        Ok(())
    }

    /// Does `work` to its end, and meanwhile sends away whoever has waited too long, for it or
    /// behind it.
    async fn patiently<T>(
        &self,
        work: impl Future<Output = Result<T>>,
        since: Option<Instant>,
        replies: &mut Vec<oneshot::Sender<Answer>>,
    ) -> Result<T> {
        let mut work = std::pin::pin!(AssertUnwindSafe(work).catch_unwind());
        let mut oldest = since;
        loop {
            oldest = oldest.or_else(|| self.at_desk(|desk| desk.queue.since).flatten());
            tokio::select! {
                biased;
                done = &mut work => return done.unwrap_or_else(|_| Err(Error::fault("a round panicked"))),
                () = sleep_until(oldest.take().unwrap_or_else(Instant::now) + PATIENCE) => replies.clear(),
            }
            self.at_desk(|desk| {
                if desk
                    .queue
                    .since
                    .is_some_and(|since| since.elapsed() >= PATIENCE)
                {
                    desk.queue = Queue::default();
                }
            });
        }
    }

    fn at_desk<T>(&self, act: impl FnOnce(&mut Desk) -> T) -> Option<T> {
        self.engine.desks.lock().get_mut(&self.desk).map(act)
    }
}
