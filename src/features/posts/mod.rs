//! The tech channels' messages, kept current for search, the digest and the report.
//!
//! Events bring changes at once. History, read again twice a day, brings what events missed.

mod absence;
pub mod channels;
mod chatter;
mod events;
mod intake;
mod moving;
mod post;
pub mod removal;
pub mod reread;
mod retention;
pub mod store;

pub use channels::channel_visible;
pub use post::{Place, Post, PostId, State};
pub use removal::remove_button;
pub use store::{counted, sharers, visible};

use super::Registry;
use crate::{
    db::Sql,
    error::Result,
    scheduler::edit::defer,
    workspace::{Ctx, Role},
};

const READ_IN: &str = "read-in-channels";
const EXPIRE: &str = "expire-posts-now";
/// The job that follows when something that a digest shows is taken back. The digest registers it.
pub const AFTER_WITHDRAWAL: &str = "after-withdrawal";

pub fn register(registry: &mut Registry) {
    registry.router.listen(events::follow);
    registry
        .router
        .action(removal::REMOVE, Role::Admin, removal::press);
    registry
        .router
        .action(removal::BY_LINK, Role::Admin, removal::ask_for_link);
    registry
        .router
        .submission(removal::BY_LINK, Role::Admin, removal::submit_link);
    registry.jobs.add(READ_IN, reread::read_in);
    registry.jobs.add(EXPIRE, retention::expire);
    registry.jobs.add(moving::JOB, moving::job);
    registry.chore_legacy("expire-posts", "11 * * * *", retention::expire);
    registry.chore_legacy("check-channels", "*/2 * * * *", channels::check_all);
    registry.chore_legacy("refresh-posts", "* * * * *", reread::refresh);
    registry.chore_legacy("reread-posts", "29 * * * *", reread::sweep);
    registry.erasers.push(store::erase_author);
    registry
        .pruning
        .extend(store::prune().into_iter().chain([channels::prune()]));
}

/// The statement that has new tech channels joined and read in.
pub fn read_in_soon(ctx: &Ctx) -> Result<Sql> {
    defer(&READ_IN.into(), READ_IN, &(), ctx.now())
}

/// The statement that has a new retention period applied.
pub fn expire_soon(ctx: &Ctx) -> Result<Sql> {
    defer(&EXPIRE.into(), EXPIRE, &(), ctx.now())
}

/// The statement that has the digests brought in step at once, rather than at the next check.
pub fn after_withdrawal(ctx: &Ctx) -> Result<Sql> {
    defer(&AFTER_WITHDRAWAL.into(), AFTER_WITHDRAWAL, &(), ctx.now())
}

/// Registers what passes news on to the other features, once they have all registered.
pub fn gather(_: &mut Registry) {}
