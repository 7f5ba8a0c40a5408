//! The workspace's clock: real time plus an offset.

use chrono::{DateTime, TimeDelta, Utc};

use super::{LocalSlack, ids::Ts};

#[derive(Default)]
pub(super) struct Clock {
    offset: TimeDelta,
    last: Ts,
}

impl Clock {
    pub fn now(&self) -> DateTime<Utc> {
        Utc::now() + self.offset
    }

    /// A timestamp later than every earlier one.
    pub fn tick(&mut self) -> Ts {
        self.last = Ts(self.now().timestamp_micros().max(self.last.0 + 1));
        self.last
    }
}

impl LocalSlack {
    pub fn now(&self) -> DateTime<Utc> {
        self.lock().clock.now()
    }

    /// How far the workspace's clock is ahead of real time.
    pub fn offset(&self) -> TimeDelta {
        self.lock().clock.offset
    }

    /// Moves the clock, and starts the event retries that this makes due.
    pub fn advance(&self, by: TimeDelta) {
        self.change(|state| {
            state.clock.offset += by;
            if by < TimeDelta::zero() {
                state.clock.last = Ts::default();
            }
        });
        self.retry_due_events();
    }

    pub fn set(&self, time: impl Into<DateTime<Utc>>) {
        let time: DateTime<Utc> = time.into();
        self.advance(time - self.now());
    }
}
