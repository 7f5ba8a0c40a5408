//! Making the table agree with the channels' history, which brings what events have missed.
//!
//! A *reading* walks a range of one channel's history from newer to older messages, a page at a
//! time, and reconciles the table with each page.

mod absence;
mod intake;
mod mentions;
mod reading;

pub use mentions::{name_mentions, names};
use reading::Reading;

use super::{channels, store};
use crate::{
    clock::Time, error::Result, ids::ChannelId, scheduler::Run, slack::ts_at, workspace::Ctx,
};

/// How many channels one refresh of the counts reads a page of.
const PAGES_PER_REFRESH: u64 = 10;

/// Checks the channel with Slack, and reads again everything in it from `since` on.
pub async fn read_since(ctx: &Ctx, channel: &ChannelId, since: Time) -> Result<()> {
    channels::open(ctx, channel).await?;
    let mut reading = Reading::new(channel, ts_at(since), None);
    while reading.read_page(ctx).await? {}
    Ok(())
}

/// Checks the channel with Slack and reads all of it. After an interruption it goes on from where
/// it stopped.
pub async fn read_whole(ctx: &Ctx, run: &Run, channel: &ChannelId) -> Result<()> {
    channels::open(ctx, channel).await?;
    let progress = store::channels::progress(&ctx.db, channel).await?;
    let mut reading = Reading::new(channel, ts_at(progress.since), progress.read_back_to);
    while reading.read_page(ctx).await? {
        let reached = store::channels::mark_read_back_to(channel, reading.reached());
        run.commit(ctx, [reached]).await?;
    }
    run.commit(ctx, [store::channels::mark_read(channel)]).await
}

/// Reads the counts of posts that got reactions or replies, one page for each channel.
pub async fn refresh_counts(ctx: &Ctx) -> Result<()> {
    for stale in store::counts::stale_ranges(&ctx.db, PAGES_PER_REFRESH).await? {
        let channel = &stale.channel;
        let mut reading = Reading::new(channel, stale.oldest, Some(stale.latest));
        if let Err(error) = reading.read_page(ctx).await {
            tracing::warn!(%channel, %error, "could not count reactions; the next full reading will");
            store::counts::give_up_on_channel(&ctx.db, channel).await?;
        }
    }
    Ok(())
}
