//! Time.

pub mod spelling;
mod zone;

pub use spelling::TimeError;
pub(crate) use zone::civil;
pub use zone::{UnknownZone, Zone};

/// An instant. SQL stores it as milliseconds since 1970.
pub type Time = chrono::DateTime<chrono::Utc>;
