//! Which tech channels may be read right now: those that are public and ours alone.

use chrono::TimeDelta;

use super::after_withdrawal;
use crate::{
    clock::Time,
    db::Sql,
    error::Result,
    ids::ChannelId,
    outbox::{Budget, paced},
    refusal,
    scheduler::{Done, Run},
    slack::{Channel, SlackResult},
    sql,
    workspace::{Ctx, Settings, channels::require_tech},
};

const READ_IN_SPAN: TimeDelta = TimeDelta::days(90);
/// How long the posts of a closed channel stay, hidden, in case it was a mistake.
pub(super) const CLOSED_KEPT_FOR: TimeDelta = TimeDelta::days(30);

/// For a query on `tech_channels`. It reads the setting itself, so that a change takes effect at
/// once.
const LISTED: &str = "EXISTS (SELECT 1 FROM settings
     WHERE key = 'tech-channels' AND ',' || value || ',' LIKE '%,' || tech_channels.channel || ',%')";

/// Whether what is in a channel may be shown. `channel` is a column or a value:
/// `sql!("notes.share_channel")`.
pub fn channel_visible(channel: Sql) -> Sql {
    sql!(
        "($1 IN (SELECT channel FROM tech_channels WHERE closed_at IS NULL AND $2))",
        channel,
        sql!(LISTED)
    )
}

/// Slack sends no event when a channel becomes private.
pub(super) async fn check_all(ctx: Ctx, run: Run) -> Result<Done> {
    for id in &Settings::load(&ctx.db).await?.tech_channels {
        if let Err(error) = check(&ctx, id).await {
            tracing::warn!(channel = %id, %error, "could not check a tech channel");
        }
    }
    let unlisted = sql!(
        "UPDATE tech_channels SET closed_at = :now WHERE closed_at IS NULL AND NOT $1 AND :changed",
        sql!(LISTED)
    );
    run.finish(&ctx, [unlisted]).await
}

/// For an event, which cannot wait for the budget.
pub(super) async fn check_now(ctx: &Ctx, id: &ChannelId) -> Result<()> {
    let asked_at = ctx.now();
    record(ctx, id, look(ctx, id).await?.as_ref(), asked_at).await
}

/// Asks Slack, and joins if need be. The refusal says why the channel may not be read.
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

async fn check(ctx: &Ctx, id: &ChannelId) -> Result<Option<Channel>> {
    let asked_at = ctx.now();
    let channel = paced(ctx, Budget::Channels, || look(ctx, id)).await?;
    record(ctx, id, channel.as_ref(), asked_at).await?;
    Ok(channel)
}

/// A deleted channel is not found, and neither is a private one without the bot.
async fn look(ctx: &Ctx, id: &ChannelId) -> SlackResult<Option<Channel>> {
    match ctx.slack.channel(id).await {
        Err(error) if error.is_any(&["channel_not_found", "channel_is_limited_access"]) => Ok(None),
        answer => answer.map(Some),
    }
}

/// Answers can cross, so an older one may close a channel but not open it. One that opens again is
/// read anew.
async fn record(
    ctx: &Ctx,
    id: &ChannelId,
    channel: Option<&Channel>,
    asked_at: Time,
) -> Result<()> {
    let open = channel.filter(|channel| channel.is_public() && !channel.is_external());
    let upsert = sql!(
        "INSERT INTO tech_channels (channel, name, checked_at, closed_at, since) VALUES ($1, coalesce($2, $1), $3, $4, $5)
         ON CONFLICT (channel) DO UPDATE SET name = coalesce($2, tech_channels.name), checked_at = excluded.checked_at,
             closed_at = CASE WHEN excluded.closed_at IS NOT NULL THEN coalesce(tech_channels.closed_at, $4) END,
             read_at = CASE WHEN tech_channels.closed_at IS NULL THEN tech_channels.read_at END
         WHERE excluded.closed_at IS NOT NULL OR excluded.checked_at >= tech_channels.checked_at",
        id,
        open.map(|channel| &channel.name),
        asked_at,
        open.is_none().then_some(asked_at),
        asked_at - READ_IN_SPAN
    );
    ctx.db
        .atomically(
            upsert,
            open.is_none().then(|| after_withdrawal(ctx)).transpose()?,
        )
        .await
        .map(drop)
}

pub(super) fn prune() -> Sql {
    sql!(
        "DELETE FROM tech_channels WHERE closed_at < :now - $1 AND NOT $2",
        CLOSED_KEPT_FOR,
        sql!(LISTED)
    )
}
