//! The search box, the results, and the related notes.

use std::{num::ParseIntError, str::FromStr};

use slack_morphism::prelude::*;

use super::{Freshness, Hit, Match, Page, action, related::RelatedNote};
use crate::{
    content::{
        bookmarks::views::{ARCHIVE_TAB, remark_button},
        notes,
        posts::views::{bookmark_button, remove_button, said_in},
    },
    home,
    i18n::Locale,
    search::Query,
    slack::{
        blocks::{self, Span},
        markup::shorten,
    },
    t,
    workspace::{Person, Role},
};

/// A button's value holds 2,000 characters, and must hold the query and a page number.
const MAX_TYPED_CHARS: usize = 1990;
const CHARS_IN_HEADING: usize = 100;

/// A query and a page of its results, as a button's value or Home's state.
#[derive(Clone, Default, derive_more::Display)]
#[display("{page} {typed}")]
pub struct Asked {
    /// Counted from 0.
    pub page: u16,
    pub typed: String,
}

impl Asked {
    pub fn first_page(typed: &str) -> Self {
        Self {
            page: 0,
            typed: shorten(typed.trim(), MAX_TYPED_CHARS).into_owned(),
        }
    }
}

impl FromStr for Asked {
    type Err = ParseIntError;

    fn from_str(value: &str) -> Result<Self, ParseIntError> {
        let (page, typed) = value.split_once(' ').unwrap_or((value, ""));
        Ok(Self {
            page: page.parse()?,
            ..Self::first_page(typed)
        })
    }
}

/// Where results are shown.
#[derive(Clone, Copy)]
pub enum Surface {
    Reply,
    Home,
}

impl Surface {
    pub fn page_size(self) -> usize {
        match self {
            Self::Reply => 10,
            Self::Home => 25,
        }
    }

    fn page_action(self) -> &'static str {
        match self {
            Self::Reply => action::PAGE,
            Self::Home => action::TAB,
        }
    }
}

pub fn empty_search_box(locale: Locale) -> SlackBlock {
    search_box(locale, "")
}

fn search_box(locale: Locale, typed: &str) -> SlackBlock {
    let input = blocks::text_input(action::WORDS, typed)
        .with_placeholder(blocks::placeholder(&t!(locale, "search-hint")));
    let mut block =
        blocks::input("", &t!(locale, "search-label"), input).with_dispatch_action(true);
    // Slack keeps what was typed in a block for as long as its id stays, and makes up a new id
    // where there is none.
    block.block_id = None;
    block.into()
}

pub fn top_of_home(locale: Locale, asked: &Asked) -> Vec<SlackBlock> {
    let back = home::link(&t!(locale, "search-back"), ARCHIVE_TAB, "back", "");
    vec![search_box(locale, &asked.typed), blocks::actions([back])]
}

pub fn results(person: &Person, asked: &Asked, page: &Page, surface: Surface) -> Vec<SlackBlock> {
    let locale = person.locale;
    let mut lines = vec![heading(locale, asked, page, surface)];
    lines.extend(page.corrections.iter().map(|correction| {
        t!(
            locale,
            "search-corrected",
            typed = correction.typed.as_str(),
            searched = correction.searched.as_str()
        )
    }));
    let mut view = vec![blocks::rich([Span::Italic(&lines.join("\n"))])];
    for hit in &page.hits {
        view.extend([summary(person, hit), buttons(person, hit)]);
    }
    view.extend(page_buttons(locale, asked, page, surface));
    view
}

fn heading(locale: Locale, asked: &Asked, page: &Page, surface: Surface) -> String {
    let words = words_of(&asked.typed);
    let words = words.as_str();
    let first = usize::from(asked.page) * surface.page_size() + 1;
    match page.total {
        None if page.freshness == Freshness::Building => t!(locale, "search-building"),
        None => t!(locale, "search-behind"),
        Some(0) => t!(locale, "search-nothing", words = words),
        Some(count) if count == page.hits.len() || page.hits.is_empty() => {
            t!(locale, "search-all", words = words, count = count)
        }
        Some(count) => t!(
            locale,
            "search-some",
            words = words,
            count = count,
            first = first,
            last = first + page.hits.len() - 1
        ),
    }
}

/// The query for a heading. `from:` and `in:` are left out, because they may hold ids.
fn words_of(typed: &str) -> String {
    let names_something = |query: &Query| !(query.from.is_empty() && query.channels.is_empty());
    let query = Query::parse(typed).ok();
    let query = query.filter(|query| names_something(query) && query.has_words());
    let words = query.as_ref().map_or(typed, |query| &query.text);
    shorten(&words.replace('\n', " "), CHARS_IN_HEADING).into_owned()
}

fn summary(person: &Person, hit: &Hit) -> SlackBlock {
    let locale = person.locale;
    let mut spans = Vec::new();
    if hit.bookmark.is_some() {
        spans.push(Span::Plain("🔖 "));
    }
    // A title that was cut from a long first line would say the excerpt's words again.
    let cut_title = hit.title.strip_suffix('…');
    let is_repeated = cut_title.is_some_and(|start| hit.excerpt.text.starts_with(start));
    if !is_repeated && !hit.title.is_empty() {
        spans.push(Span::Bold(&hit.title));
        if !hit.excerpt.text.is_empty() {
            spans.push(Span::Plain("\n"));
        }
    }
    for (piece, is_match) in hit.excerpt.pieces() {
        spans.push(if is_match {
            Span::Bold(piece)
        } else {
            Span::Plain(piece)
        });
    }

    let mut details = Vec::new();
    match hit.matched {
        Match::AllWords => {}
        Match::SomeWords => details.push(t!(locale, "search-partial")),
        Match::Meaning => details.push(t!(locale, "search-by-meaning")),
    }
    details.extend(hit.author_name.iter().map(|name| format!("@{name}")));
    details.push(locale.date(person.zone.date(hit.at)));
    if hit.channel.is_none() {
        details.push(t!(locale, "note-private"));
    }
    let details = format!("\n{}", details.join(" · "));
    spans.push(Span::Italic(&details));
    spans.extend(hit.channel.iter().flat_map(said_in));
    blocks::rich(spans)
}

fn buttons(person: &Person, hit: &Hit) -> SlackBlock {
    let locale = person.locale;
    let mut buttons = Vec::new();
    if let Some(note) = hit.note {
        let label = t!(locale, "note-open");
        buttons.push(blocks::button(&label, notes::action::READ, note));
    }
    if let Some(link) = &hit.link {
        buttons.push(blocks::link_button(&t!(locale, "bookmark-go"), link));
    }
    match (hit.bookmark, hit.post) {
        (Some(bookmark), _) => buttons.push(remark_button(locale, bookmark)),
        (None, Some(post)) => buttons.push(bookmark_button(locale, post)),
        (None, None) => {}
    }
    if person.role == Role::Admin {
        buttons.extend(hit.post.map(|post| remove_button(locale, post)));
    }
    blocks::actions(buttons)
}

fn page_buttons(
    locale: Locale,
    asked: &Asked,
    page: &Page,
    surface: Surface,
) -> Option<SlackBlock> {
    let button = |label: &'static str, page: u16| {
        let action = format!("{}#{label}", surface.page_action());
        let typed = asked.typed.clone();
        blocks::button(&t!(locale, label), &action, Asked { page, typed })
    };
    let previous = asked.page.checked_sub(1);
    let next = asked.page.checked_add(1).filter(|_| page.has_more);
    let mut buttons = Vec::new();
    buttons.extend(previous.map(|page| button("button-previous", page)));
    buttons.extend(next.map(|page| button("button-next", page)));
    (!buttons.is_empty()).then(|| blocks::actions(buttons))
}

/// Each button opens its note in place of the one that is open.
pub fn related(locale: Locale, related: &[RelatedNote]) -> Vec<SlackBlock> {
    if related.is_empty() {
        return Vec::new();
    }
    let buttons = related.iter().map(|note| {
        let action = format!("{}#{}", notes::action::READ, note.id);
        blocks::button(&note.title, &action, format!("{} 0", note.id))
    });
    vec![
        blocks::divider(),
        blocks::context(&t!(locale, "search-related")),
        blocks::actions(buttons),
    ]
}
