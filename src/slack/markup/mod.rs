//! Between Markdown and Slack.
