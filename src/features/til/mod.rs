//! TIL notes: written at once with `/til TEXT` or over days in a DM thread, private until shared.
//!
//! Unfinished drafts get a reminder on Friday evening and are moved to a 30-day trash at midnight.

mod activity;
mod after_done;
mod cleanup;
mod command;
mod drafts;
mod editor;
mod reading;
mod reminder;
pub mod share;
mod share_form;
pub mod store;
mod thread;
mod today;
pub mod views;

use crate::content::notes::left_out;
pub use crate::content::notes::{
    Listed, MAX_NOTE_BYTES, Note, NoteId, State, Writing, views::offer_to_save,
}; // SHIM
use chrono::TimeDelta;
pub use cleanup::spare_after_restore;
pub use reading::reader;

use super::Registry;
use crate::{
    home::{self, Tab},
    workspace::Role::Guest,
};

pub mod action {
    pub const WRITE: &str = "til:write";
    pub const SAVE_TEXT: &str = "til:save-text";
    pub const DONE: &str = "til:done";
    pub const KEEP: &str = "til:keep";
    pub const DISCARD: &str = "til:discard";
    pub const RESTORE: &str = "til:restore";
    pub const REMINDERS: &str = "til:reminders";
    pub const OPEN: &str = "til:open";
    pub const SHARE: &str = "til:share";
    pub const FOLLOW_THREAD: &str = "til:follow-thread";
    pub const MENU: &str = "til:menu";
    pub const EDIT: &str = "til:edit";
    pub const DELETE: &str = "til:delete";
}

pub fn register(registry: &mut Registry) {
    let router = &mut registry.router;
    router.command("", Guest, command::write);
    router.command("help", Guest, command::help);
    router.command("도움말", Guest, command::help);
    router.action(action::SAVE_TEXT, Guest, command::save_offered);
    router.action(action::WRITE, Guest, drafts::write);
    router.action(action::DONE, Guest, drafts::done);
    router.action(action::KEEP, Guest, drafts::keep);
    router.action(action::DISCARD, Guest, drafts::discard);
    router.action(action::RESTORE, Guest, drafts::restore);
    router.action(action::REMINDERS, Guest, reminder::switch);
    router.action(action::OPEN, Guest, reading::open);
    router.action(action::SHARE, Guest, share::press);
    router.submission(action::SHARE, Guest, share::submit);
    router.action(action::FOLLOW_THREAD, Guest, after_done::follow);
    router.action(action::MENU, Guest, editor::menu);
    router.submission(action::EDIT, Guest, editor::save);
    router.submission(action::DELETE, Guest, editor::delete);
    router.listen(thread::follow);

    registry.tabs.push(Tab {
        action: today::TAB,
        label: "tab-today",
        least: Guest,
        draw: home::draw_with(today::draw),
    });
    registry
        .outbox
        .sent
        .insert(drafts::OPENER, drafts::ON_OPENER_SENT);
    registry.outbox.sent.insert(share::KEY_KIND, share::ON_SENT);
    registry.built_in_legacy(
        "til-reminder",
        "0 19 * * 5",
        TimeDelta::hours(4),
        reminder::job,
    );
    registry.built_in_legacy(cleanup::NAME, "0 0 * * 6", TimeDelta::days(2), cleanup::job);
    registry.erasers.push(store::erase_author);
    registry.pruning.extend(store::prune());
}

/// Registers what shows sections that other features have registered.
pub fn gather(_registry: &mut Registry) {}
