//! tilbot: a self-hosted Slack bot for sharing what you learned today.
//!
//! The library exists for the binary and its tests. `docs/architecture.md` describes the layers.

pub mod app;
pub mod cache;
pub mod cli;
pub mod clock;
pub mod config;
pub mod content;
pub mod db;
pub mod error;
pub mod features;
pub mod home;
pub mod i18n;
pub mod ids;
pub mod ingress;
pub mod outbox;
pub mod scheduler;
pub mod search;
pub mod sheet;
#[cfg(feature = "sim")]
pub mod sim;
pub mod slack;
pub mod telemetry;
pub mod text_file;
pub mod workspace;
