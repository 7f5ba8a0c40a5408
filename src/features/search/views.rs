//! The search box and the results.

use slack_morphism::prelude::*;

use super::{Hit, action};
use crate::{
    features::{archive, posts},
    i18n::Locale,
    slack::blocks::{self, Span},
    t,
    workspace::{Person, Role},
};

/// Pressing Enter in it shows the results on the archive tab.
pub fn search_box(locale: Locale, words: &str) -> SlackBlock {
    let input = blocks::text_input(action::WORDS, words)
        .with_placeholder(blocks::plain(&t!(locale, "search-hint"), 150));
    // Slack keeps what was typed in a block for as long as its id stays, and makes up new ids where
    // there are none.
    let mut block =
        blocks::input("", &t!(locale, "search-label"), input).with_dispatch_action(true);
    block.block_id = None;
    block.into()
}

/// A hit past `limit` only tells that there are more.
pub(super) fn results(person: &Person, words: &str, hits: &[Hit], limit: usize) -> Vec<SlackBlock> {
    let (locale, count) = (person.locale, hits.len().min(limit));
    let heading = match hits.len() {
        0 => t!(locale, "search-nothing", words = words),
        more if more > limit => t!(locale, "search-best", words = words, count = count),
        _ => t!(locale, "search-all", words = words, count = count),
    };
    let rows = hits[..count]
        .iter()
        .flat_map(|hit| [summary(person, hit), buttons(person, hit)]);
    [blocks::rich([Span::Italic(&heading)])]
        .into_iter()
        .chain(rows)
        .collect()
}

fn summary(person: &Person, Hit { found, excerpt, .. }: &Hit) -> SlackBlock {
    let locale = person.locale;
    let mut text = vec![Span::Plain(if found.bookmark.is_some() {
        "🔖 "
    } else {
        ""
    })];
    // A title that was cut from a long first line would say the excerpt's words again.
    let repeats = found
        .title
        .strip_suffix('…')
        .is_some_and(|start| excerpt.to_string().starts_with(start));
    if !repeats && !found.title.is_empty() {
        text.extend([
            Span::Bold(&found.title),
            Span::Plain(if excerpt.0.is_empty() { "" } else { "\n" }),
        ]);
    }
    text.extend(excerpt.0.iter().map(|(piece, is_match)| {
        if *is_match {
            Span::Bold(piece)
        } else {
            Span::Plain(piece)
        }
    }));
    let author = found
        .author_name
        .as_ref()
        .map(|name| format!("@{name} · "))
        .unwrap_or_default();
    let (details, private) = (
        format!("\n{author}{}", locale.date(person.zone.date(found.at))),
        t!(locale, "note-private"),
    );
    text.push(Span::Italic(&details));
    match &found.channel {
        Some(channel) => text.extend(archive::said_in(channel)),
        None => text.extend([Span::Italic(" · "), Span::Italic(&private)]),
    }
    blocks::rich(text)
}

fn buttons(person: &Person, Hit { found, link, .. }: &Hit) -> SlackBlock {
    let locale = person.locale;
    let buttons = [
        found
            .note
            .map(|id| blocks::button(&t!(locale, "note-open"), action::OPEN, id)),
        link.as_ref()
            .map(|link| blocks::link_button(&t!(locale, "bookmark-go"), link)),
        match found.bookmark {
            Some(id) => Some(blocks::button(
                &t!(locale, "bookmark-remark"),
                archive::action::REMARK,
                id,
            )),
            None => found.post.map(|id| {
                blocks::button(&t!(locale, "search-bookmark"), archive::action::POST, id)
            }),
        },
        found
            .post
            .filter(|_| person.role == Role::Admin)
            .map(|id| posts::remove_button(locale, id)),
    ];
    blocks::actions(buttons.into_iter().flatten())
}
