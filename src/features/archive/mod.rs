//! My archive: the Home tab of a person's bookmarks and their notes from earlier days, and the ways
//! to bookmark a message.

mod copy;
mod events;
mod handlers;
mod listing;
mod store;
mod views;

use std::sync::Arc;

use super::Registry;
use crate::{
    content::bookmarks::{self, views::ARCHIVE_TAB},
    home::{self, Tab},
    workspace::Role::Guest,
};

mod action {
    pub use crate::content::{
        bookmarks::views::action::REMARK, posts::views::action::BOOKMARK as POST,
    };

    /// The message shortcut.
    pub const BOOKMARK: &str = "archive:bookmark";
    /// Its value is a `BookmarkId`.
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

    registry.job(events::read_bookmarked);
    registry
        .channel_moves
        .push(|moved| vec![bookmarks::store::move_to_channel(&moved.old, &moved.new)]);
    registry.erasers.push(bookmarks::store::erase);
    registry.pruning.extend(bookmarks::store::prune());
}

/// Registers the tab, once the other features have added their headers.
pub fn gather(registry: &mut Registry) {
    let sections = Arc::new(registry.home_sections.clone());
    registry.tabs.push(Tab {
        action: ARCHIVE_TAB,
        label: "tab-archive",
        least: Guest,
        draw: home::draw_with(move |ctx, person, state| {
            handlers::draw_tab(ctx, person, state, sections.clone())
        }),
    });
}
