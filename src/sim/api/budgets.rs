//! Slack's rate limits, at the floor of each documented tier.

use std::collections::HashMap;

use chrono::{DateTime, TimeDelta, Utc};

use crate::sim::ids::Slot;

/// Slack allows "short bursts" above one message a second in a channel.
const CHANNEL_BURST: i32 = 3;

fn per_minute(method: &str) -> Option<i32> {
    match method {
        "response_url" | "upload" | "download" | "auth.test" => None,
        "chat.postMessage" | "chat.getPermalink" => Some(300),
        "chat.postEphemeral" | "users.info" | "files.info" => Some(100),
        _ if method.starts_with("views.") || method.ends_with("External") => Some(100),
        "users.list" => Some(20),
        _ => Some(50),
    }
}

/// For each budget, the time at which it will be whole again.
#[derive(Default)]
pub(in crate::sim) struct Budgets(HashMap<(String, Option<Slot>), DateTime<Utc>>);

impl Budgets {
    /// Spends one call, or returns the seconds to wait.
    pub fn spend(
        &mut self,
        method: &str,
        channel: Option<Slot>,
        now: DateTime<Utc>,
    ) -> Option<u64> {
        let rate = per_minute(method)?;
        let mut budgets = vec![(None, TimeDelta::minutes(1) / rate, rate)];
        if method == "chat.postMessage" && channel.is_some() {
            budgets.push((channel, TimeDelta::seconds(1), CHANNEL_BURST));
        }
        let mut spent = Vec::new();
        for (slot, interval, burst) in budgets {
            let key = (method.to_owned(), slot);
            let whole_at = self.0.get(&key).map_or(now, |time| now.max(*time)) + interval;
            let wait = whole_at - now - interval * burst;
            if wait > TimeDelta::zero() {
                return Some(wait.as_seconds_f64().ceil() as u64);
            }
            spent.push((key, whole_at));
        }
        self.0.extend(spent);
        None
    }
}
