//! Group commit: writes of one kind that arrive together share a statement, and each still waits
//! for its commit.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, oneshot};

use super::DbError;
use crate::error::{Error, Result};

/// Two, so that one slow commit holds nobody up.
const COMMITS_AT_ONCE: usize = 2;
const MAX_GROUP_SIZE: usize = 64;
/// After this a write goes without a permit, since those who hold the permits may be on connections
/// that have died.
const PERMIT_TIMEOUT: Duration = Duration::from_millis(250);

pub struct Group<T> {
    waiting: Mutex<Vec<(T, oneshot::Sender<Result<()>>)>>,
    permits: Semaphore,
}

impl<T> Default for Group<T> {
    fn default() -> Self {
        Self {
            waiting: Mutex::default(),
            permits: Semaphore::new(COMMITS_AT_ONCE),
        }
    }
}

impl<T> Group<T> {
    /// Returns once some caller's `commit` has taken `item`. A lone write waits for nobody.
    pub async fn join<F>(&self, item: T, commit: impl Fn(Vec<T>) -> F) -> Result<()>
    where
        F: Future<Output = Result<()>>,
    {
        let (sender, mut receiver) = oneshot::channel();
        self.waiting.lock().push((item, sender));
        let outcome = loop {
            let permit = tokio::select! {
                biased;
                outcome = &mut receiver => break outcome,
                permit = tokio::time::timeout(PERMIT_TIMEOUT, self.permits.acquire()) => permit,
            };
            let (items, senders) = self.take();
            if items.is_empty() {
                drop(permit);
                break receiver.await;
            }
            let outcome = commit(items).await;
            for sender in senders {
                // A caller that has gone needs no answer.
                sender.send(outcome.as_ref().copied().map_err(copy_of)).ok();
            }
        };
        outcome.unwrap_or_else(|_| Err(Error::fault("a shared commit was abandoned")))
    }

    fn take(&self) -> (Vec<T>, Vec<oneshot::Sender<Result<()>>>) {
        let mut waiting = self.waiting.lock();
        let count = waiting.len().min(MAX_GROUP_SIZE);
        waiting.drain(..count).unzip()
    }
}

/// Each caller gets its own error, which keeps a database error's kind.
fn copy_of(error: &Error) -> Error {
    match error.cause::<DbError>() {
        Some(cause) => cause.clone().into(),
        None => Error::fault(error.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn each_write_is_committed_once_and_hears_how_its_own_commit_went() {
        let group = Group::default();
        let commits = Mutex::new(Vec::new());
        let commit = async |items: Vec<usize>| {
            tokio::task::yield_now().await;
            commits.lock().push(items.clone());
            if items.contains(&100) {
                Err(Error::fault("disk full"))
            } else {
                Ok(())
            }
        };

        let outcomes =
            futures::future::join_all((0..200).map(|item| group.join(item, commit))).await;

        let commits = commits.into_inner();
        assert_eq!(commits.iter().map(Vec::len).sum::<usize>(), 200);
        assert!(
            commits.len() < 20 && commits.iter().all(|items| items.len() <= MAX_GROUP_SIZE),
            "{commits:?}"
        );
        for (item, outcome) in outcomes.iter().enumerate() {
            let company = commits.iter().find(|items| items.contains(&item)).unwrap();
            assert_eq!(outcome.is_err(), company.contains(&100));
        }
    }

    #[tokio::test]
    async fn commits_that_never_end_hold_up_no_later_write() {
        let group = Group::default();
        let mut stuck: Vec<_> = (0..COMMITS_AT_ONCE)
            .map(|_| group.join((), |_| std::future::pending()).boxed())
            .collect();
        assert!(stuck.iter_mut().all(|write| write.now_or_never().is_none()));

        let later =
            tokio::time::timeout(Duration::from_secs(5), group.join((), async |_| Ok(()))).await;

        assert!(later.unwrap().is_ok());
    }
}
