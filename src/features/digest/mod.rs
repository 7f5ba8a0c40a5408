//! The weekly digest: what was shared in the tech channels, the best on top and the rest in its
//! thread.
//!
//! [`job`] has [`gather`] find the new posts, and queues them as an [`Edition`]. From then on,
//! [`refresh`] edits the messages whenever one of those posts changes or is taken back.

mod edition;
mod entities;
mod entry;
mod fame;
mod gather;
mod handlers;
mod job;
mod markdown;
mod ranking;
mod recovery;
mod refresh;
mod store;
mod views;

use chrono::TimeDelta;
pub use edition::Edition;
pub use gather::{Preview, preview};
pub use recovery::Forgotten;
pub use store::{Digest, DigestId, find, list};

use super::Registry;
use crate::{
    home::{self, admin::Page},
    workspace::Role,
};

mod action {
    pub const PREVIEW: &str = "digest:preview";
    pub const FILE: &str = "digest:file";
    pub const HALL_OF_FAME: &str = "digest:hall-of-fame";
}

const ADMIN_PAGE: &str = "digest";

pub fn register(registry: &mut Registry) {
    registry.built_in("0 9 * * 1", TimeDelta::days(3), job::post);
    registry.maintenance("*/2 * * * *", refresh::job);
    registry.on_withdrawal(|ctx, _| async move { refresh::all(&ctx).await });
    registry.on_channel_moved(handlers::follow_channel_move);

    let router = &mut registry.router;
    router.action(action::PREVIEW, Role::Admin, handlers::preview);
    router.action(action::FILE, Role::Admin, handlers::send_file);
    router.action(
        action::HALL_OF_FAME,
        Role::Guest,
        handlers::set_hall_of_fame,
    );
    router.listen(handlers::watch_digest_channel);

    registry
        .home_sections
        .switches
        .push(views::hall_of_fame_switch);
    registry.admin_pages.push(Page {
        name: ADMIN_PAGE,
        label: "admin-page-digest",
        draw: home::draw_with(handlers::admin_page),
    });
}
