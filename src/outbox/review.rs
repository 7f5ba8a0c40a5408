//! What admins and operators see of the outbox, and how they set it going again.

pub use super::store::listing::{Backlog, Entry, Page, backlog, find, list, open_page};
use super::{MessageId, store::revival};
use crate::{
    db::Commit,
    error::Result,
    ids::ChannelId,
    refusal,
    workspace::{Ctx, audit::Actor, set_aside},
};

/// Queues a parked message again, with its thread. Only a channel's message can go `elsewhere`.
pub async fn retry(
    ctx: &Ctx,
    actor: &Actor,
    id: MessageId,
    elsewhere: Option<&ChannelId>,
) -> Result<()> {
    let entry = find(&ctx.db, id).await?;
    let retry = match elsewhere {
        None => revival::retry(&entry),
        Some(channel) if entry.can_move() => revival::retry_in(&entry, channel),
        Some(_) => return Err(refusal!("outbox-cannot-move")),
    };
    let detail = match elsewhere {
        None => id.to_string(),
        Some(channel) => format!("{id} to {channel}"),
    };
    let commit = Commit::new(retry)
        .if_changed(actor.did("outbox retry", detail))
        .always(set_aside::clear([&id.as_item()]));
    if !super::commit(ctx, "retry a message", commit).await? {
        return Err(refusal!("outbox-not-parked", id = id.to_string()));
    }
    Ok(())
}

/// Gives up on a message that Slack does not have, and on its thread.
pub async fn cancel(ctx: &Ctx, actor: &Actor, id: MessageId) -> Result<()> {
    let entry = find(&ctx.db, id).await?;
    let commit = Commit::new(revival::give_up(&entry))
        .if_changed(actor.did("outbox cancel", id.to_string()))
        .always(set_aside::clear([&id.as_item()]));
    if !super::commit(ctx, "cancel a message", commit).await? {
        return Err(refusal!("outbox-not-waiting", id = id.to_string()));
    }
    Ok(())
}
