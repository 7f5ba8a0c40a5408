//! Telling a deleted message from one that Slack hides.
//!
//! The free plan's limit and a retention policy both cut history off at its old end, and Slack need
//! not say so. A message that is absent was therefore deleted only if Slack still shows an older
//! one, or if it is too young for any limit. In doubt it stays.

use chrono::TimeDelta;

use crate::{
    error::Result,
    ids::{ChannelId, Ts},
    outbox::{Budget, paced},
    slack::{CLOCK_MARGIN, HistoryRange, Message, Page, ts_at},
    workspace::Ctx,
};

const SHORTEST_RETENTION: TimeDelta = TimeDelta::days(1);

/// Those of the messages `absent` from `page` that were deleted.
pub(super) async fn deleted<'a>(
    ctx: &Ctx,
    channel: &ChannelId,
    page: &Page<Message>,
    absent: Vec<&'a Ts>,
) -> Result<Vec<&'a Ts>> {
    // A message that could not be parsed may be any of them.
    if page.left_out > 0 {
        return Ok(Vec::new());
    }
    // Everything after this time is too young for any limit, unless Slack has said otherwise.
    let young_from =
        (!page.is_limited).then(|| ts_at(ctx.now() - SHORTEST_RETENTION + CLOCK_MARGIN));
    let shown_from = young_from.iter().chain(oldest_witness(page)).min();
    let (mut deleted, in_doubt): (Vec<_>, Vec<_>) =
        absent.into_iter().partition(|ts| is_after(ts, shown_from));
    let Some(&newest_in_doubt) = in_doubt.iter().max() else {
        return Ok(deleted);
    };
    let older = HistoryRange {
        latest: Some(newest_in_doubt.clone()),
        ..HistoryRange::of_channel(channel)
    };
    let older = paced(ctx, Budget::History, || ctx.slack.messages(&older, None)).await?;
    let shown_from = oldest_witness(&older);
    deleted.extend(in_doubt.iter().filter(|ts| is_after(ts, shown_from)));
    Ok(deleted)
}

/// The oldest message that proves that Slack shows history back to its time. The first message of a
/// thread proves nothing, since its replies may be what keeps it there.
fn oldest_witness(page: &Page<Message>) -> Option<&Ts> {
    page.items
        .iter()
        .filter(|message| message.reply_count == 0 && !message.is_tombstone())
        .map(|message| &message.ts)
        .min()
}

fn is_after(ts: &Ts, shown_from: Option<&Ts>) -> bool {
    shown_from.is_some_and(|shown_from| ts > shown_from)
}
