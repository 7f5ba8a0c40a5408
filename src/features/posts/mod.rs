//! Keeping the tech channels' posts current, and telling the other features what became of them.
//!
//! Events bring changes at once. History, read again twice a day, brings what events missed.

mod events;
mod maintenance;
mod moving;
pub mod removal;
mod retention;
mod withdrawal;

use std::sync::Arc;

use super::Registry;
use crate::{
    content::posts::{
        store::{self, text::NewPosts},
        views::action,
    },
    workspace::Role::Admin,
};

pub fn register(registry: &mut Registry) {
    let router = &mut registry.router;
    let new_posts = Arc::new(NewPosts::default());
    router.listen(move |ctx, event| events::follow(ctx, new_posts.clone(), event));
    router.action(action::REMOVE, Admin, removal::remove_listed);
    router.action(action::REMOVE_BY_LINK, Admin, removal::ask_for_link);
    router.submission(action::REMOVE_BY_LINK, Admin, removal::remove_linked);

    registry.job(maintenance::read_in_channels);
    registry.job(retention::expire_now);
    registry.maintenance("11 * * * *", retention::expire_hourly);
    registry.maintenance("*/2 * * * *", maintenance::check_channels);
    registry.maintenance("* * * * *", maintenance::refresh_posts);
    registry.maintenance("29 * * * *", maintenance::reread_posts);

    // First, since waiting messages and the next digest need these soonest.
    registry
        .channel_moves
        .insert(0, moving::move_messages_and_posts);
    registry.on_channel_moved(moving::redirect_outbox);
    registry.erasers.push(store::tombstones::erase_author);
    registry.pruning.extend(store::tombstones::prune());
    registry.pruning.push(store::channels::prune());
}

/// Registers what passes news on to the other features, once they have all registered.
pub fn gather(registry: &mut Registry) {
    let reactions: Arc<[_]> = registry.channel_moved.clone().into();
    registry
        .router
        .listen(move |ctx, event| moving::follow(ctx, reactions.clone(), event));

    let movers: Arc<[_]> = registry.channel_moves.clone().into();
    registry.job(move |ctx, run, job| moving::move_rows(ctx, run, job, movers.clone()));

    let reactions: Arc<[_]> = registry.withdrawals.clone().into();
    registry.job(move |ctx, run, job| withdrawal::announce(ctx, run, job, reactions.clone()));
}
