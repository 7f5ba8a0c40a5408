//! Decides claims. `docs/drops.md` has the reasoning.
//!
//! A request joins its drop's claim [`queue`] on this pod. The queue's [`worker`] takes all who
//! wait as one batch, and decides them in a [`round`]. First comes [`admission`] in Redis, which
//! says who is ahead of whom. Then comes the [`ledger`] in SQL, which alone says who won.

mod admission;
mod batch;
mod ledger;
mod queue;
mod round;
mod worker;

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;

use self::queue::{CACHE_LASTS, ClaimQueue, Joined};
use super::{
    audience::Bar,
    model::{CouponDrop, Door, DropId, Phase},
    store,
};
use crate::{clock::Time, error::Result, i18n::Locale, workspace::Ctx};

const SWEEP_EVERY: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Won(String),
    WonBefore(String),
    SoldOut,
    NotOpen(Time),
    Closed,
    Paused,
    Barred(Bar),
    /// Not known in time. It promises nothing.
    Pending,
    NoSuchDrop,
    WrongDoor,
}

pub struct Answer {
    pub outcome: Outcome,
    /// A Slack claimant's language, if SQL knows it.
    pub locale: Option<Locale>,
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Self {
        Self {
            outcome,
            locale: None,
        }
    }
}

/// This pod's claim queues. It is built once at start-up, and shared by the button and the API.
#[derive(Default)]
pub struct Engine {
    queues: Mutex<HashMap<QueueId, ClaimQueue>>,
}

/// Claims through the wrong door get a queue of their own, whose worker turns them all away.
#[derive(Clone, PartialEq, Eq, Hash)]
struct QueueId {
    drop: DropId,
    door: Door,
}

impl Engine {
    /// `claimant` is one line of text, and not empty.
    pub async fn claim(
        self: &Arc<Self>,
        ctx: &Ctx,
        drop: DropId,
        door: Door,
        claimant: &str,
    ) -> Answer {
        let id = QueueId { drop, door };
        match self.with_queue(ctx, id, |queue| queue.join(claimant)) {
            Joined::Waiting(reply) => reply.await.unwrap_or_else(|_| Outcome::Pending.into()),
            Joined::Answered(outcome) => outcome.into(),
        }
    }

    /// Commits the claims that a dead pod had admitted, in case no further claim comes to do so.
    /// Runs until the pod stops.
    pub(super) async fn sweep(self: Arc<Self>, ctx: Ctx) {
        loop {
            let pause = tokio::time::sleep(SWEEP_EVERY);
            if ctx.stopping.run_until_cancelled(pause).await.is_none() {
                return;
            }
            for id in admission::unfinished_queues(&ctx).await {
                self.with_queue(&ctx, id, ClaimQueue::request_round);
            }
        }
    }

    /// Creates the queue and starts its worker, unless they are there.
    fn with_queue<T>(
        self: &Arc<Self>,
        ctx: &Ctx,
        id: QueueId,
        act: impl FnOnce(&mut ClaimQueue) -> T,
    ) -> T {
        let mut queues = self.queues.lock();
        let queue = queues.entry(id).or_insert_with_key(|id| {
            let queue = ClaimQueue::default();
            worker::spawn(ctx.clone(), self.clone(), id.clone(), queue.wake_up());
            queue
        });
        act(queue)
    }
}

/// Waits out the answers that pods have cached. Call it between changing a drop and saying so.
pub async fn until_pods_follow() {
    tokio::time::sleep(CACHE_LASTS).await;
}

/// What a claimant holds or waits for, without claiming.
pub async fn look_up(ctx: &Ctx, drop: &CouponDrop, claimant: &str) -> Result<Option<Outcome>> {
    // Redis is asked first. A claim leaves it only after its commit, so this order misses none.
    let is_open = drop.phase() == Phase::Open;
    let is_pending = is_open && admission::may_await_commit(ctx, drop, claimant).await;
    let code = store::claims::code_of(&ctx.db, drop.id, claimant).await?;
    Ok(match code {
        Some(code) => Some(Outcome::WonBefore(code)),
        None => is_pending.then_some(Outcome::Pending),
    })
}
