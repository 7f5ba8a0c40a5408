//! The digest in Block Kit. People's text goes only where Slack reads no markup, so it can notify
//! nobody.

use slack_morphism::prelude::{SlackBlock, SlackModalView, SlackSectionBlock};

use super::{
    ADMIN_PAGE, Edition, action,
    edition::{Entry, period},
    fame,
    gather::Unread,
    store::Digest,
};
use crate::{
    error::Error,
    features::{admin, posts::removal},
    i18n::Locale,
    slack::{
        Content,
        blocks::{self, Span},
        markup::shorten,
    },
    t,
    workspace::Ctx,
};

pub const LISTED_IN_ADMIN: usize = 10;

/// The message in the channel.
pub fn top(ctx: &Ctx, locale: Locale, edition: &Edition, entries: &[Entry]) -> Content {
    let (title, summary) = (t!(locale, "digest-title"), edition.summary(ctx, locale));
    let mut view = vec![blocks::header(&title), blocks::context(&summary)];
    view.extend(listing(locale, entries));
    if !edition.hall_of_fame.is_empty() {
        let (heading, lines) = (
            t!(locale, "digest-hall-of-fame"),
            fame::lines(locale, &edition.hall_of_fame).join("\n"),
        );
        view.extend([
            blocks::divider(),
            blocks::rich([Span::Bold(&heading), Span::Plain("\n"), Span::Plain(&lines)]),
        ]);
    }
    if edition.posts.len() > entries.len() {
        view.push(blocks::context(&t!(
            locale,
            "digest-more",
            count = edition.posts.len() - entries.len()
        )));
    }
    Content::new(&format!("{title}: {summary}"), view)
}

/// A message in its thread.
pub fn page(locale: Locale, entries: &[Entry]) -> Content {
    Content::new(&t!(locale, "digest-continued"), listing(locale, entries))
}

fn listing(locale: Locale, entries: &[Entry]) -> Vec<SlackBlock> {
    if entries.is_empty() {
        return vec![blocks::rich([Span::Italic(&t!(
            locale,
            "digest-withdrawn"
        ))])];
    }
    let mut view = Vec::new();
    for group in entries.chunk_by(|a, b| a.post.channel == b.post.channel) {
        view.push(blocks::section(&format!("*<#{}>*", group[0].post.channel)));
        view.extend(group.iter().flat_map(|entry| row(locale, entry)));
    }
    view
}

fn row(locale: Locale, entry: &Entry) -> [SlackBlock; 2] {
    let (title, rest) = entry.headline(locale);
    let rest = if rest.is_empty() {
        rest
    } else {
        format!("\n{rest}")
    };
    let bookmark = blocks::button(
        &t!(locale, "digest-bookmark"),
        action::BOOKMARK,
        entry.post.id,
    );
    let byline = SlackSectionBlock::new().with_text(blocks::plain(&entry.byline(), 150).into());
    [
        blocks::rich([
            Span::Link {
                url: &entry.link,
                label: &title,
            },
            Span::Plain(&rest),
        ]),
        byline.with_accessory(bookmark.into()).into(),
    ]
}

pub fn unread_notice(locale: Locale, unread: &[Unread]) -> Content {
    let reason = |error: &Error| match error {
        Error::Refused { .. } => error.explain(locale),
        Error::Fault(_) => error.to_string(),
    };
    let reasons: Vec<String> = unread
        .iter()
        .map(|unread| format!(": {}\n", shorten(&reason(&unread.error), 150)))
        .collect();
    let lines = unread
        .iter()
        .zip(&reasons)
        .flat_map(|(unread, why)| [Span::Channel(&unread.source.channel), Span::Plain(why)]);
    let summary = t!(locale, "digest-unread", count = unread.len());
    Content::new(&summary, vec![blocks::words(&summary), blocks::rich(lines)])
}

pub fn refused_notice(locale: Locale, refusal: &Error) -> Content {
    Content::words(&t!(
        locale,
        "digest-refused",
        reason = refusal.explain(locale)
    ))
}

/// One of the digest's messages at a time, in the language of channel posts.
pub fn preview(ctx: &Ctx, locale: Locale, edition: &Edition, number: usize) -> SlackModalView {
    let (pages, posted_in): (Vec<_>, _) = (edition.pages().collect(), ctx.settings().locale);
    let number = number.min(pages.len() - 1);
    let mut view = vec![blocks::context(&t!(
        locale,
        "digest-preview-about",
        page = number + 1,
        pages = pages.len()
    ))];
    if ctx.settings().digest_channel.is_none() {
        view.push(blocks::words(&t!(locale, "digest-admin-no-channel")));
    }
    view.extend(match number {
        _ if edition.posts.is_empty() => vec![blocks::words(&t!(locale, "digest-empty"))],
        0 => top(ctx, posted_in, edition, pages[0]).blocks,
        _ => page(posted_in, pages[number]).blocks,
    });
    let turns = [
        ("button-previous", number.checked_sub(1)),
        (
            "button-next",
            Some(number + 1).filter(|next| *next < pages.len()),
        ),
    ];
    let turn = |(label, to): (&'static str, Option<usize>)| {
        Some(blocks::button(
            &t!(locale, label),
            &format!("{}#{label}", action::PREVIEW),
            to?,
        ))
    };
    if pages.len() > 1 {
        view.push(blocks::actions(turns.into_iter().filter_map(turn)));
    }
    blocks::dialog(locale, &t!(locale, "digest-preview"), view)
}

/// `digests` has one more than is shown, if there are more.
pub fn admin_page(ctx: &Ctx, locale: Locale, digests: &[Digest]) -> Vec<SlackBlock> {
    let about = match &ctx.settings().digest_channel {
        Some(channel) => t!(
            locale,
            "digest-admin-about",
            channel = format!("<#{channel}>")
        ),
        None => t!(locale, "digest-admin-no-channel"),
    };
    let tools = [
        blocks::button(&t!(locale, "digest-preview"), action::PREVIEW, 0),
        blocks::button(&t!(locale, "post-remove-title"), removal::BY_LINK, ""),
    ];
    let mut view = vec![
        blocks::section(&about),
        blocks::actions(tools),
        blocks::header(&t!(locale, "digest-past")),
    ];
    if digests.is_empty() {
        view.push(blocks::context(&t!(locale, "digest-none-yet")));
    }
    view.extend(digests.iter().take(LISTED_IN_ADMIN).map(|digest| {
        let key = if digest.delivered {
            "digest-listed"
        } else {
            "digest-listed-undelivered"
        };
        let line = t!(
            locale,
            key,
            period = period(ctx, locale, digest.starts_at, digest.ends_at),
            posts = digest.posts
        );
        blocks::section_with(
            &line,
            blocks::button(&t!(locale, "digest-get-file"), action::FILE, digest.id),
        )
    }));
    if digests.len() > LISTED_IN_ADMIN {
        let older = admin::link(
            &t!(locale, "button-next"),
            ADMIN_PAGE,
            "older",
            digests[LISTED_IN_ADMIN - 1].id,
        );
        view.push(blocks::actions([older]));
    }
    view
}
