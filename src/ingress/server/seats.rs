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

pub struct Seats {
    most: usize,
    taken: Vec<Arc<Seat>>,
}

/// One connection's place.
pub struct Seat {
    /// `None` while the pod works on a request.
    waiting_since: Mutex<Option<Instant>>,
    /// Cancelled when the connection has ended, or must end.
    pub vacated: CancellationToken,
}

impl Seats {
    pub fn new(most: usize) -> Self {
        Self {
            most,
            taken: Vec::new(),
        }
    }

    /// `None` only while the pod is working for every seat.
    pub fn take(&mut self) -> Option<Arc<Seat>> {
        if self.taken.len() >= self.most {
            self.taken.retain(|seat| !seat.vacated.is_cancelled());
        }
        if self.taken.len() >= self.most {
            self.evict_slowest();
        }
        (self.taken.len() < self.most).then(|| {
            let waiting_since = Mutex::new(Some(Instant::now()));
            let seat = Arc::new(Seat {
                waiting_since,
                vacated: CancellationToken::new(),
            });
            self.taken.push(seat.clone());
            seat
        })
    }

    /// Ends the connection that has waited longest for its client, if any is waiting.
    pub fn evict_slowest(&mut self) {
        let open = self
            .taken
            .iter()
            .enumerate()
            .filter(|(_, seat)| !seat.vacated.is_cancelled());
        let waiting = open.filter_map(|(index, seat)| Some(((*seat.waiting_since.lock())?, index)));
        if let Some((_, index)) = waiting.min() {
            self.taken.swap_remove(index).vacated.cancel();
        }
    }
}

impl Seat {
    pub fn begin_request(self: &Arc<Self>, body: Incoming) -> WatchedBody {
        *self.waiting_since.lock() = None;
        WatchedBody {
            body,
            seat: self.clone(),
            began: Instant::now(),
        }
    }

    pub fn end_request(&self) {
        *self.waiting_since.lock() = Some(Instant::now());
    }
}

/// While its next bytes are awaited, its seat counts as waiting since the request began: trickling
/// gains nothing.
pub struct WatchedBody {
    body: Incoming,
    seat: Arc<Seat>,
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
        *self.seat.waiting_since.lock() = frame.is_pending().then_some(self.began);
        frame
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
