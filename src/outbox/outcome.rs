//! What became of a claim, and the state that follows.

use std::time::Duration;

use chrono::TimeDelta;

use super::{
    Message, Op, Parked, Sender, Sent, State,
    claim::Claim,
    enqueue, reconcile,
    store::{
        claiming::Row,
        pace,
        settling::{self, Due},
    },
};
use crate::{
    db::{Commit, Write},
    error::Result,
    ids::Ts,
    slack::{Posted, SlackError},
    workspace::{Ctx, set_aside},
};

/// A message that vanishes this often while Slack is otherwise well would block its conversation
/// for ever.
const MAX_RESENDS: i64 = 20;
const LONGEST_BACKOFF: TimeDelta = TimeDelta::seconds(30);
/// How long a message waits before it checks again whether its target has gone out.
const WAIT_FOR_TARGET: TimeDelta = TimeDelta::seconds(1);
/// While the token is refused, one burst of calls in this long asks whether it still is.
const REFUSED_APP_PAUSE: Duration = Duration::from_secs(10);
/// Refusals that must not pause the conversations that they do not concern.
const CONCERNS_SOME_CONVERSATIONS: [&str; 2] = ["missing_scope", "messages_tab_disabled"];

const NEVER_ARRIVES: &str = "never_arrives";
const STOPS_ITS_POD: &str = "stops_its_pod";

#[derive(Clone)]
pub(super) enum Outcome {
    Sent {
        at: Posted,
        thread: Option<Ts>,
    },
    /// An update, deletion or upload took effect, with what follows for its target.
    Done(Option<Write>),
    /// Reconciling found no copy in Slack.
    NotThere {
        thread: Option<Ts>,
    },
    Swept {
        deleted: i64,
        again_after: Option<TimeDelta>,
    },
    /// What it would change or reply to is gone.
    TargetGone,
    /// What it would change or reply to has yet to go out.
    TargetPending,
    ParentParked,
    /// Too many pods fell silent while they handled it, so it was not tried again.
    StopsItsPod,
    Failed(SlackError),
}

/// Stores an outcome. It changes nothing if the claim has been lost, so it is safe to repeat.
pub(super) async fn record(sender: &Sender, claim: &Claim, outcome: Outcome) -> Result<()> {
    let row = &claim.row;
    let commit = match outcome {
        Outcome::Sent { at, thread } => return record_sent(sender, row, at, thread).await,
        Outcome::Done(for_target) => Commit::new(settling::done(row)).if_changed_all(for_target),
        Outcome::NotThere { thread } => after_not_there(sender, claim, thread).await?,
        Outcome::Swept {
            deleted,
            again_after,
        } => after_sweep(row, deleted, again_after),
        Outcome::TargetGone => Commit::new(settling::cancel(row)),
        Outcome::TargetPending => {
            let due = Due::After(WAIT_FOR_TARGET);
            Commit::new(settling::wait(row, claim.waiting_state(), due))
        }
        Outcome::ParentParked => Commit::new(settling::park_with_parent(claim)),
        // No admin could do anything about a parked sweep.
        Outcome::StopsItsPod | Outcome::Failed(SlackError::Rejected(_)) if row.op == Op::Sweep => {
            Commit::new(settling::cancel(row))
        }
        Outcome::StopsItsPod => {
            let report = set_aside::report(&row.id.as_item());
            park(sender, claim, STOPS_ITS_POD).await?.if_changed(report)
        }
        Outcome::Failed(SlackError::Rejected(reason)) => park(sender, claim, &reason).await?,
        Outcome::Failed(error) => Commit::new(postpone(&sender.ctx, claim, &error).await?),
    };
    sender
        .ctx
        .db
        .commit("record a send's outcome", commit)
        .await?;
    Ok(())
}

async fn record_sent(sender: &Sender, row: &Row, at: Posted, thread: Option<Ts>) -> Result<()> {
    let is_marked = mark_sent(sender, row, at.clone()).await?;
    if !is_marked && row.op == Op::Post {
        // Slack's event came first, or another pod took over and this may be a second copy.
        reconcile::record_copy(sender, &row.key, at, thread).await?;
    }
    Ok(())
}

/// Marks a message as sent and runs its hook, unless it has changed since it was read. Tells
/// whether it did.
pub(super) async fn mark_sent(sender: &Sender, row: &Row, at: Posted) -> Result<bool> {
    let hook = sender.on_sent.get(row.key.kind());
    let sent = Sent {
        key: row.key.clone(),
        to: row.conversation.clone(),
        subject: row.subject.clone(),
        at,
    };
    let for_feature = hook.and_then(|hook| (hook.record)(&sent));
    let commit = Commit::new(settling::sent_at(row, &sent.at)).if_changed_all(for_feature);
    let is_marked = sender
        .ctx
        .db
        .commit("mark a message as sent", commit)
        .await?;
    if is_marked && let Some(hook) = hook {
        (hook.afterwards)(&sender.ctx, &sent);
    }
    Ok(is_marked)
}

async fn after_not_there(sender: &Sender, claim: &Claim, thread: Option<Ts>) -> Result<Commit> {
    let row = &claim.row;
    if let Some(settled_at) = row.unsettled_until {
        return Ok(Commit::new(settling::wait(
            row,
            State::Unsure,
            Due::At(settled_at),
        )));
    }
    if row.resends >= MAX_RESENDS {
        return park(sender, claim, NEVER_ARRIVES).await;
    }
    // An earlier send may yet land, so it is swept for. On the first attempt there has been none.
    let may_land_late = row.op == Op::Post && row.attempt > 1;
    let sweep = may_land_late
        .then(|| Message::sweep(&row.key, row.attempt, row.conversation.clone(), thread));
    Ok(Commit::new(settling::queue_again(row)).if_changed(enqueue(sweep)))
}

fn after_sweep(sweep: &Row, deleted: i64, again_after: Option<TimeDelta>) -> Commit {
    let commit = Commit::new(match again_after {
        Some(delay) => settling::wait(sweep, State::Queued, Due::After(delay)),
        None => settling::done(sweep),
    });
    match &sweep.target {
        Some(target) if deleted > 0 => {
            commit.if_changed(settling::count_late_copies(target, deleted))
        }
        _ => commit,
    }
}

/// After a failure that may pass. It also pauses the budget, if the failure concerns every pod.
async fn postpone(ctx: &Ctx, claim: &Claim, error: &SlackError) -> Result<Write> {
    tracing::warn!(%error, "a send is postponed");
    let due = match error {
        SlackError::Unknown(_) if !claim.is_reconciling => {
            return Ok(settling::leave_in_doubt(&claim.row, &error.to_string()));
        }
        // The budget does the waiting, and the message keeps its place.
        SlackError::RateLimited(wait) => {
            pace::block(&ctx.db, claim.budget, *wait).await?;
            Due::InItsOldPlace
        }
        SlackError::AppRefused(code) if !CONCERNS_SOME_CONVERSATIONS.contains(&code.as_str()) => {
            pace::block(&ctx.db, claim.budget, REFUSED_APP_PAUSE).await?;
            Due::After(TimeDelta::zero())
        }
        _ => Due::After(backoff(claim.row.failures)),
    };
    Ok(settling::retry_later(claim, due, &error.to_string()))
}

/// One second, doubled with each failure.
fn backoff(failures: i64) -> TimeDelta {
    TimeDelta::seconds(1 << failures.clamp(0, 5)).min(LONGEST_BACKOFF)
}

/// The commit that parks a message and tells the admins.
async fn park(sender: &Sender, claim: &Claim, reason: &str) -> Result<Commit> {
    let row = &claim.row;
    tracing::error!(message_id = %row.id, reason, "a message is parked");
    let parked = Parked {
        id: row.id,
        key: row.key.clone(),
        to: row.conversation.clone(),
        reason: reason.to_owned(),
    };
    let notices = (sender.on_parked)(sender.ctx.clone(), parked).await?;
    Ok(Commit::new(settling::park(claim, reason)).if_changed(enqueue(notices)))
}
