//! Asking Slack whether a tech channel is open: public, and not shared with another organisation.

use super::{ContentWithdrawn, store};
use crate::{
    clock::Time,
    db::Commit,
    error::Result,
    ids::ChannelId,
    outbox::{Budget, paced},
    refusal,
    slack::{Channel, SlackResult},
    workspace::{Ctx, channels::require_tech},
};

/// Checks the channel, and joins it if need be. The refusal says why it may not be read.
pub async fn open(ctx: &Ctx, id: &ChannelId) -> Result<()> {
    match check(ctx, id).await? {
        None => Err(refusal!("channel-unseen", channel = &id.0)),
        Some(channel) if !channel.is_public() => {
            Err(refusal!("channel-private", channel = channel.name))
        }
        Some(channel) if channel.is_external() => {
            Err(refusal!("channel-external", channel = channel.name))
        }
        Some(channel) if channel.flags.is_member => Ok(()),
        Some(_) => require_tech(ctx, id).await.map(drop),
    }
}

/// Asks Slack at a job's pace, and records the answer.
pub async fn check(ctx: &Ctx, id: &ChannelId) -> Result<Option<Channel>> {
    let asked_at = ctx.now();
    let channel = paced(ctx, Budget::Channels, || fetch(ctx, id)).await?;
    record(ctx, id, channel.as_ref(), asked_at).await?;
    Ok(channel)
}

/// [`check`] for an event, which cannot wait for its turn in the rate budget.
pub async fn check_now(ctx: &Ctx, id: &ChannelId) -> Result<()> {
    let asked_at = ctx.now();
    let channel = fetch(ctx, id).await?;
    record(ctx, id, channel.as_ref(), asked_at).await
}

/// `None` for a deleted channel, and for a private one without the bot.
async fn fetch(ctx: &Ctx, id: &ChannelId) -> SlackResult<Option<Channel>> {
    match ctx.slack.channel(id).await {
        Err(error) if error.is_any(&["channel_not_found", "channel_is_limited_access"]) => Ok(None),
        answer => answer.map(Some),
    }
}

async fn record(
    ctx: &Ctx,
    id: &ChannelId,
    channel: Option<&Channel>,
    asked_at: Time,
) -> Result<()> {
    let commit = match channel {
        Some(channel) if channel.is_public() && !channel.is_external() => {
            Commit::new(store::channels::mark_open(id, &channel.name, asked_at))
        }
        _ => Commit::new(store::channels::mark_closed(id, asked_at))
            .if_changed(ContentWithdrawn::soon(ctx)),
    };
    ctx.db
        .commit("record a tech channel's state", commit)
        .await?;
    Ok(())
}
