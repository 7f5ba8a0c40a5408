//! Whether the bot may use a channel, asked of Slack at the moment that it matters.

use std::{collections::HashMap, time::Duration};

use chrono::TimeDelta;
use parking_lot::Mutex;

use super::Ctx;
use crate::{
    clock::{Time, spelling::excerpt},
    config::parse_ids,
    error::{Error, Result},
    ids::ChannelId,
    refusal,
    slack::{Channel, SlackError},
};

const NAMES_TRUSTED_FOR: TimeDelta = TimeDelta::minutes(10);
const NAME_TIMEOUT: Duration = Duration::from_secs(1);

/// Reads one channel's id as an admin typed it.
pub fn parse_id(typed: &str) -> Result<ChannelId> {
    let ids = parse_ids(typed, "CG").unwrap_or_default();
    match <[ChannelId; 1]>::try_from(ids) {
        Ok([id]) => Ok(id),
        Err(_) => Err(refusal!("setting-bad-channel", value = excerpt(typed))),
    }
}

/// For tech channels: public, ours alone, and joined.
pub async fn require_tech(ctx: &Ctx, id: &ChannelId) -> Result<Channel> {
    let channel = look_up(ctx, id).await?;
    if !channel.is_public() {
        return Err(refusal!("channel-private", channel = &channel.name));
    }
    join(ctx, ours_alone(channel)?).await
}

/// For the digest: public or private, but ours alone, and joined.
pub async fn require_internal(ctx: &Ctx, id: &ChannelId) -> Result<Channel> {
    join(ctx, ours_alone(look_up(ctx, id).await?)?).await
}

/// For what an admin writes: any channel that the bot is in or can join.
pub async fn require_postable(ctx: &Ctx, id: &ChannelId) -> Result<Channel> {
    join(ctx, look_up(ctx, id).await?).await
}

async fn look_up(ctx: &Ctx, id: &ChannelId) -> Result<Channel> {
    match ctx.slack.channel(id).await {
        Ok(channel) if channel.flags.is_archived => {
            Err(refusal!("channel-archived", channel = channel.name))
        }
        Ok(channel) if channel.flags.is_im || channel.flags.is_mpim => Err(unseen(id)),
        Err(SlackError::Rejected(_)) => Err(unseen(id)),
        answer => Ok(answer?),
    }
}

fn unseen(id: &ChannelId) -> Error {
    refusal!("channel-unseen", channel = &id.0)
}

fn ours_alone(channel: Channel) -> Result<Channel> {
    if channel.is_external() {
        Err(refusal!("channel-external", channel = channel.name))
    } else {
        Ok(channel)
    }
}

async fn join(ctx: &Ctx, channel: Channel) -> Result<Channel> {
    if channel.flags.is_member {
        return Ok(channel);
    }
    match ctx.slack.join(&channel.id).await {
        Err(SlackError::Rejected(_)) => {
            Err(refusal!("channel-cannot-join", channel = channel.name))
        }
        joined => Ok(joined.map(|()| channel)?),
    }
}

/// The channels' names that this pod has asked Slack for.
#[derive(Default)]
pub(super) struct NameCache(Mutex<HashMap<ChannelId, CachedName>>);

#[derive(Clone)]
struct CachedName {
    name: String,
    read_at: Time,
}

/// For menus, where Slack does not turn an id into a name. A channel that Slack will not name is
/// shown by its id.
pub async fn names(ctx: &Ctx, ids: &[ChannelId]) -> Vec<(ChannelId, String)> {
    let names = futures::future::join_all(ids.iter().map(|id| name(ctx, id))).await;
    ids.iter().cloned().zip(names).collect()
}

async fn name(ctx: &Ctx, id: &ChannelId) -> String {
    let cached = ctx.channel_names.0.lock().get(id).cloned();
    let fallback = match cached {
        Some(cached) if ctx.now() - cached.read_at <= NAMES_TRUSTED_FOR => return cached.name,
        Some(stale) => stale.name,
        None => id.to_string(),
    };
    let Ok(Ok(channel)) = tokio::time::timeout(NAME_TIMEOUT, ctx.slack.channel(id)).await else {
        return fallback;
    };
    let fresh = CachedName {
        name: channel.name.clone(),
        read_at: ctx.now(),
    };
    ctx.channel_names.0.lock().insert(id.clone(), fresh);
    channel.name
}
