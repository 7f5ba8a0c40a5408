//! The digest in Block Kit. People's text goes only where Slack reads no markup, so it can notify
//! nobody.

use slack_morphism::prelude::{SlackBlock, SlackModalView, SlackSectionBlock};

use super::{
    ADMIN_PAGE, Digest, Edition, action, edition::period, entry::Entry, fame, gather::Unread,
};
use crate::{
    clock::Zone,
    content::posts::views::{bookmark_button, remove_by_link_button},
    error::Error,
    home::admin,
    i18n::Locale,
    slack::{
        Content,
        blocks::{self, Span},
        markup::shorten,
    },
    t,
    workspace::{Settings, entities::preference},
};

const BYLINE_CHARS: usize = 150;
const REASON_CHARS: usize = 150;

/// The message in the channel, which lists `entries`.
pub fn first_message(settings: &Settings, edition: &Edition, entries: &[Entry]) -> Content {
    let locale = settings.locale;
    let title = t!(locale, "digest-title");
    let summary = edition.summary(&settings.zone, locale);
    let mut view = vec![blocks::header(&title), blocks::context(&summary)];
    view.extend(listing(locale, entries));
    if !edition.hall_of_fame.is_empty() {
        let heading = t!(locale, "digest-hall-of-fame");
        let lines = fame::lines(locale, &edition.hall_of_fame).join("\n");
        view.push(blocks::divider());
        view.push(blocks::rich([
            Span::Bold(&heading),
            Span::Plain("\n"),
            Span::Plain(&lines),
        ]));
    }
    if edition.posts.len() > entries.len() {
        let in_thread = edition.posts.len() - entries.len();
        view.push(blocks::context(&t!(
            locale,
            "digest-more",
            count = in_thread
        )));
    }
    Content::new(&format!("{title}: {summary}"), view)
}

/// A message in the first one's thread.
pub fn reply(settings: &Settings, entries: &[Entry]) -> Content {
    let locale = settings.locale;
    Content::new(&t!(locale, "digest-continued"), listing(locale, entries))
}

fn listing(locale: Locale, entries: &[Entry]) -> Vec<SlackBlock> {
    if entries.is_empty() {
        let withdrawn = t!(locale, "digest-withdrawn");
        return vec![blocks::rich([Span::Italic(&withdrawn)])];
    }
    let mut view = Vec::new();
    for group in entries.chunk_by(|a, b| a.post.channel == b.post.channel) {
        view.push(blocks::section(&format!("*<#{}>*", group[0].post.channel)));
        view.extend(group.iter().flat_map(|entry| row(locale, entry)));
    }
    view
}

fn row(locale: Locale, entry: &Entry) -> [SlackBlock; 2] {
    let (title, mut rest) = entry.headline(locale);
    if !rest.is_empty() {
        rest.insert(0, '\n');
    }
    let link = Span::Link {
        url: &entry.link,
        label: &title,
    };
    let byline = SlackSectionBlock::new()
        .with_text(blocks::plain(&entry.byline(), BYLINE_CHARS).into())
        .with_accessory(bookmark_button(locale, entry.post.id).into());
    [blocks::rich([link, Span::Plain(&rest)]), byline.into()]
}

/// Tells an admin which channels were left out, and why.
pub fn unread_notice(locale: Locale, unread: &[Unread]) -> Content {
    let reason = |unread: &Unread| {
        let reason = match &unread.error {
            refusal @ Error::Refused { .. } => refusal.explain(locale),
            fault @ Error::Fault(_) => fault.to_string(),
        };
        format!(": {}\n", shorten(&reason, REASON_CHARS))
    };
    let reasons: Vec<String> = unread.iter().map(reason).collect();
    let lines = unread
        .iter()
        .zip(&reasons)
        .flat_map(|(unread, reason)| [Span::Channel(&unread.channel), Span::Plain(reason)]);
    let summary = t!(locale, "digest-unread", count = unread.len());
    Content::new(&summary, vec![blocks::words(&summary), blocks::rich(lines)])
}

/// Tells an admin why the digest channel cannot be posted to.
pub fn refused_notice(locale: Locale, refusal: &Error) -> Content {
    let reason = refusal.explain(locale);
    Content::words(&t!(locale, "digest-refused", reason = reason))
}

/// One of the digest's messages, in the language of channel posts. Pages count from zero.
pub fn preview(
    settings: &Settings,
    locale: Locale,
    edition: &Edition,
    page: usize,
) -> SlackModalView {
    let pages: Vec<&[Entry]> = edition.pages().collect();
    let last_page = pages.len() - 1;
    let page = page.min(last_page);

    let about = t!(
        locale,
        "digest-preview-about",
        page = page + 1,
        pages = pages.len()
    );
    let mut view = vec![blocks::context(&about)];
    if settings.digest_channel.is_none() {
        view.push(blocks::words(&t!(locale, "digest-admin-no-channel")));
    }
    view.extend(match page {
        _ if edition.posts.is_empty() => vec![blocks::words(&t!(locale, "digest-empty"))],
        0 => first_message(settings, edition, pages[0]).blocks,
        _ => reply(settings, pages[page]).blocks,
    });

    let page_button = |label: &'static str, page: usize| {
        let action = format!("{}#{label}", action::PREVIEW);
        blocks::button(&t!(locale, label), &action, page)
    };
    let mut buttons = Vec::new();
    if page > 0 {
        buttons.push(page_button("button-previous", page - 1));
    }
    if page < last_page {
        buttons.push(page_button("button-next", page + 1));
    }
    if !buttons.is_empty() {
        view.push(blocks::actions(buttons));
    }
    blocks::dialog(locale, &t!(locale, "digest-preview"), view)
}

pub fn admin_page(
    settings: &Settings,
    locale: Locale,
    digests: &[Digest],
    has_older: bool,
) -> Vec<SlackBlock> {
    let about = match &settings.digest_channel {
        Some(channel) => t!(
            locale,
            "digest-admin-about",
            channel = format!("<#{channel}>")
        ),
        None => t!(locale, "digest-admin-no-channel"),
    };
    let tools = [
        blocks::button(&t!(locale, "digest-preview"), action::PREVIEW, 0),
        remove_by_link_button(locale),
    ];
    let mut view = vec![
        blocks::section(&about),
        blocks::actions(tools),
        blocks::header(&t!(locale, "digest-past")),
    ];
    if digests.is_empty() {
        view.push(blocks::context(&t!(locale, "digest-none-yet")));
    }
    for digest in digests {
        view.push(past_digest(&settings.zone, locale, digest));
    }
    if let Some(last) = digests.last().filter(|_| has_older) {
        let older = admin::link(&t!(locale, "button-next"), ADMIN_PAGE, "older", last.id);
        view.push(blocks::actions([older]));
    }
    view
}

fn past_digest(zone: &Zone, locale: Locale, digest: &Digest) -> SlackBlock {
    let key = if digest.delivered {
        "digest-listed"
    } else {
        "digest-listed-undelivered"
    };
    let period = period(zone, locale, digest.starts_at, digest.ends_at);
    let line = t!(locale, key, period = period, posts = digest.posts);
    let get_file = blocks::button(&t!(locale, "digest-get-file"), action::FILE, digest.id);
    blocks::section_with(&line, get_file)
}

/// The section on Today with which a person leaves the hall of fame, or joins it again.
pub fn hall_of_fame_switch(locale: Locale, preferences: &preference::Model) -> SlackBlock {
    let is_on = preferences.hall_of_fame;
    let label = t!(locale, if is_on { "fame-leave" } else { "fame-join" });
    let status = t!(locale, if is_on { "fame-is-on" } else { "fame-is-off" });
    blocks::section_with(
        &status,
        blocks::button(&label, action::HALL_OF_FAME, !is_on),
    )
}
