//! Keeps what is stored about the workspace current, and deletes what is past its time.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Registry;
use crate::{
    db::Write,
    error::Result,
    ingress::Event,
    outbox,
    scheduler::{Done, Job, Run, history},
    workspace::{Ctx, audit, people, pods, set_aside},
};

#[derive(Serialize, Deserialize)]
struct Prune;

impl Job for Prune {
    const NAME: &'static str = "prune";
}

#[derive(Serialize, Deserialize)]
struct FindAdmins;

impl Job for FindAdmins {
    const NAME: &'static str = "find-admins";
}

/// Registered after the other features, since it runs what they have asked to be pruned.
pub fn register(registry: &mut Registry) {
    let mut pruning = std::mem::take(&mut registry.pruning);
    pruning.extend(history::prune());
    pruning.extend([
        outbox::prune(),
        audit::prune(),
        pods::prune(),
        set_aside::expire(),
    ]);
    registry.maintenance("17 * * * *", move |ctx, run, _: Prune| {
        prune(ctx, run, pruning.clone())
    });
    registry.maintenance("43 4 * * *", find_admins);
    registry.router.listen(follow_people);
}

/// A deletion that fails keeps none of the others from running.
async fn prune(ctx: Ctx, run: Run, deletions: Vec<Write>) -> Result<Done> {
    let mut outcome = Ok(());
    for deletion in deletions {
        outcome = outcome.and(ctx.db.execute_until_done("prune old rows", deletion).await);
    }
    outcome?;
    run.finish(&ctx, []).await
}

/// Stores who the admins are, so that trouble is also reported to those who never opened the bot.
async fn find_admins(ctx: Ctx, run: Run, _: FindAdmins) -> Result<Done> {
    let admins = people::store_admins(&ctx).await?;
    run.finish(&ctx, [people::demote_admins_except(&admins)])
        .await
}

async fn follow_people(ctx: Ctx, event: Arc<Event>) -> Result<()> {
    match &*event {
        Event::UserChanged(user) => people::note_change(&ctx, user).await,
        _ => Ok(()),
    }
}
