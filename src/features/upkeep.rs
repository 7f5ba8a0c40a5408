//! What keeps the stored picture of the workspace current and small.

use std::sync::Arc;

use super::Registry;
use crate::{
    db::Sql,
    error::{Error, Result},
    ingress::{Event, MessageChange},
    outbox,
    scheduler::{Done, Run, history},
    sql,
    workspace::{Ctx, Role, audit, people, pods, set_aside},
};

/// Registered last, since it runs what the others have asked to be pruned.
pub fn register(registry: &mut Registry) {
    let mut pruning = std::mem::take(&mut registry.pruning);
    pruning.extend(history::prune().into_iter().chain([
        outbox::prune(),
        audit::prune(),
        pods::prune(),
        set_aside::expire(),
    ]));
    registry.chore_legacy("prune", "17 * * * *", move |ctx, run| {
        prune(ctx, run, pruning.clone())
    });
    registry.chore_legacy("find-admins", "43 4 * * *", find_admins);
    registry.router.listen(follow);
}

/// Each statement is repeated until it changes nothing. One that fails keeps none of the others
/// from running.
async fn prune(ctx: Ctx, run: Run, statements: Vec<Sql>) -> Result<Done> {
    let mut outcome = Ok(());
    for statement in statements {
        let exhaust = async {
            while ctx.db.run(statement.clone()).await? > 0 {}
            Ok::<_, Error>(())
        };
        outcome = outcome.and(exhaust.await);
    }
    outcome?;
    run.finish(&ctx, []).await
}

/// Trouble is reported to admins, including those who have never opened the bot.
async fn find_admins(ctx: Ctx, run: Run) -> Result<Done> {
    let admins = store_admins(&ctx).await?;
    let former = sql!(
        "UPDATE people SET role = 'member', fetched_at = 0 WHERE role = 'admin' AND id NOT IN $1 AND :changed",
        Sql::list(admins.iter().map(|admin| &admin.id))
    );
    run.finish(&ctx, [former]).await
}

/// Reads the workspace's admins from Slack.
pub(super) async fn store_admins(ctx: &Ctx) -> Result<Vec<crate::slack::User>> {
    let mut admins = Vec::new();
    let mut cursor = None;
    loop {
        let page = match ctx.slack.users(cursor.clone()).await {
            Err(crate::slack::SlackError::RateLimited(wait)) => {
                tokio::time::sleep(wait).await;
                continue;
            }
            page => page?,
        };
        cursor = page.next_cursor();
        let is_admin = |user: &crate::slack::User| {
            people::role_in_slack(ctx, user) == Role::Admin && !user.flags.deleted
        };
        admins.extend(page.items.into_iter().filter(is_admin));
        if cursor.is_none() {
            break;
        }
    }
    for admin in &admins {
        people::store(ctx, admin).await?;
    }
    Ok(admins)
}

async fn follow(ctx: Ctx, event: Arc<Event>) -> Result<()> {
    match &*event {
        Event::UserChanged(user) => people::note_change(&ctx, user).await,
        Event::Message {
            channel,
            change: MessageChange::Posted(message),
            ..
        } => outbox::observe(&ctx, channel, message).await,
        Event::ChannelIdChanged { old, new } => {
            outbox::commit_legacy(&ctx, outbox::review::follow_channel(old, new), [])
                .await
                .map(drop)
        }
        _ => Ok(()),
    }
}
