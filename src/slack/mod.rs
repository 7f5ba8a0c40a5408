//! Talking to Slack.

pub mod markup;
