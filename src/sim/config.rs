//! How a local Slack is set up.

use std::time::Duration;

const DEFAULT_SCOPES: &str = "commands chat:write im:write im:history channels:history channels:read channels:join \
                              groups:read groups:history reactions:read users:read files:read files:write";

#[derive(Clone, Debug)]
pub struct Config {
    pub team_name: String,
    /// The scopes that the bot token was granted.
    pub scopes: Vec<String>,
    /// The most items in a page, whatever `limit` asks for.
    pub page_size: usize,
    /// Slack shows no message that is older than this many days: 90 on the free plan, or a paid
    /// plan's retention period.
    pub history_days: Option<i64>,
    /// Whether history says `is_limited` when it hides messages, as it may on the free plan.
    pub says_is_limited: bool,
    /// Whether Slack's per-method and per-channel rate limits apply.
    pub rate_limits: bool,
    /// Whether the log keeps each call's arguments. Long benchmarks turn it off.
    pub log_arguments: bool,
    /// How long the bot has to acknowledge, and to use a trigger, in real time.
    pub deadline: Duration,
    /// How long the driver waits for something to appear on screen.
    pub patience: Duration,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            team_name: "Local".to_owned(),
            scopes: DEFAULT_SCOPES
                .split_whitespace()
                .map(str::to_owned)
                .collect(),
            page_size: 999,
            history_days: None,
            says_is_limited: false,
            rate_limits: false,
            log_arguments: true,
            deadline: Duration::from_secs(3),
            patience: Duration::from_secs(30),
        }
    }
}
