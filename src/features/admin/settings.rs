//! Changing settings, the same way from Slack and from the command line.

use futures::future::try_join_all;

use crate::{
    error::Result,
    features::posts,
    scheduler::{self, edit::Notice},
    workspace::{
        Ctx, Settings,
        audit::Actor,
        channels,
        settings::{Key, announce_change},
    },
};

/// All or nothing. Channels are checked and joined first when there is a token; without one, before
/// each use. Returns what a new zone does to schedules.
pub async fn change(ctx: &Ctx, actor: &Actor, changes: &[(Key, String)]) -> Result<Vec<Notice>> {
    if ctx.slack.has_token() {
        let before = ctx.settings();
        check_new_channels(ctx, &before, &changed(&before, changes)?).await?;
    }
    store(
        ctx,
        actor,
        |before| changed(before, changes),
        changes.iter().map(|(key, _)| *key).collect(),
    )
    .await
}

pub(super) async fn store(
    ctx: &Ctx,
    actor: &Actor,
    change: impl FnOnce(&Settings) -> Result<Settings>,
    keys: Vec<Key>,
) -> Result<Vec<Notice>> {
    let tx = ctx.db.begin().await?;
    tx.run(announce_change()).await?;
    let before = Settings::load(&tx).await?;
    let after = change(&before)?;
    let described: Vec<String> = keys
        .iter()
        .map(|key| format!("{key}={}", after.get(*key)))
        .collect();
    let notices = if after.zone == before.zone {
        Vec::new()
    } else {
        scheduler::edit::realign(&tx, &after).await?
    };
    tx.run(after.store(&keys)).await?;
    tx.run(actor.did("settings set", described.join(" ")))
        .await?;
    if after.tech_channels != before.tech_channels {
        tx.run(posts::read_in_soon(ctx)?).await?;
    }
    if after.post_retention != before.post_retention {
        tx.run(posts::expire_soon(ctx)?).await?;
    }
    tx.commit().await?;
    ctx.reload_settings().await?;
    Ok(notices)
}

fn changed(before: &Settings, changes: &[(Key, String)]) -> Result<Settings> {
    let mut after = before.clone();
    changes
        .iter()
        .try_for_each(|(key, value)| after.set(*key, value))?;
    Ok(after)
}

async fn check_new_channels(ctx: &Ctx, before: &Settings, after: &Settings) -> Result<()> {
    let tech = after
        .tech_channels
        .iter()
        .filter(|id| !before.tech_channels.contains(id))
        .map(|id| async move {
            channels::require_tech(ctx, id)
                .await
                .map_err(|refusal| refusal.in_field(Key::TechChannels.into()))
        });
    let digest = after
        .digest_channel
        .iter()
        .filter(|_| after.digest_channel != before.digest_channel)
        .map(|id| async move {
            channels::require_internal(ctx, id)
                .await
                .map_err(|refusal| refusal.in_field(Key::DigestChannel.into()))
        });
    tokio::try_join!(try_join_all(tech), try_join_all(digest)).map(drop)
}
