//! Following the tech channels' events, a new post in one round trip. Other channels cost no query.

use std::sync::Arc;

use super::{
    Place, after_withdrawal, channels, moving,
    post::{Arrival, Origin, State},
    store,
};
use crate::{
    error::Result,
    ids::ChannelId,
    ingress::{Event, MessageChange},
    slack,
    workspace::Ctx,
};

pub async fn follow(ctx: Ctx, event: Arc<Event>) -> Result<()> {
    let is_tech = |channel| ctx.settings().tech_channels.contains(channel);
    match &*event {
        Event::Message {
            channel, change, ..
        } if is_tech(channel) => match change {
            MessageChange::Posted(message) | MessageChange::Edited(message) => {
                take(&ctx, channel, message).await
            }
            MessageChange::Deleted(ts) => {
                let burial = store::bury(&Place::new(channel, ts), State::Deleted);
                store::commit(&ctx, burial.into_iter().chain([after_withdrawal(&ctx)?]))
                    .await
                    .map(drop)
            }
        },
        Event::Reaction { channel, ts, .. } if is_tech(channel) => ctx
            .db
            .run(store::mark_stale(&Place::new(channel, ts)))
            .await
            .map(drop),
        Event::ChannelChanged(channel) if is_tech(channel) => {
            channels::check_now(&ctx, channel).await
        }
        Event::ChannelIdChanged { old, new } => {
            moving::begin(&ctx, old, new).await?;
            // Sharing a channel is what changes its id.
            if is_tech(old) || is_tech(new) {
                channels::check_now(&ctx, new).await
            } else {
                Ok(())
            }
        }
        _ => Ok(()),
    }
}

async fn take(ctx: &Ctx, channel: &ChannelId, message: &slack::Message) -> Result<()> {
    match Origin::of(ctx, message) {
        Some(origin) => {
            store::write_one(ctx, Arrival::new(channel, message, origin)).await?;
            if message.edited_at.is_some() {
                ctx.db.run(after_withdrawal(ctx)?).await?;
            }
            Ok(())
        }
        None if message.subtype.as_deref() == Some("channel_convert_to_private") => {
            channels::check_now(ctx, channel).await
        }
        None if *message.root() != message.ts && !ctx.identity.wrote(message) => ctx
            .db
            .run(store::mark_stale(&Place::new(channel, message.root())))
            .await
            .map(drop),
        None => Ok(()),
    }
}
