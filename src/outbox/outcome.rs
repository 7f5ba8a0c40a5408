//! What became of a claim, and the state that follows. Every write is fenced by the claim's
//! attempt.

use std::time::Duration;

use chrono::TimeDelta;

use super::{
    Message, Op, Parked, Sent, Shared, State,
    claim::{Claim, Row},
    enqueue_legacy, look, pace,
};
use crate::{
    db::Sql,
    error::Result,
    ids::Ts,
    slack::{Posted, SlackError},
    sql,
    workspace::{Ctx, set_aside},
};

/// A message that vanishes this often while Slack is otherwise well would block its conversation
/// for ever.
const MOST_RESENDS: i64 = 20;
const LONGEST_BACKOFF_SECONDS: i64 = 30;
/// While the token is refused, one burst of calls in this long asks whether it still is.
const REFUSED_APP_PAUSE: Duration = Duration::from_secs(10);
/// Refusals that must not pause the conversations that they do not concern.
const CONCERNS_SOME_CONVERSATIONS: [&str; 2] = ["missing_scope", "messages_tab_disabled"];

pub(super) const PARENT_PARKED: &str = "parent_parked";
const STOPS_ITS_POD: &str = "stops_its_pod";

#[derive(Clone)]
pub(super) enum Outcome {
    Sent {
        at: Posted,
        thread: Option<Ts>,
    },
    /// An update, deletion or upload took effect, with what follows from that.
    Done(Option<Sql>),
    /// A look found nothing, so it is safe to send.
    NotThere {
        thread: Option<Ts>,
    },
    Swept {
        deleted: i64,
        again: Option<TimeDelta>,
    },
    /// What it would change or reply to is gone.
    Moot,
    /// What it would change or reply to has yet to go out.
    TargetPending,
    ParentParked,
    /// It was not tried again.
    StopsItsPod,
    /// It was claimed before its budget had answered, and has to wait its turn after all.
    NoBudget,
    Failed(SlackError),
}

pub(super) async fn record(ctx: &Ctx, claim: &Claim, outcome: Outcome) -> Result<()> {
    let row = &claim.row;
    let (change, also) = match outcome {
        Outcome::Sent { at, thread } => {
            if !mark_sent(ctx, row, at.clone()).await? && row.op == Op::Post {
                // Slack's event came first, or another pod took over and this may be a second copy.
                look::notice(ctx, &row.key, at, thread).await?;
            }
            return Ok(());
        }
        Outcome::Done(also) => (finished(State::Sent), also),
        Outcome::Moot => (finished(State::Cancelled), None),
        Outcome::NotThere { .. } if row.unsettled_until.is_some() => (
            sql!("state = 'unsure', due_at = $1", row.unsettled_until),
            None,
        ),
        Outcome::NotThere { .. } if row.resends >= MOST_RESENDS => {
            return park(ctx, claim, "never_arrives").await;
        }
        Outcome::NotThere { thread } => {
            // On the first attempt nothing has been sent: the look was a precaution.
            let sweep = (row.op == Op::Post && row.attempt > 1)
                .then(|| Message::sweep(&row.key, row.attempt, row.conversation.clone(), thread));
            (
                sql!("state = 'queued', due_at = created_at, resends = resends + 1"),
                enqueue_legacy(sweep),
            )
        }
        Outcome::Swept { deleted, again } => (
            again.map_or_else(
                || finished(State::Sent),
                |delay| sql!("state = 'queued', due_at = :now + $1", delay),
            ),
            row.target
                .as_ref()
                .filter(|_| deleted > 0)
                .map(|target| look::count_late_copies(target, deleted)),
        ),
        Outcome::TargetPending => (
            sql!(
                "state = $1, due_at = :now + $2",
                waiting(claim),
                TimeDelta::seconds(1)
            ),
            None,
        ),
        Outcome::NoBudget => (
            sql!("state = 'queued', due_at = created_at, $1", doubt(claim)),
            None,
        ),
        Outcome::ParentParked => {
            // The parent may have been retried since it was read, and nothing would then wake this
            // row.
            let parked = sql!(
                "state = CASE (SELECT state FROM outbox parent WHERE parent.key = outbox.target)
                     WHEN 'parked' THEN 'parked' ELSE $1 END, due_at = :now, error = $2, $3",
                waiting(claim),
                PARENT_PARKED,
                doubt(claim)
            );
            (parked, None)
        }
        Outcome::Failed(SlackError::Rejected(_)) | Outcome::StopsItsPod if row.op == Op::Sweep => {
            (finished(State::Cancelled), None)
        }
        Outcome::StopsItsPod => return park(ctx, claim, STOPS_ITS_POD).await,
        Outcome::Failed(SlackError::Rejected(reason)) => return park(ctx, claim, &reason).await,
        Outcome::Failed(error) => (postpone(ctx, claim, &error).await?, None),
    };
    settle(ctx, row, change, also).await.map(drop)
}

pub(super) async fn mark_sent(ctx: &Ctx, row: &Row, at: Posted) -> Result<bool> {
    let shared = ctx.part::<Shared>();
    let hook = shared
        .hooks
        .get()
        .and_then(|hooks| hooks.sent.get(row.key.kind()));
    let change = sql!(
        "$1, channel = $2, ts = $3",
        finished(State::Sent),
        at.channel,
        at.ts
    );
    let sent = Sent {
        key: row.key.clone(),
        to: row.conversation.clone(),
        subject: row.subject.clone(),
        at,
    };
    let marked = settle(ctx, row, change, hook.and_then(|hook| (hook.record)(&sent))).await?;
    if let Some(hook) = hook.filter(|_| marked) {
        (hook.afterwards)(ctx, &sent);
    }
    Ok(marked)
}

/// The text is erased: it may be a private note or a coupon code.
fn finished(state: State) -> Sql {
    let sent_at = if state == State::Sent { ":now" } else { "NULL" };
    sql!(
        "state = $1, sent_at = $2, payload = NULL, attachment = NULL, error = NULL",
        state,
        sql!(sent_at)
    )
}

async fn postpone(ctx: &Ctx, claim: &Claim, error: &SlackError) -> Result<Sql> {
    tracing::warn!(message_id = %claim.row.id, %error, "a send is postponed");
    let noted = sql!("failures = failures + 1, error = $1", error.to_string());
    let due_at = match error {
        // `due_at` stays where the claim put it: past the lease and the settling time.
        SlackError::Unknown(_) if !claim.looking => return Ok(sql!("state = 'unsure', $1", noted)),
        // The budget does the waiting, and the row keeps its place.
        SlackError::RateLimited(wait) => pace::block(ctx, claim.budget, *wait)
            .await
            .map(|()| sql!("created_at"))?,
        SlackError::AppRefused(code) if !CONCERNS_SOME_CONVERSATIONS.contains(&code.as_str()) => {
            pace::block(ctx, claim.budget, REFUSED_APP_PAUSE)
                .await
                .map(|()| sql!(":now"))?
        }
        _ => sql!(
            ":now + $1",
            TimeDelta::seconds((1 << claim.row.failures.clamp(0, 5)).min(LONGEST_BACKOFF_SECONDS))
        ),
    };
    Ok(sql!(
        "state = $1, due_at = $2, $3, $4",
        waiting(claim),
        due_at,
        noted,
        doubt(claim)
    ))
}

/// The state to go back to after a claim that had no effect.
fn waiting(claim: &Claim) -> State {
    if claim.looking {
        State::Unsure
    } else {
        State::Queued
    }
}

/// After a claim that had no effect: if no earlier one can have had any either, there is nothing to
/// look for.
fn doubt(claim: &Claim) -> Sql {
    let is_certain = !claim.looking && claim.row.resends == 0 && claim.row.op != Op::Sweep;
    sql!(
        "look_since = $1",
        claim.row.look_since.filter(|_| !is_certain)
    )
}

async fn park(ctx: &Ctx, claim: &Claim, reason: &str) -> Result<()> {
    let row = &claim.row;
    tracing::error!(message_id = %row.id, reason, "a message is parked");
    let parked = Parked {
        id: row.id,
        key: row.key.clone(),
        to: row.conversation.clone(),
        reason: reason.to_owned(),
    };
    let notices = match ctx
        .part::<Shared>()
        .hooks
        .get()
        .and_then(|hooks| hooks.parked)
    {
        Some(hook) => hook(ctx.clone(), parked).await?,
        None => Vec::new(),
    };
    let report = (reason == STOPS_ITS_POD).then(|| set_aside::report(&row.id.as_item()));
    let also = enqueue_legacy(notices).into_iter().chain(report);
    settle(
        ctx,
        row,
        sql!("state = 'parked', error = $1, $2", reason, doubt(claim)),
        also,
    )
    .await
    .map(drop)
}

async fn settle(
    ctx: &Ctx,
    row: &Row,
    change: Sql,
    also: impl IntoIterator<Item = Sql>,
) -> Result<bool> {
    ctx.db
        .atomically(
            sql!("UPDATE outbox SET $1 WHERE $2", change, row.unchanged()),
            also,
        )
        .await
}
