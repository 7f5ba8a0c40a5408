//! Storing messages from history, so that one that cannot be stored keeps none of the others out.

use crate::{
    clock::Time,
    content::posts::{
        Arrival, Origin,
        store::text::{self, Source},
    },
    error::Result,
    ids::ChannelId,
    slack::Message,
    workspace::{
        Ctx,
        set_aside::{self, Item},
    },
};

/// A larger message is stored on its own, so that it alone is set aside if it crashes the pod.
const LARGEST_BATCHED_BYTES: usize = 64 * 1024;

/// A message from history that is a post.
#[derive(Clone)]
pub(super) struct Found {
    pub message: Message,
    pub origin: Origin,
}

/// Stores the posts of a reading that `began` at that time: together if possible, or else one by
/// one.
pub(super) async fn save(
    ctx: &Ctx,
    channel: &ChannelId,
    posts: Vec<Found>,
    began: Time,
) -> Result<()> {
    let (batch, mut singly): (Vec<_>, Vec<_>) = posts
        .into_iter()
        .partition(|post| post.message.bytes <= LARGEST_BATCHED_BYTES);
    if !batch.is_empty()
        && parse_and_save(ctx, channel, batch.clone(), began)
            .await
            .is_err()
    {
        singly.extend(batch);
    }
    for post in singly {
        save_alone(ctx, channel, post, began).await?;
    }
    Ok(())
}

async fn save_alone(ctx: &Ctx, channel: &ChannelId, post: Found, began: Time) -> Result<()> {
    let item = Item::new(
        "rereading",
        format_args!("message {channel} {}", post.message.ts),
    );
    let work = parse_and_save(ctx, channel, vec![post], began);
    if let Err(error) = set_aside::attempt(&ctx.db, &item, work).await {
        // If the database is at fault, this fails too, and with it the reading.
        ctx.db
            .execute("set a message aside", set_aside::report(&item))
            .await?;
        tracing::warn!(%channel, %error, "a message could not be stored; the next reading tries again");
    }
    Ok(())
}

async fn parse_and_save(
    ctx: &Ctx,
    channel: &ChannelId,
    posts: Vec<Found>,
    began: Time,
) -> Result<()> {
    let channel = channel.clone();
    let parse = move |post: Found| Arrival::new(&channel, &post.message, post.origin);
    let arrivals = tokio::task::spawn_blocking(|| posts.into_iter().map(parse).collect()).await?;
    text::save(ctx, arrivals, Source::History { began }).await
}
