//! The blocks of a note that several features show.

use slack_morphism::prelude::*;

use super::{Listed, Note, NoteId, action};
use crate::{
    i18n::Locale,
    ingress::Command,
    slack::{
        File,
        blocks::{self, Span},
        markup::{Markdown, Names},
    },
    t,
    workspace::Person,
};

const MAX_TAGS_SHOWN: usize = 8;
/// A modal holds 250 kB, and styled text can take many bytes a character.
const CHARS_ON_A_PAGE: usize = 6000;
const MAX_FILES_LISTED: usize = 20;

/// A choice in a note's menu. The option's value is `ITEM ID`.
#[derive(Clone, Copy, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum MenuItem {
    Edit,
    Unshare,
    Delete,
}

/// A title in bold and the words after it, without saying the first line twice.
pub fn headline<'a>(title: &'a str, excerpt: &'a str) -> Vec<Span<'a>> {
    let is_cut_from_excerpt = title
        .strip_suffix('…')
        .is_some_and(|start| excerpt.starts_with(start.trim_end()));
    if is_cut_from_excerpt {
        return vec![Span::Plain(excerpt)];
    }
    match excerpt.strip_prefix(title).unwrap_or(excerpt).trim_start() {
        "" => vec![Span::Bold(title)],
        rest => vec![Span::Bold(title), Span::Plain("\n"), Span::Plain(rest)],
    }
}

/// One of the person's own notes in a list, with its buttons.
pub fn note_row(person: &Person, note: &Listed) -> [SlackBlock; 2] {
    let locale = person.locale;
    let mut details = locale.date(person.zone.date(note.finished_at));
    for tag in note.tags.0.iter().take(MAX_TAGS_SHOWN) {
        details.extend([" #", tag]);
    }
    details.push_str(" ·");
    let private = t!(locale, "note-private");
    let audience = match &note.share_channel {
        Some(channel) => Span::Channel(channel),
        None => Span::Italic(&private),
    };
    let text = headline(&note.title, &note.excerpt).into_iter().chain([
        Span::Plain("\n"),
        Span::Italic(&details),
        Span::Plain(" "),
        audience,
    ]);
    [blocks::rich(text), note_buttons(locale, note)]
}

fn note_buttons(locale: Locale, note: &Listed) -> SlackBlock {
    let choice =
        |label, item: MenuItem| blocks::choice(&t!(locale, label), format!("{item} {}", note.id));
    let mut buttons: Vec<SlackActionBlockElement> = Vec::with_capacity(3);
    buttons.push(open_button(locale, note.id).into());
    let mut menu = vec![choice("note-edit", MenuItem::Edit)];
    match note.share_channel {
        Some(_) => menu.push(choice("note-unshare", MenuItem::Unshare)),
        None => buttons.push(share_button(locale, note.id).into()),
    }
    menu.push(choice("note-delete", MenuItem::Delete));
    buttons.push(blocks::overflow(action::MENU, menu).into());
    SlackActionsBlock::new(buttons).into()
}

pub fn open_button(locale: Locale, id: NoteId) -> SlackBlockButtonElement {
    blocks::button(&t!(locale, "note-open"), action::OPEN, id)
}

pub fn share_button(locale: Locale, id: NoteId) -> SlackBlockButtonElement {
    blocks::button(&t!(locale, "note-share"), action::SHARE, id)
}

/// Offers to save a command such as `/til help wanted` as a note, which it may have been meant as.
/// `None` if no text follows the command's word.
pub fn offer_to_save(person: &Person, command: &Command) -> Option<SlackBlock> {
    let (_, rest) = command.split();
    if rest.is_empty() {
        return None;
    }
    let label = t!(person.locale, "til-offer-button");
    let save = blocks::button(&label, action::SAVE_TEXT, command.text.trim());
    Some(blocks::section_with(&t!(person.locale, "til-offer"), save))
}

/// A note as one person may read it whole.
pub struct Reading<'a> {
    pub(super) note: &'a Note,
    pub(super) body: Markdown,
    pub(super) files: Vec<File>,
    pub(super) names: Names,
}

/// One page of a note, in a modal. Its page buttons send `ID PAGE` to `page_action`.
pub fn reader(locale: Locale, reading: &Reading, page: usize, page_action: &str) -> SlackModalView {
    let note = reading.note;
    let pages = reading.body.to_pages(&reading.names, CHARS_ON_A_PAGE);
    let last = pages.len().saturating_sub(1);
    let page = page.min(last);

    let mut view = Vec::new();
    if note.title != note.body.title(&reading.names) {
        view.push(blocks::rich([Span::Bold(&note.title)]));
    }
    view.extend(pages.into_iter().nth(page).map(SlackBlock::from));
    view.extend(reading.files.iter().take(MAX_FILES_LISTED).map(file_line));
    if last > 0 {
        let button = |label, name, page: usize| {
            let action = format!("{page_action}#{name}");
            blocks::button(&t!(locale, label), &action, format!("{} {page}", note.id))
        };
        let previous = (page > 0).then(|| button("button-previous", "previous", page - 1));
        let next = (page < last).then(|| button("button-next", "next", page + 1));
        let position = t!(locale, "note-page", page = page + 1, pages = last + 1);
        view.push(blocks::context(&position));
        view.push(blocks::actions(previous.into_iter().chain(next)));
    }
    blocks::dialog(locale, &t!(locale, "note-title"), view)
}

fn file_line(file: &File) -> SlackBlock {
    let label = &file.name;
    let name = match &file.permalink {
        Some(url) => Span::Link { url, label },
        None => Span::Plain(label),
    };
    blocks::rich([Span::Plain("📎 "), name])
}
