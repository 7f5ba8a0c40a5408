//! Time.

mod zone;

/// An instant. SQL stores it as milliseconds since 1970.
pub type Time = chrono::DateTime<chrono::Utc>;
