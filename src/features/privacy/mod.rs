//! Erasing everything that the bot holds on a person: their own choice, or an admin's once they
//! have left.

mod erasure;
mod handlers;
mod views;

use std::sync::Arc;

use erasure::CompleteErasures;
pub use erasure::Erasure;

use super::Registry;
use crate::{
    home::{self, admin::Page},
    workspace::Role,
};

const ERASE_SELF: &str = "privacy:erase";
const ERASE_OTHER: &str = "privacy:erase-other";

pub fn register(registry: &mut Registry) {
    registry
        .router
        .action(ERASE_SELF, Role::Guest, handlers::ask_self);
    registry
        .router
        .action(ERASE_OTHER, Role::Admin, handlers::ask_other);
    registry.home_sections.buttons.push(views::erase_button);
    registry.admin_pages.push(Page {
        name: "people",
        label: "privacy-page",
        draw: home::draw_with(handlers::page),
    });
}

/// Registers what carries out an erasure, once every feature has said what it holds on a person.
pub fn gather(registry: &mut Registry) {
    let service = Arc::new(Erasure::new(registry));

    let erasure = service.clone();
    registry
        .router
        .submission(ERASE_SELF, Role::Guest, move |ctx, person, _| {
            handlers::erase_self(erasure.clone(), ctx, person)
        });
    let erasure = service.clone();
    registry
        .router
        .submission(ERASE_OTHER, Role::Admin, move |ctx, admin, submission| {
            handlers::erase_other(erasure.clone(), ctx, admin, submission)
        });
    registry.maintenance("*/5 * * * *", move |ctx, run, _: CompleteErasures| {
        service.clone().complete_all(ctx, run)
    });
}
