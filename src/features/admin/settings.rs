//! Changing settings, the same way from Slack and from the command line.

use futures::future::try_join_all;

use crate::{
    content::posts::{ExpirePosts, ReadInChannels},
    db::Tx,
    error::Result,
    features::ChannelMove,
    ids::ChannelId,
    scheduler::{self, notices::Notice},
    workspace::{
        Ctx, Settings,
        audit::Actor,
        channels,
        settings::{Key, announce_change},
    },
};

/// Applies all of the changes or none, and returns what a new zone does to schedules.
///
/// With a token, new channels are checked and joined first. Without one, that happens before each
/// use.
pub async fn change(ctx: &Ctx, actor: &Actor, changes: &[(Key, String)]) -> Result<Vec<Notice>> {
    let apply = |before: &Settings| {
        let mut after = before.clone();
        for (key, value) in changes {
            after.set(*key, value)?;
        }
        Ok(after)
    };
    if ctx.slack.has_token() {
        let before = ctx.settings();
        check_new_channels(ctx, &before, &apply(&before)?).await?;
    }
    let keys: Vec<Key> = changes.iter().map(|(key, _)| *key).collect();
    update(ctx, actor, &keys, apply).await
}

/// Gives the tech channels and the digest channel a channel's new id.
pub(super) async fn follow_channel_move(ctx: Ctx, moved: ChannelMove) -> Result<()> {
    let current = Settings::load(&ctx.db).await?;
    let is_digest_channel = current.digest_channel.as_ref() == Some(&moved.old);
    if !is_digest_channel && !current.tech_channels.contains(&moved.old) {
        return Ok(());
    }
    let apply = |before: &Settings| {
        let mut after = before.clone();
        for channel in after
            .tech_channels
            .iter_mut()
            .chain(&mut after.digest_channel)
        {
            if *channel == moved.old {
                channel.clone_from(&moved.new);
            }
        }
        Ok(after)
    };
    let bot = Actor::Slack(ctx.identity.bot_user.clone());
    update(&ctx, &bot, &[Key::TechChannels, Key::DigestChannel], apply).await?;
    Ok(())
}

/// Locks the settings, and stores the `keys` of what `apply` makes of them.
async fn update(
    ctx: &Ctx,
    actor: &Actor,
    keys: &[Key],
    apply: impl Fn(&Settings) -> Result<Settings>,
) -> Result<Vec<Notice>> {
    let apply = &apply;
    let work = |tx: Tx| async move {
        tx.execute("lock the settings", announce_change()).await?;
        let before = Settings::load(&tx).await?;
        let after = apply(&before)?;
        let notices = follow_changes(ctx, &tx, &before, &after).await?;
        tx.execute("store the settings", after.store(keys)).await?;
        let audit_line = actor.did("settings set", describe(&after, keys));
        tx.execute("audit a change of settings", audit_line).await?;
        Ok(notices)
    };
    let notices = ctx.db.transaction("change the settings", work).await?;
    ctx.reload_settings().await?;
    Ok(notices)
}

/// Brings the schedules and the stored posts in line with new settings.
async fn follow_changes(
    ctx: &Ctx,
    tx: &Tx,
    before: &Settings,
    after: &Settings,
) -> Result<Vec<Notice>> {
    let mut notices = Vec::new();
    if after.zone != before.zone {
        notices = scheduler::realign(tx, before, after).await?;
    }
    if after.tech_channels != before.tech_channels {
        tx.execute("have new channels read in", ReadInChannels::soon(ctx))
            .await?;
    }
    if after.post_retention != before.post_retention {
        tx.execute("have old posts expired", ExpirePosts::soon(ctx))
            .await?;
    }
    Ok(notices)
}

/// "timezone=Asia/Seoul locale=ko"
fn describe(settings: &Settings, keys: &[Key]) -> String {
    let pairs: Vec<String> = keys
        .iter()
        .map(|key| format!("{key}={}", settings.get(*key)))
        .collect();
    pairs.join(" ")
}

async fn check_new_channels(ctx: &Ctx, before: &Settings, after: &Settings) -> Result<()> {
    let tech_checks = after
        .tech_channels
        .iter()
        .filter(|id| !before.tech_channels.contains(id))
        .map(|id| check_tech_channel(ctx, id));
    let digest_checks = after
        .digest_channel
        .iter()
        .filter(|_| after.digest_channel != before.digest_channel)
        .map(|id| check_digest_channel(ctx, id));
    tokio::try_join!(try_join_all(tech_checks), try_join_all(digest_checks))?;
    Ok(())
}

async fn check_tech_channel(ctx: &Ctx, id: &ChannelId) -> Result<()> {
    let checked = channels::require_tech(ctx, id).await.map(drop);
    checked.map_err(|refusal| refusal.in_field(Key::TechChannels.into()))
}

async fn check_digest_channel(ctx: &Ctx, id: &ChannelId) -> Result<()> {
    let checked = channels::require_internal(ctx, id).await.map(drop);
    checked.map_err(|refusal| refusal.in_field(Key::DigestChannel.into()))
}
