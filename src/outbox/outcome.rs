//! What became of a claim, and the state that follows. Every write is fenced by the claim's attempt.

use std::time::Duration;

use chrono::TimeDelta;
use slack_morphism::SlackTs;

use super::{
    Message, Op, Parked, Sent, Shared, State,
    claim::{Claim, Row},
    enqueue, look, pace,
};
use crate::{
    db::Sql,
    error::Result,
    slack::{Posted, SlackError},
    sql,
    workspace::Ctx,
};

/// A message that vanishes this often while Slack is otherwise well would block its conversation for ever.
const MOST_RESENDS: i64 = 20;
const LONGEST_BACKOFF_SECONDS: i64 = 30;
/// While the token is refused, one burst of calls in this long asks whether it still is.
const REFUSED_APP_PAUSE: Duration = Duration::from_secs(10);

pub(super) const PARENT_PARKED: &str = "parent_parked";

pub(super) enum Outcome {
    Sent(Posted),
    /// An update, deletion or upload took effect, with what follows from that.
    Done(Option<Sql>),
    /// A look found nothing, so it is safe to send.
    NotThere {
        thread: Option<SlackTs>,
    },
    Swept {
        deleted: i64,
        again: Option<TimeDelta>,
    },
    /// What it would change or reply to is gone.
    Moot,
    ParentParked,
    Failed(SlackError),
}

pub(super) async fn record(ctx: &Ctx, claim: &Claim, outcome: Outcome) -> Result<()> {
    let row = &claim.row;
    let (change, also) = match outcome {
        Outcome::Sent(at) => {
            if !mark_sent(ctx, row, at.clone()).await? && row.op == Op::Post {
                // Another pod took over while this one was sending, so this may be a second copy.
                look::notice(ctx, &row.key, at, row.thread_ts.clone()).await?;
            }
            return Ok(());
        }
        Outcome::Done(also) => (finished(State::Sent), also),
        Outcome::Moot => (finished(State::Cancelled), None),
        Outcome::NotThere { .. } if row.resends >= MOST_RESENDS => return park(ctx, row, "never_arrives").await,
        Outcome::NotThere { thread } => {
            // On the first attempt nothing has been sent: the look was a precaution.
            let sweep = (row.op == Op::Post && row.attempt > 1)
                .then(|| Message::sweep(&row.key, row.attempt, row.conversation.clone(), thread));
            (sql!("state = 'queued', due_at = :now, resends = resends + 1"), enqueue(sweep))
        }
        Outcome::Swept { deleted, again } => (
            again.map_or_else(|| finished(State::Sent), |delay| sql!("state = 'queued', due_at = :now + $1", delay)),
            row.target.as_ref().filter(|_| deleted > 0).map(|target| look::count_late_copies(target, deleted)),
        ),
        Outcome::ParentParked => (sql!("state = 'parked', error = $1", PARENT_PARKED), None),
        Outcome::Failed(SlackError::Rejected(_)) if row.op == Op::Sweep => (finished(State::Cancelled), None),
        Outcome::Failed(SlackError::Rejected(reason)) => return park(ctx, row, &reason).await,
        Outcome::Failed(error) => (postpone(ctx, claim, &error).await?, None),
    };
    settle(ctx, row, change, also).await.map(drop)
}

pub(super) async fn mark_sent(ctx: &Ctx, row: &Row, at: Posted) -> Result<bool> {
    let shared = ctx.part::<Shared>();
    let hook = shared.hooks.get().and_then(|hooks| hooks.sent.get(row.key.kind()));
    let change = sql!("$1, channel = $2, ts = $3", finished(State::Sent), at.channel, at.ts);
    let sent = Sent { key: row.key.clone(), to: row.conversation.clone(), subject: row.subject.clone(), at };
    let marked = settle(ctx, row, change, hook.and_then(|hook| (hook.record)(&sent))).await?;
    if let Some(hook) = hook.filter(|_| marked) {
        (hook.afterwards)(ctx, &sent);
    }
    Ok(marked)
}

/// The text is erased: it may be a private note or a coupon code.
fn finished(state: State) -> Sql {
    let sent_at = if state == State::Sent { ":now" } else { "NULL" };
    sql!("state = $1, sent_at = $2, payload = NULL, attachment = NULL, error = NULL", state, sql!(sent_at))
}

async fn postpone(ctx: &Ctx, claim: &Claim, error: &SlackError) -> Result<Sql> {
    tracing::warn!(message = %claim.row.id, %error, "a send is postponed");
    let noted = sql!("failures = failures + 1, error = $1", error.to_string());
    let delay = match error {
        // `due_at` stays where the claim put it: past the lease and the settling time.
        SlackError::Unknown(_) if !claim.looking => return Ok(sql!("state = 'unsure', $1", noted)),
        SlackError::RateLimited(wait) => pace::block(ctx, claim.budget, *wait).await.map(|()| TimeDelta::zero())?,
        SlackError::AppRefused(_) => {
            pace::block(ctx, claim.budget, REFUSED_APP_PAUSE).await?;
            // Longer than the pause, so that a refusal that concerns one message lets the others through.
            TimeDelta::from_std(REFUSED_APP_PAUSE * 2)?
        }
        _ => TimeDelta::seconds((1 << claim.row.failures.min(5)).min(LONGEST_BACKOFF_SECONDS)),
    };
    let state = if claim.looking { State::Unsure } else { State::Queued };
    Ok(sql!("state = $1, due_at = :now + $2, $3", state, delay, noted))
}

async fn park(ctx: &Ctx, row: &Row, reason: &str) -> Result<()> {
    tracing::error!(message = %row.id, reason, "a message is parked");
    let parked = Parked { id: row.id, key: row.key.clone(), to: row.conversation.clone(), reason: reason.to_owned() };
    let notices = match ctx.part::<Shared>().hooks.get().and_then(|hooks| hooks.parked) {
        Some(hook) => hook(ctx.clone(), parked).await?,
        None => Vec::new(),
    };
    settle(ctx, row, sql!("state = 'parked', error = $1", reason), enqueue(notices)).await.map(drop)
}

async fn settle(ctx: &Ctx, row: &Row, change: Sql, also: Option<Sql>) -> Result<bool> {
    ctx.db.atomically(sql!("UPDATE outbox SET $1 WHERE $2", change, row.unchanged()), also).await
}
