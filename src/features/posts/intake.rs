//! Storing messages from history, so that one that cannot be stored keeps none of the others out.

use super::{
    post::{Arrival, Origin},
    store::{self, Heard},
};
use crate::{
    clock::Time,
    error::Result,
    ids::ChannelId,
    slack::Message,
    workspace::{
        Ctx,
        set_aside::{self, Item},
    },
};

/// A larger message is stored on its own, so that it gets the blame if the pod dies over it.
const LARGEST_BATCHED_BYTES: usize = 64 * 1024;

type Found = (Message, Origin);

/// `found` are from a reading that `began` at that time.
pub(super) async fn take(
    ctx: &Ctx,
    channel: &ChannelId,
    found: Vec<Found>,
    began: Time,
) -> Result<()> {
    let (batch, mut singly): (Vec<_>, Vec<_>) = found
        .into_iter()
        .partition(|(message, _)| message.bytes <= LARGEST_BATCHED_BYTES);
    if !batch.is_empty() && write(ctx, channel, batch.clone(), began).await.is_err() {
        singly.extend(batch);
    }
    for found in singly {
        let item = Item::new(
            "rereading",
            format_args!("message {channel} {}", found.0.ts),
        );
        if let Err(error) =
            set_aside::attempt(&ctx.db, &item, write(ctx, channel, vec![found], began)).await
        {
            // If the database is at fault, this fails too, and with it the reading.
            ctx.db.run(set_aside::report(&item)).await?;
            tracing::warn!(%channel, %error, "a message could not be stored; the next reading tries again");
        }
    }
    Ok(())
}

async fn write(ctx: &Ctx, channel: &ChannelId, found: Vec<Found>, began: Time) -> Result<()> {
    let channel = channel.clone();
    let parse = move || {
        found
            .into_iter()
            .map(|(message, origin)| Arrival::new(&channel, &message, origin))
            .collect()
    };
    store::write(
        ctx,
        tokio::task::spawn_blocking(parse).await?,
        Heard::Reading(began),
    )
    .await
}
