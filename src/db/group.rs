//! Group commit: writes of one kind that arrive together share a statement, and each still waits
//! for its commit.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, oneshot};

use crate::error::{Error, Result};

/// Two, so that one slow commit holds nobody up.
const COMMITS_AT_ONCE: usize = 2;
const LARGEST_GROUP: usize = 64;
/// After this a write goes without a turn, since those who hold the turns may be on connections
/// that have died.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

pub struct Group<T> {
    waiting: Mutex<Vec<(T, oneshot::Sender<Result<()>>)>>,
    turns: Semaphore,
}

impl<T> Default for Group<T> {
    fn default() -> Self {
        Self {
            waiting: Mutex::default(),
            turns: Semaphore::new(COMMITS_AT_ONCE),
        }
    }
}

impl<T> Group<T> {
    /// Returns once some caller's `commit` has taken `item`. A lone write waits for nobody.
    pub async fn join<F>(&self, item: T, commit: impl Fn(Vec<T>) -> F) -> Result<()>
    where
        F: Future<Output = Result<()>>,
    {
        let (tell, mut told) = oneshot::channel();
        self.waiting.lock().push((item, tell));
        let outcome = loop {
            let turn = tokio::select! {
                biased;
                outcome = &mut told => break outcome,
                turn = tokio::time::timeout(LONGEST_WAIT, self.turns.acquire()) => turn,
            };
            let (items, tells) = self.take();
            if items.is_empty() {
                drop(turn);
                break told.await;
            }
            let failure = commit(items).await.err().map(|error| error.to_string());
            for tell in tells {
                tell.send(
                    failure
                        .as_ref()
                        .map_or(Ok(()), |failure| Err(Error::fault(failure))),
                )
                .ok();
            }
        };
        outcome.unwrap_or_else(|_| Err(Error::fault("a shared commit was abandoned")))
    }

    fn take(&self) -> (Vec<T>, Vec<oneshot::Sender<Result<()>>>) {
        let mut waiting = self.waiting.lock();
        let count = waiting.len().min(LARGEST_GROUP);
        waiting.drain(..count).unzip()
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn each_write_is_committed_once_and_hears_how_its_own_commit_went() {
        let (group, commits) = (Group::default(), Mutex::new(Vec::new()));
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
            commits.len() < 20 && commits.iter().all(|items| items.len() <= LARGEST_GROUP),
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
