//! Carrying out one claim.

use std::time::{Duration, Instant};

use slack_morphism::{SlackMessageContent, api::SlackApiChatPostMessageRequest};

use super::{
    Op, Recipient, Sender, State,
    claim::Claim,
    message::Payload,
    outcome::{self, Outcome},
    reconcile,
    store::{
        claiming::{self, Row},
        settling,
    },
    upload,
};
use crate::{
    error::Result,
    ids::{ChannelId, Ts},
    slack::{Content, Posted, SlackError, SlackResult},
    workspace::Ctx,
};

/// After a restart of the database, each stale connection fails once.
const TRIES_TO_RECORD: u32 = 8;
const BETWEEN_TRIES: Duration = Duration::from_millis(500);
/// A message whose pod has fallen silent this often is taken to be the cause.
const MAX_TAKEOVERS: i64 = 5;

/// Takes the claim's step, and records its outcome.
pub(super) async fn carry_out(sender: &Sender, claim: Claim) -> Result<()> {
    let outcome = match attempt(&sender.ctx, &claim).await {
        Ok(outcome) => outcome,
        Err(error) => match error.cause::<SlackError>() {
            Some(from_slack) => Outcome::Failed(from_slack.clone()),
            // Any other error is the database's. The lease runs out, and then a pod takes over.
            None => return Err(error),
        },
    };
    // An outcome that is not recorded costs a takeover, so recording is worth several tries.
    for _ in 1..TRIES_TO_RECORD {
        if outcome::record(sender, &claim, outcome.clone())
            .await
            .is_ok()
        {
            return Ok(());
        }
        tokio::time::sleep(BETWEEN_TRIES).await;
    }
    outcome::record(sender, &claim, outcome).await
}

async fn attempt(ctx: &Ctx, claim: &Claim) -> Result<Outcome> {
    let row = &claim.row;
    if row.takeovers >= MAX_TAKEOVERS {
        return Ok(Outcome::StopsItsPod);
    }
    let target = match &row.target {
        Some(key) => claiming::find(&ctx.db, key).await?,
        None => None,
    };
    if row.target.is_some() && target.is_none() {
        return Ok(Outcome::TargetGone);
    }
    let json = claiming::payload(&ctx.db, row).await?;
    let Some(payload) = json.and_then(|json| serde_json::from_str(&json).ok()) else {
        return Ok(Outcome::Failed(SlackError::Rejected(
            "unreadable_row".into(),
        )));
    };
    match (row.op, payload, target) {
        (Op::Sweep, _, Some(target)) => reconcile::sweep(ctx, row, &target).await,
        // An admin has retried the target since this message came to the head of its lane.
        (_, _, Some(target)) if target.is_pending() && target.id < row.id => {
            Ok(Outcome::TargetPending)
        }
        (Op::Update, Payload::Content(content), Some(target)) => {
            update(ctx, claim, &target, content).await
        }
        (Op::Delete, _, Some(target)) => delete(ctx, claim, &target).await,
        (_, payload, parent) => add_message(ctx, claim, payload, parent).await,
    }
}

/// Sends or reconciles a post or a file, which goes into `parent`'s thread if there is one.
async fn add_message(
    ctx: &Ctx,
    claim: &Claim,
    payload: Payload,
    parent: Option<Row>,
) -> Result<Outcome> {
    let row = &claim.row;
    let thread = match &parent {
        None => row.thread_ts.clone(),
        Some(parent) if parent.state == State::Parked => return Ok(Outcome::ParentParked),
        Some(parent) if parent.ts.is_none() => return Ok(Outcome::TargetGone),
        Some(parent) => parent.ts.clone(),
    };
    // This comes before the next check: a reply that may be in Slack must be found even if its
    // parent has been retracted, so that it can be deleted too.
    if claim.is_reconciling {
        return reconcile::find_in_slack(ctx, row, thread).await;
    }
    if parent.is_some_and(|parent| parent.state != State::Sent) {
        return Ok(Outcome::TargetGone);
    }
    match payload {
        Payload::Content(content) => post(ctx, claim, thread, content).await,
        Payload::File(file) => upload::send(ctx, row, thread, file).await,
        Payload::Nothing => Ok(Outcome::TargetGone),
    }
}

async fn post(ctx: &Ctx, claim: &Claim, thread: Option<Ts>, content: Content) -> Result<Outcome> {
    let row = &claim.row;
    // Posting to a person's id opens the DM.
    let channel = row
        .channel
        .clone()
        .unwrap_or_else(|| row.conversation.to_string().into());
    let content = SlackMessageContent::from(content).with_metadata(reconcile::metadata(&row.key));
    let request = SlackApiChatPostMessageRequest::new(channel.into(), content)
        .opt_thread_ts(thread.as_ref().map(Into::into))
        .with_unfurl_links(false)
        .with_unfurl_media(false);
    let at = before(claim.deadline, ctx.slack.post_message(&request)).await?;
    Ok(Outcome::Sent { at, thread })
}

async fn update(ctx: &Ctx, claim: &Claim, target: &Row, content: Content) -> Result<Outcome> {
    let Some(at) = place_of(target) else {
        return Ok(Outcome::Done(Some(settling::reword_target(
            target, content,
        ))));
    };
    match before(claim.deadline, ctx.slack.update_message(&at, content)).await {
        Ok(()) => Ok(Outcome::Done(None)),
        Err(error) if error.is_any(&["message_not_found"]) => Ok(Outcome::TargetGone),
        Err(error) => Err(error.into()),
    }
}

async fn delete(ctx: &Ctx, claim: &Claim, target: &Row) -> Result<Outcome> {
    if let Some(file) = &target.file {
        before(claim.deadline, ctx.slack.delete_file(file)).await?;
    } else if let Some(at) = place_of(target) {
        before(claim.deadline, ctx.slack.delete_message(&at)).await?;
    }
    Ok(Outcome::Done(Some(settling::retract_target(target))))
}

/// Where a sent message is in Slack.
fn place_of(row: &Row) -> Option<Posted> {
    (row.state == State::Sent).then_some(Posted {
        channel: row.channel.clone()?,
        ts: row.ts.clone()?,
    })
}

/// Slack's id for the row's conversation.
pub(super) async fn channel_of(ctx: &Ctx, row: &Row) -> SlackResult<ChannelId> {
    match (&row.channel, &row.conversation) {
        (Some(channel), _) | (None, Recipient::Channel(channel)) => Ok(channel.clone()),
        (None, Recipient::Person(person)) => ctx.slack.open_dm(person).await,
    }
}

/// Never starts or continues `call` past the deadline. `tokio::time::timeout` would poll it once
/// more, and a pod that wakes from a freeze would then send what another has sent since.
pub(super) async fn before<T>(
    deadline: Instant,
    call: impl Future<Output = SlackResult<T>>,
) -> SlackResult<T> {
    let mut call = std::pin::pin!(call);
    let mut alarm = std::pin::pin!(tokio::time::sleep_until(deadline.into()));
    std::future::poll_fn(|waker| {
        if Instant::now() >= deadline || alarm.as_mut().poll(waker).is_ready() {
            return Err(SlackError::Unknown("the deadline passed".into())).into();
        }
        call.as_mut().poll(waker)
    })
    .await
}
