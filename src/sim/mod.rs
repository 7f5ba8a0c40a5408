//! The local Slack.
