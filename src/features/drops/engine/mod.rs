//! Decides claims. `docs/drops.md` has the reasoning.
//!
//! A request joins the queue at its drop's desk on this pod. The desk's [`clerk`] takes the whole
//! queue at a time through Redis ([`line`]), which says who comes first, and then through SQL
//! ([`ledger`]), which alone says who won.

mod clerk;
mod ledger;
mod line;
mod round;

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{
    sync::{Notify, oneshot},
    time::Instant,
};

use super::{
    audience::Bar,
    model::{CouponDrop, Door, DropId, Phase},
    store,
};
use crate::{clock::Time, error::Result, i18n::Locale, workspace::Ctx};

/// How long after reading a finished drop a pod still answers for it from memory.
const MEMORY_LASTS: Duration = Duration::from_millis(200);
/// Early enough for the next read to be back in time from another region.
const REREAD_AFTER: Duration = Duration::from_millis(80);
/// Whoever finds this many waiting is told "pending" at once. Lua can pass up to 8,000 values to a
/// command.
const LONGEST_QUEUE: usize = 4096;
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

#[derive(Default)]
pub struct Engine {
    desks: Mutex<HashMap<(DropId, Door), Desk>>,
}

#[derive(Default)]
struct Desk {
    queue: Queue,
    memory: Option<Memory>,
    /// The clerk is to do a round even if nobody waits.
    nudged: bool,
    bell: Arc<Notify>,
}

#[derive(Default)]
struct Queue {
    claimants: Vec<String>,
    /// Dropping one says "pending".
    replies: Vec<oneshot::Sender<Answer>>,
    /// When the first of them came, so that none needs a timer of their own.
    since: Option<Instant>,
}

/// All there is to know about a drop that SQL says is over.
struct Memory {
    /// From before the read.
    read_at: Instant,
    rereading: bool,
    winners: Arc<HashMap<String, String>>,
    for_the_rest: Outcome,
}

impl Engine {
    /// `claimant` is one line of text, and not empty.
    pub async fn claim(
        self: &Arc<Self>,
        ctx: &Ctx,
        id: DropId,
        door: Door,
        claimant: &str,
    ) -> Answer {
        match self.at_desk(ctx, id, door, |desk| desk.join(claimant)) {
            Ok(reply) => reply.await.unwrap_or_else(|_| Outcome::Pending.into()),
            Err(at_once) => at_once.into(),
        }
    }

    fn at_desk<T>(
        self: &Arc<Self>,
        ctx: &Ctx,
        id: DropId,
        door: Door,
        act: impl FnOnce(&mut Desk) -> T,
    ) -> T {
        act(self
            .desks
            .lock()
            .entry((id, door))
            .or_insert_with_key(|(_, door)| {
                let desk = Desk::default();
                tokio::spawn(clerk::serve(
                    ctx.clone(),
                    self.clone(),
                    id,
                    door.clone(),
                    desk.bell.clone(),
                ));
                desk
            }))
    }
}

impl Desk {
    /// A place in the queue, unless there is an answer without one.
    fn join(&mut self, claimant: &str) -> Result<oneshot::Receiver<Answer>, Outcome> {
        if let Some(outcome) = self.recall(claimant) {
            return Err(outcome);
        }
        if self.queue.claimants.len() >= LONGEST_QUEUE {
            return Err(Outcome::Pending);
        }
        if self.queue.since.is_none() {
            self.queue.since = Some(Instant::now());
            self.bell.notify_one();
        }
        let (reply, replied) = oneshot::channel();
        self.queue.claimants.push(claimant.to_owned());
        self.queue.replies.push(reply);
        Ok(replied)
    }

    fn recall(&mut self, claimant: &str) -> Option<Outcome> {
        let memory = self.memory.as_mut()?;
        let age = Some(memory.read_at.elapsed()).filter(|age| *age < MEMORY_LASTS)?;
        let code = memory.winners.get(claimant);
        let outcome = code.map_or_else(
            || memory.for_the_rest.clone(),
            |code| Outcome::WonBefore(code.clone()),
        );
        if age > REREAD_AFTER && !std::mem::replace(&mut memory.rereading, true) {
            self.nudge();
        }
        Some(outcome)
    }

    fn nudge(&mut self) {
        self.nudged = true;
        self.bell.notify_one();
    }
}

/// Call it between changing a drop and saying so: afterwards no pod answers from what it knew
/// before.
pub async fn until_pods_follow() {
    tokio::time::sleep(MEMORY_LASTS).await;
}

/// What a claimant holds or waits for, without claiming.
pub async fn look_up(ctx: &Ctx, drop: &CouponDrop, claimant: &str) -> Result<Option<Outcome>> {
    // Redis first: a claim leaves the line only after its commit.
    let waits = drop.phase() == Phase::Open && line::holds(ctx, drop, claimant).await;
    let code = store::code_of(&ctx.db, drop.id, claimant).await?;
    Ok(code
        .map(Outcome::WonBefore)
        .or(waits.then_some(Outcome::Pending)))
}

/// Commits what a dead pod left in line, should no further claim come to do so.
pub(super) async fn sweep(ctx: Ctx) {
    let engine = ctx.part::<Engine>();
    while ctx
        .stopping
        .run_until_cancelled(tokio::time::sleep(SWEEP_EVERY))
        .await
        .is_some()
    {
        for (id, door) in line::unfinished(&ctx).await {
            engine.at_desk(&ctx, id, door, Desk::nudge);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_queue_says_pending_instead_of_growing() {
        let mut desk = Desk::default();
        let turned_away =
            (0..LONGEST_QUEUE + 10).filter_map(|number| desk.join(&number.to_string()).err());
        assert_eq!(turned_away.collect::<Vec<_>>(), vec![Outcome::Pending; 10]);
        assert_eq!(desk.queue.claimants.len(), LONGEST_QUEUE);
    }
}
