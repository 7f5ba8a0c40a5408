//! The jobs that ask Slack for what events do not bring.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::withdrawal;
use crate::{
    clock::Time,
    content::posts::{ReadInChannels, channels, history, store},
    error::{Error, Result},
    scheduler::{Done, Job, Run},
    workspace::{Ctx, Settings},
};

/// Half of the day within which a missed edit must arrive. The other half is for the reading
/// itself.
const REREAD_AFTER: TimeDelta = TimeDelta::hours(12);

/// Finds the channels that have become private, for which Slack sends no event.
#[derive(Serialize, Deserialize)]
pub(super) struct CheckChannels;

impl Job for CheckChannels {
    const NAME: &'static str = "check-channels";
}

pub(super) async fn check_channels(ctx: Ctx, run: Run, _: CheckChannels) -> Result<Done> {
    for channel in &Settings::load(&ctx.db).await?.tech_channels {
        if let Err(error) = channels::check(&ctx, channel).await {
            tracing::warn!(%channel, %error, "could not check a tech channel");
        }
    }
    // A copy that is missing from history counts as deleted only after the reading has ended, and
    // nothing announces that.
    if let Err(error) = withdrawal::unshare_deleted_copies(&ctx).await {
        tracing::warn!(%error, "could not unshare a note whose copy was deleted");
    }
    run.finish(&ctx, [store::channels::close_unlisted()]).await
}

/// Reads the counts of posts that got reactions or replies, and names new mentions.
#[derive(Serialize, Deserialize)]
pub(super) struct RefreshPosts;

impl Job for RefreshPosts {
    const NAME: &'static str = "refresh-posts";
}

pub(super) async fn refresh_posts(ctx: Ctx, run: Run, _: RefreshPosts) -> Result<Done> {
    history::refresh_counts(&ctx).await?;
    history::name_mentions(&ctx).await?;
    run.finish(&ctx, []).await
}

/// Finds the edits and deletions whose events never came.
#[derive(Serialize, Deserialize)]
pub(super) struct RereadPosts;

impl Job for RereadPosts {
    const NAME: &'static str = "reread-posts";
}

pub(super) async fn reread_posts(ctx: Ctx, run: Run, _: RereadPosts) -> Result<Done> {
    read_channels_unread_since(&ctx, &run, ctx.now() - REREAD_AFTER).await?;
    run.finish(&ctx, []).await
}

pub(super) async fn read_in_channels(ctx: Ctx, run: Run, _: ReadInChannels) -> Result<Done> {
    read_channels_unread_since(&ctx, &run, Time::UNIX_EPOCH).await?;
    history::name_mentions(&ctx).await?;
    run.finish(&ctx, []).await
}

/// A channel that cannot be read keeps none of the others waiting.
async fn read_channels_unread_since(ctx: &Ctx, run: &Run, time: Time) -> Result<()> {
    let already_read = store::channels::read_whole_since(&ctx.db, time).await?;
    let mut channels = Settings::load(&ctx.db).await?.tech_channels;
    channels.retain(|channel| !already_read.contains(channel));
    let mut outcome = Ok(());
    for channel in &channels {
        match history::read_whole(ctx, run, channel).await {
            Err(refusal @ Error::Refused { .. }) => tracing::warn!(%channel, %refusal, "not read"),
            read => outcome = outcome.and(read),
        }
    }
    outcome
}
