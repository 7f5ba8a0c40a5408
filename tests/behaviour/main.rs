//! The product as people use it: real pods and databases, and the local Slack.

#[path = "../support/mod.rs"]
mod support;

mod access;
mod archive;
mod costs;
mod digest;
mod digest_admin;
mod digest_privacy;
mod doctor;
mod drafts;
mod drops_admin;
mod drops_api;
mod drops_cli;
mod drops_slack;
mod home;
mod layers;
mod limits;
mod locales;
mod notes;
mod ops;
mod ops_fixture;
mod outbox;
mod outbox_changes;
mod outbox_doubt;
mod posts;
mod privacy;
mod processes;
mod reminders;
mod report;
mod requests;
mod runs;
mod schedules;
mod schedules_admin;
mod schedules_days_off;
mod schedules_outbox;
mod schedules_time;
mod search;
mod search_access;
mod setup;
mod socket;
mod transfer;
