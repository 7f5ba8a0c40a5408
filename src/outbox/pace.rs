//! Slack's rate limits, which all pods share, kept in SQL so that they hold without Redis.

use std::time::Duration;

use chrono::TimeDelta;

use super::store;
use crate::{
    error::Result,
    slack::{self, HistoryRange, SlackError, SlackResult},
    workspace::Ctx,
};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    strum::Display,
    strum::EnumString,
    sea_orm::DeriveValueType,
)]
#[strum(serialize_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum Budget {
    Post,
    Update,
    Delete,
    Upload,
    History,
    Replies,
    /// `conversations.info`
    Channels,
    /// `users.info`
    People,
}

/// The `pace` setting at which the budgets are as Slack documents them, in percent.
const NORMAL_PACE: i64 = 100;
const MINUTE_MILLIS: i64 = 60_000;

/// A budget's limits at the workspace's `pace` setting.
#[derive(Clone, Copy)]
pub(super) struct Rate {
    pub budget: Budget,
    /// The time between two calls at an even pace.
    pub interval_millis: i64,
    /// How many calls may go at once.
    pub burst: i64,
}

impl Budget {
    pub(super) fn rate(self, ctx: &Ctx) -> Rate {
        // Together the two stay within Slack's limit: "several hundred" posts, 50 for tier 3 and
        // 100 for tier 4. Methods that clicks also use leave room for those.
        let (calls_a_minute, burst) = match self {
            Self::Post => (290, 6),
            Self::Update | Self::Delete | Self::History | Self::Upload => (45, 4),
            Self::Replies | Self::Channels => (35, 4),
            Self::People => (70, 4),
        };
        let pace = ctx.settings().pace;
        Rate {
            budget: self,
            interval_millis: (MINUTE_MILLIS * NORMAL_PACE / (calls_a_minute * pace)).max(1),
            burst: (burst * pace / NORMAL_PACE).max(1),
        }
    }

    pub(super) fn for_reading(thread: bool) -> Self {
        if thread { Self::Replies } else { Self::History }
    }
}

/// Slack allows about one post a second in a conversation.
pub(super) fn gap_between_posts(ctx: &Ctx) -> TimeDelta {
    TimeDelta::milliseconds(1000 * NORMAL_PACE / ctx.settings().pace)
}

/// For jobs that read much from Slack: waits for the budget, and again after a rate limit. It takes
/// no burst, which leaves that to the sender.
pub async fn paced<T, F>(ctx: &Ctx, budget: Budget, call: impl Fn() -> F) -> Result<T>
where
    F: Future<Output = SlackResult<T>>,
{
    loop {
        let rate = Rate {
            burst: 1,
            ..budget.rate(ctx)
        };
        if store::pace::take(&ctx.db, rate, 1).await? == 0 {
            let pause = rate.interval_millis.unsigned_abs() / 4 + 1;
            tokio::time::sleep(Duration::from_millis(pause)).await;
            continue;
        }
        match call().await {
            Err(SlackError::RateLimited(wait)) => store::pace::block(&ctx.db, budget, wait).await?,
            answer => return Ok(answer?),
        }
    }
}

/// Every message of a range, at a job's pace.
pub async fn read_paced(ctx: &Ctx, range: &HistoryRange) -> Result<Vec<slack::Message>> {
    let budget = Budget::for_reading(range.thread.is_some());
    slack::all_pages(|cursor| {
        paced(ctx, budget, move || {
            ctx.slack.messages(range, cursor.clone())
        })
    })
    .await
}
