//! Erasing everything that the bot holds on a person: their own choice, or an admin's once they
//! have left.

mod erasing;
mod handlers;
mod views;

pub use erasing::erase;
pub use views::erase_button;

use super::{Registry, admin::Page};
use crate::{home, workspace::Role};

const ERASE_SELF: &str = "privacy:erase";
const ERASE_OTHER: &str = "privacy:erase-other";

pub fn register(registry: &mut Registry) {
    registry
        .router
        .action(ERASE_SELF, Role::Guest, handlers::ask_self);
    registry
        .router
        .submission(ERASE_SELF, Role::Guest, handlers::erase_self);
    registry
        .router
        .action(ERASE_OTHER, Role::Admin, handlers::ask_other);
    registry
        .router
        .submission(ERASE_OTHER, Role::Admin, handlers::erase_other);
    registry.admin_pages.push(Page {
        name: "people",
        label: "privacy-page",
        draw: home::draw_with(handlers::page),
    });
    registry.chore_legacy("complete-erasures", "*/5 * * * *", erasing::job);
}
