//! Posts that admins schedule, and the admin's side of every schedule, the days off and the outbox.
//!
//! The command line and the Admin tab's [`pages`] make their changes through the same functions.

pub mod days_off;
pub mod edits;
pub mod messages;
pub mod mistakes;
mod pages;
mod parked;
pub mod post;
pub mod span;
pub mod standing;

use futures::FutureExt;

use super::Registry;

pub fn register(registry: &mut Registry) {
    registry.job(post::queue);
    registry.on_channel_moved(post::follow_channel);
    registry.outbox.parked = Some(|ctx, message| parked::notices(ctx, message).boxed());
    registry.pruning.push(parked::prune());
    pages::register(registry);
}
