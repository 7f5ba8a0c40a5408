//! The names to show for mentions.

use futures::{StreamExt, stream};

use super::{LOOKUP_TIMEOUT, store, store_as_of};
use crate::{
    clock::Time,
    error::Result,
    ids::UserId,
    slack::{self, markup::Names},
    workspace::Ctx,
};

/// How many names one note may ask Slack for. The rest are shown by id.
const MAX_LOOKUPS: usize = 20;

/// The names of those whom SQL knows.
pub async fn known_names(ctx: &Ctx, ids: &[UserId]) -> Result<Names> {
    let profiles = store::find_many(&ctx.db, ids).await?;
    Ok(profiles
        .into_iter()
        .map(|profile| (profile.id, profile.name))
        .collect())
}

/// Also asks Slack about those whom SQL does not know. Anyone not named in time is left out.
pub async fn names(ctx: &Ctx, ids: &[UserId]) -> Result<Names> {
    let mut names = known_names(ctx, ids).await?;
    let unknown: Vec<UserId> = ids
        .iter()
        .filter(|id| !names.contains_key(id))
        .take(MAX_LOOKUPS)
        .cloned()
        .collect();
    let answers: Vec<Result<(UserId, String)>> = stream::iter(unknown)
        .map(|id| look_up(ctx, id))
        .buffer_unordered(MAX_LOOKUPS)
        .take_until(tokio::time::sleep(LOOKUP_TIMEOUT))
        .collect()
        .await;
    names.extend(answers.into_iter().flatten());
    Ok(names)
}

async fn look_up(ctx: &Ctx, id: UserId) -> Result<(UserId, String)> {
    let user = ctx.slack.user(&id).await?;
    Ok((id, name_of(ctx, &user).await?))
}

/// The name of someone who is only mentioned. Their profile is stored, unless they were
/// ever erased.
pub async fn name_of(ctx: &Ctx, user: &slack::User) -> Result<String> {
    store_as_of(ctx, user, Time::UNIX_EPOCH).await?;
    Ok(user.display_name().to_owned())
}
