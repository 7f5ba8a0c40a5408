//! Carrying out one claim.

use std::time::{Duration, Instant};

use slack_morphism::{SlackMessageContent, api::SlackApiChatPostMessageRequest};

use super::{
    Op, Recipient, State,
    claim::{Claim, Row},
    look,
    message::Payload,
    outcome::{self, Outcome},
    upload,
};
use crate::{
    error::Result,
    ids::{ChannelId, Ts},
    slack::{Content, Posted, SlackError, SlackResult},
    sql,
    workspace::Ctx,
};

/// After a restart of the database, each stale connection fails once.
const TRIES_TO_RECORD: u32 = 8;
const BETWEEN_TRIES: Duration = Duration::from_millis(500);
/// A message whose pod has fallen silent this often is taken to be the cause.
const MOST_TAKEOVERS: i64 = 5;

pub(super) async fn step(ctx: &Ctx, claim: Claim) -> Result<()> {
    let outcome = match attempt(ctx, &claim).await {
        Ok(outcome) => outcome,
        // Any other error is the database's. The lease runs out, and then someone looks.
        Err(error) => Outcome::Failed(error.cause::<SlackError>().cloned().ok_or(error)?),
    };
    // What this pod knows would otherwise cost a takeover and a look. The fence makes a repeat
    // harmless.
    for _ in 1..TRIES_TO_RECORD {
        if outcome::record(ctx, &claim, outcome.clone()).await.is_ok() {
            return Ok(());
        }
        tokio::time::sleep(BETWEEN_TRIES).await;
    }
    outcome::record(ctx, &claim, outcome).await
}

async fn attempt(ctx: &Ctx, claim: &Claim) -> Result<Outcome> {
    let row = &claim.row;
    if row.takeovers >= MOST_TAKEOVERS {
        return Ok(Outcome::StopsItsPod);
    }
    let target = match &row.target {
        Some(key) => match Row::with_key(ctx, key).await? {
            None => return Ok(Outcome::Moot),
            found => found,
        },
        None => None,
    };
    let Some(payload) = row
        .payload
        .as_deref()
        .and_then(|json| serde_json::from_str(json).ok())
    else {
        return Ok(Outcome::Failed(SlackError::Rejected(
            "unreadable_row".into(),
        )));
    };
    match (row.op, payload, target) {
        (Op::Sweep, _, Some(target)) => look::sweep(ctx, row, &target).await,
        // An admin has retried it since this row came to the head of its lane.
        (_, _, Some(target)) if target.is_live() && target.id.0 < row.id.0 => {
            Ok(Outcome::TargetPending)
        }
        (Op::Update, Payload::Content(content), Some(target)) => {
            update(ctx, claim, &target, content).await
        }
        (Op::Delete, _, Some(target)) => delete(ctx, claim, &target).await,
        (_, payload, parent) => {
            let thread = parent
                .as_ref()
                .map_or(&row.thread_ts, |parent| &parent.ts)
                .clone();
            match (parent.map(|parent| parent.state), payload) {
                (Some(State::Parked), _) => Ok(Outcome::ParentParked),
                (Some(_), _) if thread.is_none() => Ok(Outcome::Moot),
                _ if claim.looking => look::resolve(ctx, row, thread).await,
                (None | Some(State::Sent), Payload::Content(content)) => {
                    post(ctx, claim, thread, content).await
                }
                (
                    None | Some(State::Sent),
                    Payload::File {
                        name,
                        comment,
                        source,
                    },
                ) => {
                    upload::send(
                        ctx,
                        row,
                        thread,
                        upload::Upload {
                            name,
                            comment,
                            source,
                        },
                    )
                    .await
                }
                _ => Ok(Outcome::Moot),
            }
        }
    }
}

async fn post(ctx: &Ctx, claim: &Claim, thread: Option<Ts>, content: Content) -> Result<Outcome> {
    let row = &claim.row;
    // Posting to a person's id opens the DM.
    let channel = row
        .channel
        .clone()
        .unwrap_or_else(|| row.conversation.to_string().into());
    let content = SlackMessageContent::from(content).with_metadata(look::mark(&row.key));
    let request = SlackApiChatPostMessageRequest::new(channel.into(), content)
        .opt_thread_ts(thread.as_ref().map(Into::into))
        .with_unfurl_links(false)
        .with_unfurl_media(false);
    Ok(Outcome::Sent {
        at: before(claim.deadline, ctx.slack.post_message(&request)).await?,
        thread,
    })
}

async fn update(ctx: &Ctx, claim: &Claim, target: &Row, content: Content) -> Result<Outcome> {
    let Some(at) = posted(target) else {
        // Should an admin retry the original, it goes out as it now reads.
        let reworded = sql!(
            "UPDATE outbox SET payload = $2 WHERE id = $1 AND state IN ('parked', 'queued', 'unsure') AND :changed",
            target.id,
            claim.row.payload
        );
        return Ok(Outcome::Done(Some(reworded)));
    };
    match before(claim.deadline, ctx.slack.update_message(&at, content)).await {
        Err(error) if error.is_any(&["message_not_found"]) => Ok(Outcome::Moot),
        updated => Ok(updated.map(|()| Outcome::Done(None))?),
    }
}

async fn delete(ctx: &Ctx, claim: &Claim, target: &Row) -> Result<Outcome> {
    match (&target.file, posted(target)) {
        (Some(file), _) => before(claim.deadline, ctx.slack.delete_file(file)).await?,
        (None, Some(at)) => before(claim.deadline, ctx.slack.delete_message(&at)).await?,
        (None, None) => {}
    }
    Ok(Outcome::Done(Some(sql!(
        "UPDATE outbox SET state = CASE state WHEN 'sent' THEN 'retracted' ELSE 'cancelled' END,
             payload = NULL, attachment = NULL
         WHERE id = $1 AND state IN ('sent', 'parked') AND :changed",
        target.id
    ))))
}

fn posted(row: &Row) -> Option<Posted> {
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
