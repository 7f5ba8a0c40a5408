//! TIL notes: written at once with `/til TEXT` or over days in a DM thread, private until shared.
//!
//! Unfinished drafts get a reminder on Friday evening and are moved to a 30-day trash at midnight.
//! What other features need of notes is in [`content::notes`](crate::content::notes).

mod after_done;
mod cleanup;
mod command;
mod drafts;
mod edit_form;
mod editor;
mod reading;
mod reminder;
mod share;
mod share_form;
mod share_messages;
mod store;
mod thread;
mod today;
mod views;

use std::sync::Arc;

use chrono::TimeDelta;
pub use cleanup::spare_after_restore;

use super::Registry;
use crate::{
    content::notes::{
        shared_copy,
        store::{NewNotes, quotations},
    },
    home::{self, Tab},
    workspace::Role::Guest,
};

mod action {
    pub use crate::content::notes::action::{MENU, OPEN, SAVE_TEXT, SHARE};

    pub const WRITE: &str = "til:write";
    pub const DONE: &str = "til:done";
    pub const KEEP: &str = "til:keep";
    pub const DISCARD: &str = "til:discard";
    pub const RESTORE: &str = "til:restore";
    pub const REMINDERS: &str = "til:reminders";
    pub const FOLLOW_THREAD: &str = "til:follow-thread";
    pub const EDIT: &str = "til:edit";
    pub const DELETE: &str = "til:delete";
}

pub fn register(registry: &mut Registry) {
    let router = &mut registry.router;
    let new_notes = Arc::new(NewNotes::default());
    let notes = new_notes.clone();
    router.command("", Guest, move |ctx, person, command| {
        command::write(ctx, person, command, notes.clone())
    });
    router.action(action::SAVE_TEXT, Guest, move |ctx, person, click| {
        command::save_offered(ctx, person, click, new_notes.clone())
    });
    router.command("help", Guest, command::help);
    router.command("도움말", Guest, command::help);
    router.action(action::WRITE, Guest, drafts::write);
    router.action(action::DONE, Guest, drafts::done);
    router.action(action::KEEP, Guest, drafts::keep);
    router.action(action::DISCARD, Guest, drafts::discard);
    router.action(action::RESTORE, Guest, drafts::restore);
    router.action(action::REMINDERS, Guest, reminder::switch);
    router.action(action::SHARE, Guest, share::press);
    router.submission(action::SHARE, Guest, share::submit);
    router.action(action::FOLLOW_THREAD, Guest, after_done::follow_thread);
    router.action(action::MENU, Guest, editor::menu);
    router.submission(action::EDIT, Guest, editor::save);
    router.submission(action::DELETE, Guest, editor::delete);
    router.listen(thread::on_event);

    let sent_hooks = &mut registry.outbox.sent;
    sent_hooks.insert(drafts::OPENER_KEY_KIND, drafts::ON_OPENER_SENT);
    sent_hooks.insert(shared_copy::KEY_KIND, share::ON_COPY_SENT);

    registry.built_in("0 19 * * 5", TimeDelta::hours(4), reminder::remind);
    registry.built_in("0 0 * * 6", TimeDelta::days(2), cleanup::clean_up);
    registry.erasers.push(store::maintenance::erase_author);
    registry.pruning.push(quotations::prune());
    registry.pruning.extend(store::maintenance::prune());
    registry
        .channel_moves
        .push(|moved| vec![store::shares::move_channel(&moved.old, &moved.new)]);
}

/// Registers Today and the reader, which show sections that other features have registered.
pub fn gather(registry: &mut Registry) {
    let sections = Arc::new(registry.home_sections.clone());
    let draw = move |ctx, person, state| today::draw(ctx, person, state, sections.clone());
    registry.tabs.push(Tab {
        action: today::TAB,
        label: "tab-today",
        least: Guest,
        draw: home::draw_with(draw),
    });

    let sections: Arc<[_]> = registry.note_sections.clone().into();
    let open = move |ctx, person, click| reading::open(ctx, person, click, sections.clone());
    registry.router.action(action::OPEN, Guest, open);
}
