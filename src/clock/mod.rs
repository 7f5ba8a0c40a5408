//! Time. The database's clock decides, so a pod's own wall clock is never read after start-up.

pub mod spelling;
mod time;
mod zone;

use std::time::Instant;

use chrono::SecondsFormat;
use parking_lot::RwLock;
pub use spelling::TimeError;
pub use time::Time;
pub(crate) use zone::civil;
pub use zone::{UnknownZone, Zone};

/// The database's time as last read, carried forward by the pod's monotonic clock.
/// It serves views and signatures. Leases and due times are compared in SQL, with `db::expr::now`.
pub struct Clock(RwLock<(Time, Instant)>);

impl Clock {
    pub fn reading(database_time: Time) -> Self {
        Self(RwLock::new((database_time, Instant::now())))
    }

    pub fn set(&self, database_time: Time) {
        *self.0.write() = (database_time, Instant::now());
    }

    pub fn now(&self) -> Time {
        let (time, read_at) = *self.0.read();
        Time(time.0 + read_at.elapsed())
    }
}

/// `2027-01-08T19:00:00+09:00`
pub fn rfc3339(time: Time, zone: &Zone) -> String {
    zone.local(time).to_rfc3339_opts(SecondsFormat::Secs, false)
}
