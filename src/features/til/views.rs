//! The blocks that several of this feature's screens share.

use slack_morphism::prelude::*;

use super::{Listed, NoteId, Writing, action, editor::MenuItem};
use crate::{
    i18n::Locale,
    slack::{
        Content,
        blocks::{self, Span},
    },
    t,
    workspace::Person,
};

const MOST_TAGS_SHOWN: usize = 8;

/// A title in bold and the words after it, without saying the first line twice.
pub fn headline<'a>(title: &'a str, excerpt: &'a str) -> Vec<Span<'a>> {
    let cut_short = title
        .strip_suffix('…')
        .filter(|start| excerpt.starts_with(start.trim_end()));
    match (
        cut_short,
        excerpt.strip_prefix(title).unwrap_or(excerpt).trim_start(),
    ) {
        (Some(_), _) => vec![Span::Plain(excerpt)],
        (None, "") => vec![Span::Bold(title)],
        (None, rest) => vec![Span::Bold(title), Span::Plain("\n"), Span::Plain(rest)],
    }
}

/// One of the person's own notes in a list, with its buttons.
pub fn note_row(person: &Person, note: &Listed) -> [SlackBlock; 2] {
    let locale = person.locale;
    let tags: String = note
        .tags
        .0
        .iter()
        .take(MOST_TAGS_SHOWN)
        .flat_map(|tag| [" #", tag])
        .collect();
    let details = [
        &locale.date(person.zone.date(note.finished_at)),
        &tags,
        " ·",
    ]
    .concat();
    let private = t!(locale, "note-private");
    let audience = note
        .share_channel
        .as_ref()
        .map_or(Span::Italic(&private), Span::Channel);
    let text = headline(&note.title, &note.excerpt).into_iter().chain([
        Span::Plain("\n"),
        Span::Italic(&details),
        Span::Plain(" "),
        audience,
    ]);

    let item =
        |label, item: MenuItem| blocks::choice(&t!(locale, label), format!("{item} {}", note.id));
    let mut menu = vec![
        item("note-edit", MenuItem::Edit),
        item("note-delete", MenuItem::Delete),
    ];
    let mut buttons: Vec<SlackActionBlockElement> = Vec::with_capacity(3);
    buttons.push(open_button(locale, note.id).into());
    match note.share_channel {
        Some(_) => menu.insert(1, item("note-unshare", MenuItem::Unshare)),
        None => buttons.push(share_button(locale, note.id).into()),
    }
    buttons.push(blocks::overflow(action::MENU, menu).into());
    [blocks::rich(text), SlackActionsBlock::new(buttons).into()]
}

fn open_button(locale: Locale, id: NoteId) -> SlackBlockButtonElement {
    blocks::button(&t!(locale, "note-open"), action::OPEN, id)
}

fn share_button(locale: Locale, id: NoteId) -> SlackBlockButtonElement {
    blocks::button(&t!(locale, "note-share"), action::SHARE, id)
}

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
