//! Following the tech channels' events. A new post costs one round trip, and a message in any other
//! channel none.

use std::sync::Arc;

use crate::{
    content::posts::{
        Arrival, ContentWithdrawn, Origin, Place, State, channels,
        store::{counts, text::NewPosts, tombstones},
    },
    db::Commit,
    error::Result,
    ids::ChannelId,
    ingress::{Event, MessageChange},
    slack::Message,
    workspace::Ctx,
};

pub(super) async fn follow(ctx: Ctx, new_posts: Arc<NewPosts>, event: Arc<Event>) -> Result<()> {
    let is_tech = |channel| ctx.settings().tech_channels.contains(channel);
    match &*event {
        Event::Message {
            channel, change, ..
        } if is_tech(channel) => match change {
            MessageChange::Posted(message) | MessageChange::Edited(message) => {
                on_message(&ctx, &new_posts, channel, message).await
            }
            MessageChange::Deleted(ts) => on_deletion(&ctx, &Place::new(channel, ts)).await,
        },
        Event::Reaction { channel, ts, .. } if is_tech(channel) => {
            counts::mark_stale(&ctx.db, &Place::new(channel, ts)).await
        }
        Event::ChannelChanged(channel) if is_tech(channel) => {
            channels::check_now(&ctx, channel).await
        }
        _ => Ok(()),
    }
}

async fn on_message(
    ctx: &Ctx,
    new_posts: &NewPosts,
    channel: &ChannelId,
    message: &Message,
) -> Result<()> {
    let Some(origin) = Origin::of(ctx, message) else {
        return on_other_message(ctx, channel, message).await;
    };
    new_posts
        .save(ctx, Arrival::new(channel, message, origin))
        .await?;
    if message.edited_at.is_some() {
        let announce = ContentWithdrawn::soon(ctx);
        ctx.db.execute("announce a post's edit", announce).await?;
    }
    Ok(())
}

/// A message that is no post may still say something about a post or its channel.
async fn on_other_message(ctx: &Ctx, channel: &ChannelId, message: &Message) -> Result<()> {
    if message.subtype.as_deref() == Some("channel_convert_to_private") {
        return channels::check_now(ctx, channel).await;
    }
    let is_reply = *message.root() != message.ts;
    if is_reply && !ctx.identity.wrote(message) {
        counts::mark_stale(&ctx.db, &Place::new(channel, message.root())).await?;
    }
    Ok(())
}

async fn on_deletion(ctx: &Ctx, place: &Place) -> Result<()> {
    let commit = Commit::new(tombstones::bury(place, State::Deleted))
        .if_changed(ContentWithdrawn::soon(ctx));
    ctx.db.commit("empty a deleted post", commit).await?;
    Ok(())
}
