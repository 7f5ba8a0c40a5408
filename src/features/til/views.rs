//! The bot's messages about notes and drafts, and the blocks that they share with Today.

use slack_morphism::prelude::*;

use super::action;
use crate::{
    content::notes::{
        Note, NoteId, Writing,
        views::{headline, open_button, share_button},
    },
    i18n::Locale,
    ids::{ChannelId, Ts},
    slack::{Content, MAX_FILE_BYTES, blocks, markup},
    t,
    workspace::Identity,
};

pub fn saved(locale: Locale, id: NoteId, writing: &Writing) -> Content {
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

pub fn shared(locale: Locale, channel: &ChannelId, uncopied_files: usize) -> Content {
    let done = t!(locale, "share-done", channel = format!("<#{channel}>"));
    let mut view = vec![blocks::section(&done)];
    if uncopied_files > 0 {
        view.push(blocks::context(&t!(
            locale,
            "share-files-left-out",
            count = uncopied_files,
            megabytes = MAX_FILE_BYTES / 1024 / 1024
        )));
    }
    Content::new(&t!(locale, "share-done-summary"), view)
}

/// Offers to update a finished note from its thread.
pub fn thread_changed(locale: Locale, note: &Note) -> Content {
    let words = match note.share {
        Some(_) => t!(locale, "thread-changed-shared"),
        None => t!(locale, "thread-changed"),
    };
    let follow = blocks::button(&t!(locale, "thread-follow"), action::FOLLOW_THREAD, note.id);
    Content::new(&words, vec![blocks::section_with(&words, follow)])
}

/// Starts the thread of a draft that was opened by the command or from Home.
pub fn opener(locale: Locale) -> Content {
    let view = vec![
        blocks::section(&t!(locale, "draft-opener")),
        draft_buttons(locale, None),
    ];
    Content::new(&t!(locale, "draft-summary"), view)
}

/// Answers the message with which someone started a draft.
pub fn card(locale: Locale, id: NoteId) -> Content {
    let view = vec![
        blocks::section(&t!(locale, "draft-card")),
        draft_buttons(locale, Some(id)),
    ];
    Content::new(&t!(locale, "draft-summary"), view)
}

pub fn draft_buttons(locale: Locale, id: Option<NoteId>) -> SlackBlock {
    let id = id.map(|id| id.to_string()).unwrap_or_default();
    let done = blocks::button(&t!(locale, "draft-done"), action::DONE, &id);
    let discard = blocks::button(&t!(locale, "draft-discard"), action::DISCARD, &id);
    blocks::actions([
        blocks::primary(done),
        blocks::confirmed(locale, discard, &t!(locale, "draft-discard-question")),
    ])
}

pub fn draft_label(locale: Locale, excerpt: &str) -> String {
    if excerpt.is_empty() {
        t!(locale, "draft-blank")
    } else {
        excerpt.to_owned()
    }
}

/// A draft's first words as a link to its thread, in mrkdwn.
pub fn draft_link(
    identity: &Identity,
    locale: Locale,
    dm: &ChannelId,
    root: &Ts,
    excerpt: &str,
) -> String {
    let url = identity.permalink(dm, root, Some(root));
    markup::link(&url, &draft_label(locale, excerpt))
}

pub fn reminder_status(locale: Locale, on: bool) -> String {
    if on {
        t!(locale, "reminders-are-on")
    } else {
        t!(locale, "reminders-are-off")
    }
}

pub fn reminder_switch(locale: Locale, on: bool) -> SlackBlockButtonElement {
    let label = if on {
        t!(locale, "reminders-turn-off")
    } else {
        t!(locale, "reminders-turn-on")
    };
    blocks::button(&label, action::REMINDERS, !on)
}
