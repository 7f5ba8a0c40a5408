//! Drawing the tab.

use std::collections::BTreeSet;

use slack_morphism::prelude::*;

use super::{
    BookmarkId, TAB, action,
    listing::{self, Choice, Kind, Line},
};
use crate::{
    error::Result,
    features::{
        search,
        til::{
            Listed,
            views::{headline, note_row},
        },
    },
    home::{self, Place},
    i18n::Locale,
    ids::ChannelId,
    slack::{
        blocks::{self, Span},
        markup::{Markdown, utf16_len},
    },
    t,
    workspace::{Ctx, Person},
};

/// Slack's limits for a menu.
const MOST_OPTIONS: usize = 100;
const LONGEST_OPTION_VALUE: usize = 150;

/// Where the search box leads: to the archive filtered by a lone `#tag`, or else to a search.
pub fn place_for(typed: &str) -> Place {
    let is_one_tag = typed.starts_with('#') && !typed.contains(char::is_whitespace);
    let tag = Markdown::from_plain(typed)
        .tags()
        .pop()
        .filter(|_| is_one_tag);
    let words = Some(typed.to_owned()).filter(|typed| tag.is_none() && !typed.is_empty());
    Place {
        tab: TAB.into(),
        state: Choice {
            tag,
            words,
            ..Choice::default()
        }
        .to_state(),
    }
}

pub async fn draw(ctx: Ctx, person: Person, state: String) -> Result<Vec<SlackBlock>> {
    let (locale, choice) = (
        person.locale,
        serde_json::from_str::<Choice>(&state).unwrap_or_default(),
    );
    let mut view = vec![search::search_box(
        locale,
        choice.words.as_deref().unwrap_or_default(),
    )];
    if let Some(words) = &choice.words {
        view.push(blocks::actions([home::link(
            &t!(locale, "search-back"),
            TAB,
            "back",
            "",
        )]));
        view.extend(search::results_on_home(&ctx, &person, words).await?);
        return Ok(view);
    }
    let page = listing::page(&ctx, &person, &choice).await?;
    view.extend(filters(locale, &choice, &page.lines));
    if page.lines.is_empty() {
        let filtered = choice.kind.is_some() || choice.tag.is_some();
        view.push(blocks::context(&t!(
            locale,
            if filtered {
                "archive-none-match"
            } else {
                "archive-empty"
            }
        )));
    }
    view.reserve(2 * page.lines.len() + 1);
    view.extend(
        page.lines
            .into_iter()
            .flat_map(|line| row(&ctx, &person, line)),
    );
    let turn = |label, cursor| {
        home::link(
            &t!(locale, label),
            TAB,
            label,
            Choice {
                cursor: Some(cursor),
                ..choice.clone()
            }
            .to_state(),
        )
    };
    let newer = page.newer.map(|cursor| turn("button-previous", cursor));
    let older = page.older.map(|cursor| turn("button-next", cursor));
    if newer.is_some() || older.is_some() {
        view.push(blocks::actions(newer.into_iter().chain(older)));
    }
    Ok(view)
}

/// The menu of tags offers those on this page, since listing all of a person's would read all of
/// their notes.
fn filters(locale: Locale, choice: &Choice, lines: &[Line]) -> Option<SlackBlock> {
    let state = |kind, tag: Option<&String>| {
        Choice {
            kind,
            tag: tag.cloned(),
            ..Choice::default()
        }
        .to_state()
    };
    let (kind, tag) = (choice.kind, choice.tag.as_ref());
    let menu = |name, options: Vec<blocks::Choice>| {
        let fitting = options
            .into_iter()
            .filter(|option| utf16_len(&option.value) <= LONGEST_OPTION_VALUE);
        let options: Vec<_> = fitting.take(MOST_OPTIONS).collect();
        (options.len() > 1)
            .then(|| blocks::select(&format!("{TAB}#{name}"), options, &state(kind, tag)))
    };
    let kinds = [
        ("archive-everything", None),
        ("archive-notes", Some(Kind::Notes)),
        ("archive-bookmarks", Some(Kind::Bookmarks)),
    ];
    let kinds = kinds.map(|(label, kind)| blocks::choice(&t!(locale, label), state(kind, tag)));
    let others: BTreeSet<&String> = lines
        .iter()
        .flat_map(|line| &line.tags.0)
        .filter(|other| Some(*other) != tag)
        .collect();
    let mut tags = vec![blocks::choice(
        &t!(locale, "archive-all-tags"),
        state(kind, None),
    )];
    tags.extend(
        tag.into_iter()
            .chain(others)
            .map(|tag| blocks::choice(&format!("#{tag}"), state(kind, Some(tag)))),
    );
    let menus: Vec<_> = menu("kind", kinds.into())
        .into_iter()
        .chain(menu("tag", tags))
        .collect();
    (!menus.is_empty()).then(|| blocks::actions(menus))
}

/// Ends a line of details. Slack has no name to show for a DM.
pub fn said_in(channel: &ChannelId) -> impl Iterator<Item = Span<'_>> {
    [Span::Italic(" · "), Span::Channel(channel)]
        .into_iter()
        .filter(|_| !channel.0.starts_with('D'))
}

fn row(ctx: &Ctx, person: &Person, line: Line) -> [SlackBlock; 2] {
    let Some(id) = line.note else {
        return bookmark_row(ctx, person, &line);
    };
    let Line {
        title,
        excerpt,
        tags,
        at: finished_at,
        channel: share_channel,
        ..
    } = line;
    note_row(
        person,
        &Listed {
            id,
            title,
            excerpt,
            tags,
            finished_at,
            share_channel,
        },
    )
}

fn bookmark_row(ctx: &Ctx, person: &Person, line: &Line) -> [SlackBlock; 2] {
    let (locale, id) = (person.locale, BookmarkId(line.id));
    let stand_in = t!(
        locale,
        if line.gone {
            "bookmark-gone"
        } else {
            "bookmark-no-text"
        }
    );
    let mut text = vec![Span::Plain("🔖 ")];
    if line.title.is_empty() {
        text.push(Span::Italic(&stand_in));
    } else {
        text.extend(headline(&line.title, &line.excerpt));
    }
    let remark = line.remark.as_deref().unwrap_or_default();
    if !remark.is_empty() {
        text.extend([Span::Plain("\n✏️ "), Span::Plain(remark)]);
    }
    let date = format!("\n{}", locale.date(person.zone.date(line.at)));
    text.push(Span::Italic(&date));
    text.extend(line.channel.iter().flat_map(said_in));

    let original = line
        .channel
        .as_ref()
        .zip(line.ts.as_ref())
        .map(|(channel, ts)| {
            blocks::link_button(
                &t!(locale, "bookmark-go"),
                &ctx.identity.permalink(channel, ts, line.thread_ts.as_ref()),
            )
        });
    // Slack may hide the message one day, but the note still opens.
    let note = line
        .shared
        .map(|note| blocks::button(&t!(locale, "note-open"), search::action::OPEN, note));
    let remove = blocks::button(&t!(locale, "bookmark-remove"), action::REMOVE, id);
    let buttons = [
        blocks::button(&t!(locale, "bookmark-remark"), action::REMARK, id),
        if remark.is_empty() {
            remove
        } else {
            blocks::confirmed(locale, remove, &t!(locale, "bookmark-remove-question"))
        },
    ];
    [
        blocks::rich(text),
        blocks::actions(note.into_iter().chain(original).chain(buttons)),
    ]
}
