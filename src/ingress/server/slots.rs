//! The open connections, and which of them are waiting for their clients.

use std::{
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::Instant,
};

use bytes::Bytes;
use hyper::body::{Body, Frame, Incoming, SizeHint};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

pub struct Slots {
    capacity: usize,
    taken: Vec<Arc<Slot>>,
}

/// One of the limited number of places for a connection.
pub struct Slot {
    /// `None` while the pod works on a request.
    waiting_since: Mutex<Option<Instant>>,
    /// Cancelled when the connection has ended, or must end.
    pub closed: CancellationToken,
}

impl Slots {
    pub fn new(capacity: usize) -> Self {
        Self {
            capacity,
            taken: Vec::new(),
        }
    }

    /// Evicts a waiting connection if need be. `None` only while every slot has a request that the
    /// pod is working on.
    pub fn take(&mut self) -> Option<Arc<Slot>> {
        if self.taken.len() >= self.capacity {
            self.taken.retain(|slot| !slot.closed.is_cancelled());
        }
        if self.taken.len() >= self.capacity {
            self.evict_slowest();
        }
        if self.taken.len() >= self.capacity {
            return None;
        }
        let slot = Arc::new(Slot {
            waiting_since: Mutex::new(Some(Instant::now())),
            closed: CancellationToken::new(),
        });
        self.taken.push(slot.clone());
        Some(slot)
    }

    /// Ends the connection that has waited longest for its client, if any is waiting.
    pub fn evict_slowest(&mut self) {
        let open = self
            .taken
            .iter()
            .enumerate()
            .filter(|(_, slot)| !slot.closed.is_cancelled());
        let waiting = open.filter_map(|(index, slot)| Some(((*slot.waiting_since.lock())?, index)));
        if let Some((_, index)) = waiting.min() {
            self.taken.swap_remove(index).closed.cancel();
        }
    }
}

impl Slot {
    pub fn begin_request(self: &Arc<Self>, body: Incoming) -> WatchedBody {
        *self.waiting_since.lock() = None;
        WatchedBody {
            body,
            slot: self.clone(),
            began: Instant::now(),
        }
    }

    pub fn end_request(&self) {
        *self.waiting_since.lock() = Some(Instant::now());
    }
}

/// A request's body. While its next bytes are awaited, its slot counts as waiting since the request
/// began, so a client gains nothing by trickling.
pub struct WatchedBody {
    body: Incoming,
    slot: Arc<Slot>,
    began: Instant,
}

impl Body for WatchedBody {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let frame = Pin::new(&mut self.body).poll_frame(context);
        *self.slot.waiting_since.lock() = frame.is_pending().then_some(self.began);
        frame
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
