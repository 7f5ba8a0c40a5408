//! The product as people use it: real pods and databases, and the local Slack.

#[path = "../support/mod.rs"]
mod support;

mod archive;
mod drafts;
mod drops_api;
mod home;
mod locales;
mod notes;
mod posts;
mod privacy;
mod processes;
mod reminders;
mod requests;
mod setup;
mod socket;
mod transfer;
