//! Slack's rate limits, which all pods share, kept in SQL so that they hold without Redis.

use std::time::Duration;

use chrono::TimeDelta;

use crate::{
    column,
    error::Result,
    slack::{self, SlackError, SlackResult, Stretch},
    sql,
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
column!(Budget as words);

impl Budget {
    /// Calls a minute, and how many may go at once. Together they stay within Slack's limit:
    /// "several hundred" posts, 50 for tier 3 and 100 for tier 4. Methods that clicks also use
    /// leave room for those.
    fn allowance(self) -> (i64, i64) {
        match self {
            Self::Post => (290, 6),
            Self::Update | Self::Delete | Self::History | Self::Upload => (45, 4),
            Self::Replies | Self::Channels => (35, 4),
            Self::People => (70, 4),
        }
    }

    fn interval_millis(self, ctx: &Ctx) -> i64 {
        (60_000 * 100 / (self.allowance().0 * ctx.settings().pace)).max(1)
    }

    pub(super) fn for_reading(thread: bool) -> Self {
        if thread { Self::Replies } else { Self::History }
    }
}

/// Slack allows about one post a second in a conversation.
pub(super) fn gap_between_posts(ctx: &Ctx) -> TimeDelta {
    TimeDelta::milliseconds(1000 * 100 / ctx.settings().pace)
}

/// Takes up to `wanted` calls from the budget, and tells how many there were.
pub(super) async fn take(ctx: &Ctx, budget: Budget, wanted: usize) -> Result<usize> {
    let burst = (budget.allowance().1 * ctx.settings().pace / 100).max(1);
    take_within(ctx, budget, wanted, burst).await
}

async fn take_within(ctx: &Ctx, budget: Budget, wanted: usize, burst: i64) -> Result<usize> {
    // `next_at` is when the calls granted so far would have gone at an even pace. It may run
    // `burst` calls ahead.
    let interval = budget.interval_millis(ctx);
    let room = sql!(
        "(:now + $1 - :greatest(next_at, :now)) / $2",
        burst * interval,
        interval
    );
    let granted = sql!(
        "UPDATE pace SET granted = :least($2, $3), next_at = :greatest(next_at, :now) + :least($2, $3) * $4
         WHERE budget = $1 AND blocked_until <= :now AND $3 > 0 RETURNING granted",
        budget,
        wanted as i64,
        room,
        interval
    );
    Ok(ctx
        .db
        .values::<i64>(granted)
        .await?
        .pop()
        .map_or(0, |granted| granted.max(0) as usize))
}

/// Stops every pod from using the budget for a while.
pub(super) async fn block(ctx: &Ctx, budget: Budget, wait: Duration) -> Result<()> {
    let wait = TimeDelta::from_std(wait)?;
    let block = sql!(
        "UPDATE pace SET blocked_until = :greatest(blocked_until, :now + $2) WHERE budget = $1",
        budget,
        wait
    );
    ctx.db.run(block).await.map(drop)
}

/// For jobs that read much from Slack: waits for the budget, and again after a rate limit.
/// It takes no burst, which leaves that to the outbox.
pub async fn paced<T, F>(ctx: &Ctx, budget: Budget, call: impl Fn() -> F) -> Result<T>
where
    F: Future<Output = SlackResult<T>>,
{
    loop {
        if take_within(ctx, budget, 1, 1).await? == 0 {
            tokio::time::sleep(Duration::from_millis(
                budget.interval_millis(ctx).unsigned_abs() / 4 + 1,
            ))
            .await;
            continue;
        }
        match call().await {
            Err(SlackError::RateLimited(wait)) => block(ctx, budget, wait).await?,
            answer => return Ok(answer?),
        }
    }
}

/// Every message of a stretch, at a job's pace.
pub async fn read_paced(ctx: &Ctx, stretch: &Stretch) -> Result<Vec<slack::Message>> {
    let budget = Budget::for_reading(stretch.thread.is_some());
    slack::all_pages(|cursor| {
        paced(ctx, budget, move || {
            ctx.slack.messages(stretch, cursor.clone())
        })
    })
    .await
}
