//! tilbot: a self-hosted Slack bot for sharing what you learned today.

pub mod clock;
pub mod features;
pub mod scheduler;
#[cfg(feature = "sim")]
pub mod sim;
pub mod slack;
