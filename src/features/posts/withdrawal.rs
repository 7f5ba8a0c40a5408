//! What follows when content that others could see is edited or taken back.

use std::sync::Arc;

use crate::{
    content::{
        notes::shared_copy,
        posts::{ContentWithdrawn, store::tombstones},
    },
    error::Result,
    features::Reaction,
    scheduler::{Done, Run},
    workspace::Ctx,
};

/// Runs every feature's reaction. One that fails keeps none of the others waiting.
pub(super) async fn announce(
    ctx: Ctx,
    run: Run,
    _: ContentWithdrawn,
    reactions: Arc<[Reaction<Run>]>,
) -> Result<Done> {
    let mut outcome = Ok(());
    for react in reactions.iter() {
        outcome = outcome.and(react(ctx.clone(), run.clone()).await);
    }
    unshare_deleted_copies(&ctx).await?;
    outcome?;
    run.finish(&ctx, []).await
}

/// Slack's own admins can delete the bot's copy of a note, which then is shared no longer.
pub(super) async fn unshare_deleted_copies(ctx: &Ctx) -> Result<()> {
    for note in tombstones::notes_with_deleted_copies(&ctx.db).await? {
        shared_copy::unshare(ctx, &note, Vec::new()).await?;
    }
    Ok(())
}
