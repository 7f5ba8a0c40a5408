//! My archive: a person's bookmarks and their notes from earlier days.
//!
//! A bookmark of a tech channel's post points to it, and so shows what everyone may see of it. A
//! bookmark of any other message holds a copy that only its owner sees.

mod bookmark;
mod events;
mod handlers;
mod listing;
mod store;
mod tab;

pub use bookmark::BookmarkId;
pub use store::{drop_copies_of, expire_copies, move_channel};
pub use tab::{place_for, said_in};

use super::Registry;
use crate::{
    home::{self, Tab},
    workspace::Role::Guest,
};

pub const TAB: &str = "home:tab:archive";

pub mod action {
    /// The message shortcut.
    pub const BOOKMARK: &str = "archive:bookmark";
    /// Its value is a `PostId`.
    pub const POST: &str = "archive:post";
    pub const REMARK: &str = "archive:remark";
    pub const REMOVE: &str = "archive:remove";
}

pub fn register(registry: &mut Registry) {
    let router = &mut registry.router;
    router.shortcut(action::BOOKMARK, Guest, handlers::bookmark_message);
    router.action(action::POST, Guest, handlers::bookmark_post);
    router.action(action::REMARK, Guest, handlers::ask_for_remark);
    router.submission(action::REMARK, Guest, handlers::save_remark);
    router.action(action::REMOVE, Guest, handlers::remove);
    router.listen(events::follow);

    registry.tabs.push(Tab {
        action: TAB,
        label: "tab-archive",
        least: Guest,
        draw: home::draw_with(tab::draw),
    });
    registry
        .jobs
        .add(events::READ_MESSAGE, events::read_message);
    registry.erasers.push(store::erase);
    registry.pruning.extend(store::prune());
}
