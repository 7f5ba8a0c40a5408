//! The blocks that several of this feature's screens share.

use slack_morphism::prelude::*;

use super::{NoteId, Writing, action};
pub use crate::content::notes::views::{headline, note_row}; // SHIM
use crate::content::notes::views::{open_button, share_button};
use crate::{
    i18n::Locale,
    slack::{Content, blocks},
    t,
};

pub(super) fn saved(locale: Locale, id: NoteId, writing: &Writing) -> Content {
    let saved = t!(locale, "note-saved");
    let view = vec![
        blocks::context(&saved),
        blocks::rich(headline(&writing.title, &writing.excerpt)),
        blocks::actions([
            blocks::primary(share_button(locale, id)),
            open_button(locale, id),
        ]),
    ];
    Content::new(&saved, view)
}

/// Starts the thread of a draft that was opened by the command or from Home.
pub(super) fn opener(locale: Locale) -> Content {
    let view = vec![
        blocks::section(&t!(locale, "draft-opener")),
        draft_buttons(locale, None),
    ];
    Content::new(&t!(locale, "draft-summary"), view)
}

/// Answers the message with which someone started a draft.
pub(super) fn card(locale: Locale, id: NoteId) -> Content {
    let view = vec![
        blocks::section(&t!(locale, "draft-card")),
        draft_buttons(locale, Some(id)),
    ];
    Content::new(&t!(locale, "draft-summary"), view)
}

pub(super) fn draft_buttons(locale: Locale, id: Option<NoteId>) -> SlackBlock {
    let id = id.map(|id| id.to_string()).unwrap_or_default();
    let discard = blocks::button(&t!(locale, "draft-discard"), action::DISCARD, &id);
    blocks::actions([
        blocks::primary(blocks::button(&t!(locale, "draft-done"), action::DONE, &id)),
        blocks::confirmed(locale, discard, &t!(locale, "draft-discard-question")),
    ])
}

pub(super) fn draft_label(locale: Locale, excerpt: &str) -> String {
    if excerpt.is_empty() {
        t!(locale, "draft-blank")
    } else {
        excerpt.to_owned()
    }
}

pub(super) fn reminder_status(locale: Locale, on: bool) -> String {
    t!(
        locale,
        if on {
            "reminders-are-on"
        } else {
            "reminders-are-off"
        }
    )
}

pub(super) fn reminder_switch(locale: Locale, on: bool) -> SlackBlockButtonElement {
    blocks::button(
        &t!(
            locale,
            if on {
                "reminders-turn-off"
            } else {
                "reminders-turn-on"
            }
        ),
        action::REMINDERS,
        !on,
    )
}
