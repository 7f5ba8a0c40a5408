//! How code that has committed a change tells this pod's loops, so that they act at once.

use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, broadcast, mpsc};
use tokio_util::task::task_tracker::TaskTrackerToken;
use tracing::Span;

use crate::ids::UserId;

/// In a larger burst the oldest ids are dropped, and the sender finds those messages by reading.
const READY_POSTS: usize = 64;

pub struct Signals {
    /// Wakes the outbox's sender before its next tick.
    pub outbox: Notify,
    /// The ids of new messages that the sender may claim without looking for them.
    pub ready_posts: broadcast::Sender<i64>,
    /// Wakes the scheduler before its next tick.
    pub scheduler: Notify,
    /// The queue of Home's publisher. A command has none.
    pub home: Option<mpsc::UnboundedSender<PublishRequest>>,
}

/// The publisher's end of [`Signals::home`]. It needs no bound, since the publisher takes each
/// request without waiting, and merges those for one person.
pub type PublishQueue = mpsc::UnboundedReceiver<PublishRequest>;

impl Signals {
    pub fn for_pod() -> (Self, PublishQueue) {
        let (sender, receiver) = mpsc::unbounded_channel();
        let signals = Self {
            home: Some(sender),
            ..Self::for_command()
        };
        (signals, receiver)
    }

    /// A command publishes nothing, since Home is drawn afresh whenever it is opened.
    pub fn for_command() -> Self {
        Self {
            outbox: Notify::new(),
            ready_posts: broadcast::Sender::new(READY_POSTS),
            scheduler: Notify::new(),
            home: None,
        }
    }
}

/// Asks for a person's Home to be drawn and published.
pub struct PublishRequest {
    pub user: UserId,
    pub cause: PublishCause,
    /// The request or run that asked. Publishing is logged as a part of it.
    pub span: Span,
    /// Makes a stopping pod wait while this is in the queue.
    pub work: TaskTrackerToken,
}

pub enum PublishCause {
    Opened,
    /// A click led to this state.
    Moved(HomeState),
    DataChanged,
    /// The data changed while the person was not looking at Home.
    DataChangedElsewhere,
}

/// Where a person is on Home.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The tab's action id.
    pub tab: String,
    /// The tab's own state, such as a page.
    pub state: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HomeState {
    pub place: Place,
    /// Grows with every click, and with every change to what the view shows.
    pub version: i64,
}
