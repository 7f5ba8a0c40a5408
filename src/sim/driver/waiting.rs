//! Waiting for the bot, which may answer after it has acknowledged.

use std::{
    sync::atomic::Ordering,
    time::{Duration, Instant},
};

use tokio::time::sleep;

use super::Message;
use crate::sim::LocalSlack;

const POLL: Duration = Duration::from_millis(10);

/// Work in flight, for as long as it lives.
pub(in crate::sim) struct Busy(LocalSlack);

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.0.in_flight.fetch_sub(1, Ordering::SeqCst);
    }
}

impl LocalSlack {
    pub(in crate::sim) fn busy(&self) -> Busy {
        self.0.in_flight.fetch_add(1, Ordering::SeqCst);
        Busy(self.clone())
    }

    /// Waits until no request is on its way to the bot. Retries that are not yet due do not count.
    pub async fn idle(&self) {
        while self.0.in_flight.load(Ordering::SeqCst) > 0 {
            sleep(POLL / 5).await;
        }
    }

    /// Waits until Slack is idle and the bot has made no call for `period`.
    pub async fn quiet(&self, period: Duration) {
        loop {
            self.idle().await;
            let since = Instant::now();
            sleep(period).await;
            if self
                .lock()
                .log
                .calls
                .last()
                .is_none_or(|call| call.instant < since)
            {
                return self.idle().await;
            }
        }
    }

    /// Waits until `look` finds something. Panics with `what` when patience runs out.
    pub async fn until<T>(&self, what: &str, mut look: impl FnMut() -> Option<T>) -> T {
        self.insist(|| look().ok_or_else(|| format!("waited in vain for {what}")))
            .await
    }

    pub(super) async fn patiently<T, E>(
        &self,
        mut look: impl FnMut() -> Result<T, E>,
    ) -> Result<T, E> {
        let give_up = Instant::now() + self.lock().config.patience;
        loop {
            match look() {
                Err(_) if Instant::now() < give_up => {}
                outcome => return outcome,
            }
            sleep(POLL).await;
        }
    }

    pub(super) async fn insist<T>(&self, look: impl FnMut() -> Result<T, String>) -> T {
        self.expect(self.patiently(look).await)
    }

    /// A refused payload is the usual reason for something missing from the screen, so the panic
    /// lists them.
    pub(super) fn expect<T>(&self, outcome: Result<T, String>) -> T {
        outcome.unwrap_or_else(|problem| match self.refusals().as_slice() {
            [] => panic!("{problem}"),
            refusals => panic!("{problem}\n\nSlack refused: {refusals:#?}"),
        })
    }

    pub(super) async fn newest_with(&self, text: &str, list: impl Fn() -> Vec<Message>) -> Message {
        self.insist(|| {
            let messages = list();
            let found = messages
                .iter()
                .rfind(|message| message.text().contains(text))
                .cloned();
            found.ok_or_else(|| format!("no message contains {text:?}; there are: {messages:#?}"))
        })
        .await
    }
}
