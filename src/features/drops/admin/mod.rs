//! The Drops page of the Admin tab.

mod download;
mod forms;
mod handlers;
mod input;
mod page;

use crate::{
    features::Registry,
    home::{self, admin::Page},
    workspace::Role::Admin,
};

const PAGE: &str = "drops";

/// A form's callback is the action of the button that opens it.
mod action {
    pub const CREATE: &str = "drop:create";
    pub const EDIT: &str = "drop:edit";
    pub const PREVIEW: &str = "drop:preview";
    pub const AUDIENCE: &str = "drop:audience";
    pub const CANCEL: &str = "drop:cancel";
    pub const EXTEND: &str = "drop:extend";
    pub const TOP_UP: &str = "drop:top-up";
    pub const CLOSE: &str = "drop:close";
    pub const RESUME: &str = "drop:resume";
    pub const WITHHOLD: &str = "drop:withhold";
    pub const REOPEN: &str = "drop:reopen";
    pub const DOWNLOAD: &str = "drop:download";
}

pub(super) fn register(registry: &mut Registry) {
    let router = &mut registry.router;
    router.action(action::CREATE, Admin, handlers::start);
    router.submission(action::CREATE, Admin, handlers::create);
    for form in [action::EDIT, action::EXTEND, action::TOP_UP, action::REOPEN] {
        router.action(form, Admin, handlers::open);
        router.submission(form, Admin, handlers::submit);
    }
    router.action(action::PREVIEW, Admin, handlers::open);
    router.action(action::AUDIENCE, Admin, handlers::open);
    router.submission(action::AUDIENCE, Admin, handlers::amend_audience);
    for button in [
        action::CANCEL,
        action::CLOSE,
        action::RESUME,
        action::WITHHOLD,
    ] {
        router.action(button, Admin, handlers::change);
    }
    router.action(action::DOWNLOAD, Admin, download::request);
    registry.job(download::send);
    registry.admin_pages.push(Page {
        name: PAGE,
        label: "drops-page",
        draw: home::draw_with(page::draw),
    });
}
