//! The Events API: retries, and events that are lost, doubled or late.

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::Value;
use tokio::task::JoinHandle;

use super::{Ack, Request};
use crate::sim::LocalSlack;

/// The wait before each of the three retries, in minutes.
const RETRY_WAITS: [i64; 3] = [0, 1, 5];

/// What happens to new events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Events {
    #[default]
    Deliver,
    Drop,
    /// Each is sent twice at once, the second time marked as a retry.
    Duplicate,
    /// Kept until [`LocalSlack::release_events`] or [`LocalSlack::release_events_reversed`].
    Hold,
}

#[derive(Clone)]
pub(in crate::sim) struct Event {
    callback: Value,
    retry: Option<(usize, &'static str)>,
    pub pod: Option<String>,
}

impl Event {
    pub fn new(callback: Value) -> Self {
        Self {
            callback,
            retry: None,
            pod: None,
        }
    }
}

#[derive(Default)]
pub(super) struct Backlog {
    mode: Events,
    held: Vec<Event>,
    retries: Vec<(DateTime<Utc>, Event)>,
}

impl LocalSlack {
    pub fn set_events(&self, mode: Events) {
        self.lock().delivery.events.mode = mode;
    }

    /// Delivers the held events one after another, and goes back to [`Events::Deliver`].
    pub async fn release_events(&self) -> Vec<Ack> {
        self.release(|_| {}).await
    }

    pub async fn release_events_reversed(&self) -> Vec<Ack> {
        self.release(<[Event]>::reverse).await
    }

    /// Without waiting for one answer before the next event.
    pub async fn release_events_at_once(&self) -> Vec<Ack> {
        let launched = self.take_held().into_iter().map(|event| self.launch(event));
        futures::future::join_all(launched)
            .await
            .into_iter()
            .flatten()
            .collect()
    }

    fn take_held(&self) -> Vec<Event> {
        self.set_events(Events::Deliver);
        std::mem::take(&mut self.lock().delivery.events.held)
    }

    async fn release(&self, arrange: fn(&mut [Event])) -> Vec<Ack> {
        let mut held = self.take_held();
        arrange(&mut held);
        let mut acks = Vec::new();
        for event in held {
            acks.extend(self.launch(event).await);
        }
        acks
    }

    /// Starts a new event on its way. Nothing is sent or retried while there is no bot to send to.
    pub(in crate::sim) fn dispatch(&self, event: Event) -> Option<JoinHandle<Ack>> {
        let mut state = self.lock();
        let delivery = &mut state.delivery;
        if delivery.pods.is_empty() && !delivery.sockets.enabled {
            return None;
        }
        match delivery.events.mode {
            Events::Drop => None,
            Events::Hold => {
                delivery.events.held.push(event);
                None
            }
            Events::Deliver => Some(self.launch(event)),
            Events::Duplicate => {
                let copy = Event {
                    retry: Some((1, "http_timeout")),
                    pod: None,
                    ..event.clone()
                };
                let first = self.launch(event);
                self.launch(copy);
                Some(first)
            }
        }
    }

    pub(in crate::sim) fn retry_due_events(&self) {
        let mut state = self.lock();
        let now = state.clock.now();
        for (_, event) in state
            .delivery
            .events
            .retries
            .extract_if(.., |(due, _)| *due <= now)
        {
            self.launch(event);
        }
    }

    fn launch(&self, event: Event) -> JoinHandle<Ack> {
        let slack = self.clone();
        let busy = self.busy();
        self.0.runtime.spawn(async move {
            let _held = (busy, slack.0.event_slots.acquire().await);
            let ack = slack
                .send(
                    Request::Event(&event.callback, event.retry),
                    event.pod.as_deref(),
                )
                .await;
            let retried = event.retry.map_or(0, |(number, _)| number);
            if let Some(minutes) = RETRY_WAITS
                .get(retried)
                .filter(|_| !ack.is_ok() && !ack.no_retry)
            {
                let retry = Some((retried + 1, ack.failure.unwrap_or("http_error")));
                let due = slack.now() + TimeDelta::minutes(*minutes);
                slack.lock().delivery.events.retries.push((
                    due,
                    Event {
                        retry,
                        pod: None,
                        ..event
                    },
                ));
                slack.retry_due_events();
            }
            ack
        })
    }
}
