//! Reconciling: finding out from the conversation what Slack has, by the key in each message's
//! metadata.

use std::collections::HashMap;

use chrono::TimeDelta;
use slack_morphism::SlackMessageMetadata;

use super::{
    Key, Message, Priority, Recipient, Sender, State,
    deliver::channel_of,
    outcome::{self, Outcome},
    store::claiming::{self, Row},
};
use crate::{
    error::Result,
    ids::{ChannelId, Ts},
    slack::{self, CLOCK_MARGIN, HistoryRange, Posted, SlackResult, ts_at},
    workspace::Ctx,
};

/// Slack drops metadata whose type contains a dot.
const EVENT_TYPE: &str = "tilbot_message";
/// A message that was sent again is swept at growing intervals, for this long.
const SWEPT_FOR: TimeDelta = TimeDelta::hours(24);
const FIRST_SWEEP_AFTER: TimeDelta = TimeDelta::seconds(20);
/// How often a row may change between being read and being marked as sent.
const TRIES_TO_MARK: usize = 3;

/// What a post carries, so that it can be recognised.
pub(super) fn metadata(key: &Key) -> SlackMessageMetadata {
    SlackMessageMetadata::new(EVENT_TYPE.into())
        .with_event_payload(HashMap::from([("key".into(), key.to_string())]))
}

impl Key {
    /// The key on one of the bot's own messages. Any app can write metadata, so the author is
    /// checked.
    pub fn on(ctx: &Ctx, message: &slack::Message) -> Option<Self> {
        let ours = ctx.identity.wrote(message) && message.metadata["event_type"] == EVENT_TYPE;
        message.metadata["event_payload"]["key"]
            .as_str()
            .filter(|_| ours)
            .map(|key| Self(key.to_owned()))
    }
}

/// Settles a send whose outcome is unknown. The oldest copy is the message.
pub(super) async fn find_in_slack(ctx: &Ctx, row: &Row, thread: Option<Ts>) -> Result<Outcome> {
    let channel = channel_of(ctx, row).await?;
    let copies = copies(ctx, row, &channel, thread.clone()).await?;
    let Some(ts) = copies.into_iter().next() else {
        return Ok(Outcome::NotThere { thread });
    };
    let at = Posted { channel, ts };
    Ok(Outcome::Sent { at, thread })
}

/// Deletes every copy of `target` but the recorded one. Slack honours no fence, so a pod that froze
/// in mid-send, or a request that Slack sat on, can deliver after the message was sent again.
pub(super) async fn sweep(ctx: &Ctx, sweep: &Row, target: &Row) -> Result<Outcome> {
    let again_after = next_sweep_after(ctx, sweep);
    if target.is_pending() || target.state == State::Parked {
        // No copy is on record yet, so none can be told to be the late one.
        return Ok(Outcome::Swept {
            deleted: 0,
            again_after,
        });
    }
    let channel = match &sweep.channel {
        Some(channel) => channel.clone(),
        None => channel_of(ctx, target).await?,
    };
    let mut deleted = 0;
    for ts in copies(ctx, target, &channel, sweep.thread_ts.clone()).await? {
        if Some(&ts) == target.ts.as_ref() {
            continue;
        }
        let late_copy = Posted {
            channel: channel.clone(),
            ts,
        };
        ctx.slack.delete_message(&late_copy).await?;
        metrics::counter!("tilbot_outbox_late_copies_total").increment(1);
        tracing::warn!(message_id = %target.id, "deleted a late second copy");
        deleted += 1;
    }
    Ok(Outcome::Swept {
        deleted,
        again_after,
    })
}

/// `None` once the sweeping has gone on for long enough.
fn next_sweep_after(ctx: &Ctx, sweep: &Row) -> Option<TimeDelta> {
    let now = ctx.now();
    let age = now - sweep.look_since.unwrap_or(now);
    let delay = (age * 2).max(FIRST_SWEEP_AFTER);
    (age < SWEPT_FOR).then(|| delay.min(SWEPT_FOR - age))
}

/// See [`Sender::observe`].
pub(super) async fn observe(
    sender: &Sender,
    channel: &ChannelId,
    message: &slack::Message,
) -> Result<()> {
    let Some(key) = Key::on(&sender.ctx, message) else {
        return Ok(());
    };
    let thread = message.thread_ts.clone().filter(|root| *root != message.ts);
    let at = Posted {
        channel: channel.clone(),
        ts: message.ts.clone(),
    };
    record_copy(sender, &key, at, thread).await
}

/// Slack has a copy at `at`. The first to be recorded is the message, and any other is swept.
pub(super) async fn record_copy(
    sender: &Sender,
    key: &Key,
    at: Posted,
    thread: Option<Ts>,
) -> Result<()> {
    let ctx = &sender.ctx;
    for _ in 0..TRIES_TO_MARK {
        let Some(row) = claiming::find(&ctx.db, key).await? else {
            return Ok(());
        };
        if row.ts.as_ref() == Some(&at.ts) {
            return Ok(());
        }
        // An admin may have moved the message to another channel since this copy was sent.
        let is_in_place = row
            .channel
            .as_ref()
            .is_none_or(|channel| *channel == at.channel);
        if !(row.is_pending() && is_in_place) {
            let to = if is_in_place {
                row.conversation
            } else {
                Recipient::from(&at.channel)
            };
            let sweep = Message::sweep(key, &at.ts, to, thread)
                .in_dm(&at.channel)
                .priority(Priority::Reply);
            return super::send(ctx, [sweep]).await;
        }
        if outcome::mark_sent(sender, &row, at.clone()).await? {
            super::wake(ctx);
            break;
        }
    }
    Ok(())
}

/// The copies of a message that Slack has, oldest first.
async fn copies(
    ctx: &Ctx,
    row: &Row,
    channel: &ChannelId,
    thread: Option<Ts>,
) -> SlackResult<Vec<Ts>> {
    let oldest = Some(ts_at(
        row.look_since.unwrap_or(row.created_at) - CLOCK_MARGIN,
    ));
    let read = async |thread| {
        let range = HistoryRange {
            thread,
            oldest: oldest.clone(),
            ..HistoryRange::of_channel(channel)
        };
        slack::all_pages(|cursor| ctx.slack.messages(&range, cursor)).await
    };
    let messages = match read(thread).await {
        // A reply to a deleted message lands in the conversation itself.
        Err(error) if error.is_any(&["thread_not_found"]) => read(None).await?,
        messages => messages?,
    };
    let is_copy = |message: &slack::Message| match &row.file {
        Some(file) => message.files.iter().any(|shared| shared.id == *file),
        None => Key::on(ctx, message).as_ref() == Some(&row.key),
    };
    let mut copies: Vec<Ts> = messages
        .into_iter()
        .filter(is_copy)
        .map(|message| message.ts)
        .collect();
    copies.sort_by(|a, b| a.0.cmp(&b.0));
    copies.dedup();
    Ok(copies)
}
