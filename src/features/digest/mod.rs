//! The weekly digest: what was shared in the tech channels, the best on top and the rest in its
//! thread.

mod edition;
mod entities;
mod fame;
mod gather;
mod handlers;
mod job;
mod markdown;
mod mend;
mod recovery;
pub mod store;
mod views;

use chrono::TimeDelta;
pub use edition::Edition;
pub use fame::switch_block as hall_of_fame_switch;
pub use gather::{Preview, preview};
pub use recovery::Forgotten;

use super::{Registry, admin::Page, posts};
use crate::{home, outbox::Key, workspace::Role};

mod action {
    pub const PREVIEW: &str = "digest:preview";
    pub const FILE: &str = "digest:file";
    pub const HALL_OF_FAME: &str = "digest:hall-of-fame";
    /// The archive handles it.
    pub const BOOKMARK: &str = "archive:post";
}

const ADMIN_PAGE: &str = "digest";

/// Whether this is the key of a digest's first message, or of one in its thread.
pub fn is_its_message(key: &Key) -> bool {
    key.to_string()
        .trim_start_matches("part:")
        .starts_with("run:weekly-digest:")
}

pub fn register(registry: &mut Registry) {
    registry.built_in_legacy("weekly-digest", "0 9 * * 1", TimeDelta::days(3), job::post);
    registry.jobs.add(posts::AFTER_WITHDRAWAL, mend::job);
    registry.chore_legacy("mend-digests", "*/2 * * * *", mend::job);
    registry
        .router
        .action(action::PREVIEW, Role::Admin, handlers::preview);
    registry
        .router
        .action(action::FILE, Role::Admin, handlers::send_file);
    registry
        .router
        .action(action::HALL_OF_FAME, Role::Guest, fame::switch);
    registry.router.listen(handlers::follow_channel);
    registry.admin_pages.push(Page {
        name: ADMIN_PAGE,
        label: "admin-page-digest",
        draw: home::draw_with(handlers::admin_page),
    });
}
