//! The claims that wait on this pod for one drop.

use std::{collections::HashMap, sync::Arc, time::Duration};

use tokio::{
    sync::{Notify, oneshot},
    time::Instant,
};

use super::{Answer, Outcome};

/// How long after reading a finished drop a pod still answers for it from memory.
pub(super) const CACHE_LASTS: Duration = Duration::from_millis(200);
/// Early enough for the next read to be back from another region before the cache runs out.
const REFRESH_AFTER: Duration = Duration::from_millis(80);
/// Whoever finds this many waiting is told "pending" at once. A batch must fit into one Redis
/// command, to which Lua can pass up to 8,000 values.
const LONGEST_QUEUE: usize = 4096;

#[derive(Default)]
pub(super) struct ClaimQueue {
    waiting: Requests,
    cache: Option<CachedAnswers>,
    /// The worker is to do a round even if nobody waits.
    is_round_requested: bool,
    wake_up: Arc<Notify>,
}

/// In the order of arrival.
#[derive(Default)]
pub(super) struct Requests {
    pub claimants: Vec<String>,
    /// One for each claimant. Dropping it answers "pending".
    pub replies: Vec<oneshot::Sender<Answer>>,
    /// When the first of them came. They time out together, so that none needs its own timer.
    pub since: Option<Instant>,
}

/// Every answer of a drop that SQL says is over.
pub(super) struct CachedAnswers {
    /// Taken before the read, so that the cache is never older than it seems.
    pub read_at: Instant,
    pub is_refreshing: bool,
    pub codes_by_winner: Arc<HashMap<String, String>>,
    pub for_everyone_else: Outcome,
}

pub(super) enum Joined {
    Waiting(oneshot::Receiver<Answer>),
    /// From the cache, or because the queue is full.
    Answered(Outcome),
}

impl ClaimQueue {
    pub fn join(&mut self, claimant: &str) -> Joined {
        if let Some(outcome) = self.cached_outcome(claimant) {
            return Joined::Answered(outcome);
        }
        if self.waiting.claimants.len() >= LONGEST_QUEUE {
            return Joined::Answered(Outcome::Pending);
        }
        if self.waiting.since.is_none() {
            self.waiting.since = Some(Instant::now());
            self.wake_up.notify_one();
        }
        let (sender, receiver) = oneshot::channel();
        self.waiting.claimants.push(claimant.to_owned());
        self.waiting.replies.push(sender);
        Joined::Waiting(receiver)
    }

    /// It also asks for a refresh in good time, so that a rush never finds the cache expired.
    fn cached_outcome(&mut self, claimant: &str) -> Option<Outcome> {
        let cache = self.cache.as_mut()?;
        let age = cache.read_at.elapsed();
        if age >= CACHE_LASTS {
            return None;
        }
        let outcome = match cache.codes_by_winner.get(claimant) {
            Some(code) => Outcome::WonBefore(code.clone()),
            None => cache.for_everyone_else.clone(),
        };
        if age > REFRESH_AFTER && !cache.is_refreshing {
            cache.is_refreshing = true;
            self.request_round();
        }
        Some(outcome)
    }

    pub fn set_cache(&mut self, cache: Option<CachedAnswers>) {
        self.cache = cache;
    }

    pub fn request_round(&mut self) {
        self.is_round_requested = true;
        self.wake_up.notify_one();
    }

    /// Notified when there is a round to do.
    pub fn wake_up(&self) -> Arc<Notify> {
        self.wake_up.clone()
    }

    /// All who wait, or `None` if there is no round to do.
    pub fn take_round(&mut self) -> Option<Requests> {
        let is_requested = std::mem::take(&mut self.is_round_requested);
        let is_due = is_requested || self.waiting.since.is_some();
        is_due.then(|| std::mem::take(&mut self.waiting))
    }

    pub fn waiting_since(&self) -> Option<Instant> {
        self.waiting.since
    }

    /// Answers "pending" to all who wait, if the first of them has waited this long.
    pub fn time_out_after(&mut self, longest_wait: Duration) {
        let since = self.waiting.since;
        if since.is_some_and(|since| since.elapsed() >= longest_wait) {
            self.waiting = Requests::default();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_queue_says_pending_instead_of_growing() {
        let mut queue = ClaimQueue::default();
        let mut turned_away = Vec::new();

        for number in 0..LONGEST_QUEUE + 10 {
            if let Joined::Answered(outcome) = queue.join(&number.to_string()) {
                turned_away.push(outcome);
            }
        }

        assert_eq!(turned_away, vec![Outcome::Pending; 10]);
        assert_eq!(queue.waiting.claimants.len(), LONGEST_QUEUE);
    }
}
