//! Finding the admins, who are told about trouble.

use super::{Person, Role, role_in_slack, stand_in, store, store_as_of};
use crate::{
    clock::Time,
    error::Result,
    ids::UserId,
    slack::{self, SlackError},
    workspace::Ctx,
};

/// This bot's admins, as far as SQL and the settings know them.
pub async fn admins(ctx: &Ctx) -> Result<Vec<Person>> {
    let settings = ctx.settings();
    let named: Vec<UserId> = ctx
        .config
        .admins
        .iter()
        .chain(&settings.admins)
        .cloned()
        .collect();
    let profiles = store::find_possible_admins(&ctx.db, &named).await?;
    let mut admins: Vec<Person> = profiles
        .iter()
        .map(|profile| profile.to_person(ctx))
        .collect();
    for id in named {
        if !admins.iter().any(|admin| admin.id == id) {
            admins.push(stand_in(ctx, &id, Role::Admin));
        }
    }
    admins.retain(|person| person.role == Role::Admin);
    Ok(admins)
}

/// Reads the workspace's admins from Slack and stores them, so that [`admins`] also finds those
/// who have never opened the bot. An erased admin is left out until they use it again.
pub async fn store_admins(ctx: &Ctx) -> Result<Vec<UserId>> {
    let began = ctx.now();
    let admins = list_in_slack(ctx).await?;
    for admin in &admins {
        // Without a stored profile, an erasure at any time keeps them out.
        let is_stored = store::find(&ctx.db, &admin.id).await?.is_some();
        let as_of = if is_stored { began } else { Time::UNIX_EPOCH };
        store_as_of(ctx, admin, as_of).await?;
    }
    Ok(admins.into_iter().map(|admin| admin.id).collect())
}

async fn list_in_slack(ctx: &Ctx) -> Result<Vec<slack::User>> {
    let is_admin =
        |user: &slack::User| role_in_slack(ctx, user) == Role::Admin && !user.flags.deleted;
    let mut admins = Vec::new();
    let mut cursor = None;
    loop {
        let page = match ctx.slack.users(cursor.clone()).await {
            Err(SlackError::RateLimited(wait)) => {
                tokio::time::sleep(wait).await;
                continue;
            }
            page => page?,
        };
        cursor = page.next_cursor();
        admins.extend(page.items.into_iter().filter(is_admin));
        if cursor.is_none() {
            return Ok(admins);
        }
    }
}
