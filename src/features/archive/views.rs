//! The tab's blocks, and the form for a remark.

use std::collections::BTreeSet;

use slack_morphism::prelude::*;

use super::{
    action,
    listing::{Cursor, Kind, Line, Page, TabState},
    store::ListedBookmark,
};
use crate::{
    content::{
        bookmarks::{
            BookmarkId,
            store::Bookmark,
            views::{ARCHIVE_TAB, remark_button},
        },
        notes::{
            self,
            views::{headline, note_row},
        },
        posts::views::said_in,
    },
    home,
    i18n::Locale,
    slack::{
        Content,
        blocks::{self, Choice, Span},
        markup::utf16_len,
    },
    t,
    workspace::{Identity, Person},
};

pub(super) const REMARK_FIELD: &str = "remark";
pub(super) const MAX_REMARK_CHARS: usize = 500;

/// Slack's limit for the value of a menu's choice.
const LONGEST_OPTION_VALUE: usize = 150;

pub(super) fn tab(
    identity: &Identity,
    person: &Person,
    state: &TabState,
    page: &Page,
) -> Vec<SlackBlock> {
    let locale = person.locale;
    let mut view = Vec::with_capacity(2 * page.lines.len() + 2);
    view.extend(filters(locale, state, &page.lines));
    if page.lines.is_empty() {
        view.push(nothing_to_list(locale, state));
    }
    for line in &page.lines {
        view.extend(match line {
            Line::Note(note) => note_row(person, note),
            Line::Bookmark(bookmark) => [
                bookmark_text(person, bookmark),
                bookmark_buttons(identity, locale, bookmark),
            ],
        });
    }
    view.extend(page_buttons(locale, state, page));
    view
}

fn nothing_to_list(locale: Locale, state: &TabState) -> SlackBlock {
    let is_filtered = state.kind.is_some() || state.tag.is_some();
    let key = if is_filtered {
        "archive-none-match"
    } else {
        "archive-empty"
    };
    blocks::context(&t!(locale, key))
}

fn page_buttons(locale: Locale, state: &TabState, page: &Page) -> Option<SlackBlock> {
    let button = |label, cursor: Cursor| {
        let turned = TabState {
            cursor: Some(cursor),
            ..state.clone()
        };
        home::link(&t!(locale, label), ARCHIVE_TAB, label, turned.encode())
    };
    let newer = page.newer.map(|cursor| button("button-previous", cursor));
    let older = page.older.map(|cursor| button("button-next", cursor));
    let buttons: Vec<_> = newer.into_iter().chain(older).collect();
    (!buttons.is_empty()).then(|| blocks::actions(buttons))
}

fn filters(locale: Locale, state: &TabState, lines: &[Line]) -> Option<SlackBlock> {
    let chosen = first_page(state.kind, state.tag.as_ref());
    let kinds = menu("kind", kind_options(locale, state), &chosen);
    let tags = menu("tag", tag_options(locale, state, lines), &chosen);
    let menus: Vec<_> = kinds.into_iter().chain(tags).collect();
    (!menus.is_empty()).then(|| blocks::actions(menus))
}

/// The value of an option that leads to these filters.
fn first_page(kind: Option<Kind>, tag: Option<&String>) -> String {
    let state = TabState {
        kind,
        tag: tag.cloned(),
        cursor: None,
    };
    state.encode()
}

fn kind_options(locale: Locale, state: &TabState) -> Vec<Choice> {
    let option =
        |label, kind| blocks::choice(&t!(locale, label), first_page(kind, state.tag.as_ref()));
    vec![
        option("archive-everything", None),
        option("archive-notes", Some(Kind::Notes)),
        option("archive-bookmarks", Some(Kind::Bookmarks)),
    ]
}

/// Offers only the tags on this page, since listing all of a person's would read all of their
/// notes.
fn tag_options(locale: Locale, state: &TabState, lines: &[Line]) -> Vec<Choice> {
    let chosen = state.tag.as_ref();
    let others: BTreeSet<&String> = lines
        .iter()
        .flat_map(Line::tags)
        .filter(|tag| Some(*tag) != chosen)
        .collect();
    let all = blocks::choice(
        &t!(locale, "archive-all-tags"),
        first_page(state.kind, None),
    );
    let mut options = vec![all];
    for tag in chosen.into_iter().chain(others) {
        options.push(blocks::choice(
            &format!("#{tag}"),
            first_page(state.kind, Some(tag)),
        ));
    }
    options
}

/// `None` if there is nothing to choose between.
fn menu(
    name: &str,
    mut options: Vec<Choice>,
    chosen: &str,
) -> Option<SlackBlockStaticSelectElement> {
    options.retain(|option| utf16_len(&option.value) <= LONGEST_OPTION_VALUE);
    options.truncate(blocks::MAX_CHOICES);
    (options.len() > 1).then(|| blocks::select(&format!("{ARCHIVE_TAB}#{name}"), options, chosen))
}

fn bookmark_text(person: &Person, bookmark: &ListedBookmark) -> SlackBlock {
    let locale = person.locale;
    let why_no_text = if bookmark.is_gone {
        "bookmark-gone"
    } else {
        "bookmark-no-text"
    };
    let why_no_text = t!(locale, why_no_text);
    let date = format!("\n{}", locale.date(person.zone.date(bookmark.saved_at)));

    let mut text = vec![Span::Plain("🔖 ")];
    if bookmark.title.is_empty() {
        text.push(Span::Italic(&why_no_text));
    } else {
        text.extend(headline(&bookmark.title, &bookmark.excerpt));
    }
    if !bookmark.remark.is_empty() {
        text.extend([Span::Plain("\n✏️ "), Span::Plain(&bookmark.remark)]);
    }
    text.push(Span::Italic(&date));
    text.extend(said_in(&bookmark.channel));
    blocks::rich(text)
}

fn bookmark_buttons(identity: &Identity, locale: Locale, bookmark: &ListedBookmark) -> SlackBlock {
    let mut buttons = Vec::new();
    // Slack may hide the message one day, but the note still opens.
    if let Some(note) = bookmark.shared_note {
        buttons.push(blocks::button(
            &t!(locale, "note-open"),
            notes::action::READ,
            note,
        ));
    }
    let link = identity.permalink(&bookmark.channel, &bookmark.ts, bookmark.thread_ts.as_ref());
    buttons.push(blocks::link_button(&t!(locale, "bookmark-go"), &link));
    buttons.push(remark_button(locale, bookmark.id));

    let mut remove = blocks::button(&t!(locale, "bookmark-remove"), action::REMOVE, bookmark.id);
    if !bookmark.remark.is_empty() {
        remove = blocks::confirmed(locale, remove, &t!(locale, "bookmark-remove-question"));
    }
    buttons.push(remove);
    blocks::actions(buttons)
}

/// Says that a bookmark was saved, and offers to add a remark.
pub(super) fn saved(locale: Locale, id: BookmarkId) -> Content {
    let words = t!(locale, "bookmark-saved");
    let add_remark = blocks::button(&t!(locale, "bookmark-add-remark"), action::REMARK, id);
    Content::new(&words, vec![blocks::section_with(&words, add_remark)])
}

pub(super) fn remark_form(locale: Locale, bookmark: &Bookmark) -> SlackModalView {
    let editor = blocks::text_input("value", &bookmark.remark)
        .with_multiline(true)
        .with_max_length(MAX_REMARK_CHARS as u64);
    let label = t!(locale, "bookmark-remark-label");
    let input = blocks::input(REMARK_FIELD, &label, editor).with_optional(true);
    let title = t!(locale, "bookmark-remark");
    let save = t!(locale, "button-save");
    blocks::form(locale, action::REMARK, &title, &save, vec![input.into()])
        .with_private_metadata(bookmark.id.to_string())
}
