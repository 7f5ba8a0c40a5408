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
    slack::{Message, Page, Stretch, ts_at},
    workspace::Ctx,
};

const SHORTEST_RETENTION: TimeDelta = TimeDelta::days(1);
/// Allows for Slack's clock being ahead of ours.
const CLOCK_MARGIN: TimeDelta = TimeDelta::minutes(15);

/// Those of the messages `absent` from `page` that were deleted.
pub(super) async fn deleted<'a>(
    ctx: &Ctx,
    channel: &ChannelId,
    page: &Page<Message>,
    absent: Vec<&'a Ts>,
) -> Result<Vec<&'a Ts>> {
    if page.left_out > 0 {
        return Ok(Vec::new());
    }
    let too_young =
        (!page.is_limited).then(|| ts_at(ctx.now() - SHORTEST_RETENTION + CLOCK_MARGIN));
    let shown_from = too_young
        .iter()
        .chain(oldest_witness(page))
        .min_by_key(|ts| &ts.0);
    let (mut deleted, in_doubt): (Vec<_>, Vec<_>) =
        absent.into_iter().partition(|ts| is_after(ts, shown_from));
    if let Some(newest) = in_doubt.iter().max_by_key(|ts| &ts.0) {
        let before = Stretch {
            latest: Some((*newest).clone()),
            ..Stretch::of_channel(channel)
        };
        let older = paced(ctx, Budget::History, || ctx.slack.messages(&before, None)).await?;
        deleted.extend(
            in_doubt
                .iter()
                .filter(|ts| is_after(ts, oldest_witness(&older))),
        );
    }
    Ok(deleted)
}

/// The first message of a thread proves nothing: its replies may be what keeps it there.
fn oldest_witness(page: &Page<Message>) -> Option<&Ts> {
    let witnesses = page
        .items
        .iter()
        .filter(|message| message.reply_count == 0 && !message.is_tombstone());
    witnesses.map(|message| &message.ts).min_by_key(|ts| &ts.0)
}

fn is_after(ts: &Ts, shown_from: Option<&Ts>) -> bool {
    shown_from.is_some_and(|shown_from| ts.0 > shown_from.0)
}
