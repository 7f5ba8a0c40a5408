//! Whether the bot may use a channel, asked of Slack at the moment that it matters.

use std::{collections::HashMap, time::Duration};

use chrono::TimeDelta;
use parking_lot::Mutex;

use super::Ctx;
use crate::{
    clock::Time,
    error::{Error, Result},
    ids::ChannelId,
    refusal,
    slack::{Channel, SlackError},
};

const NAMES_TRUSTED_FOR: TimeDelta = TimeDelta::minutes(10);
const NAME_TIMEOUT: Duration = Duration::from_secs(1);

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

#[derive(Default)]
struct KnownNames(Mutex<HashMap<ChannelId, (String, Time)>>);

/// For menus, where Slack does not turn an id into a name. A channel that Slack will not name is
/// shown by its id.
pub async fn names(ctx: &Ctx, ids: &[ChannelId]) -> Vec<(ChannelId, String)> {
    let known = ctx.part::<KnownNames>();
    let name = async |id: &ChannelId| {
        let remembered = known.0.lock().get(id).cloned();
        if remembered
            .as_ref()
            .is_none_or(|(_, read_at)| ctx.now() - *read_at > NAMES_TRUSTED_FOR)
            && let Ok(Ok(channel)) = tokio::time::timeout(NAME_TIMEOUT, ctx.slack.channel(id)).await
        {
            known
                .0
                .lock()
                .insert(id.clone(), (channel.name.clone(), ctx.now()));
            return (id.clone(), channel.name);
        }
        (
            id.clone(),
            remembered.map_or_else(|| id.to_string(), |(name, _)| name),
        )
    };
    futures::future::join_all(ids.iter().map(name)).await
}
