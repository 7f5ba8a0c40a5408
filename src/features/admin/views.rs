//! The Admin tab's own pages and its setup form, in Block Kit.

use slack_morphism::prelude::{
    SlackConversationFilterInclude::{Private, Public},
    *,
};

use crate::{
    home::admin::{Page, link},
    i18n::Locale,
    ids::ChannelId,
    slack::{
        blocks::{self, Span},
        markup::shorten,
    },
    t,
    workspace::{
        Person, Settings,
        audit::Entry,
        settings::{Key, MAX_TECH_CHANNELS, Retention},
    },
};

pub const OPEN_SETUP: &str = "admin:setup";
pub const SETUP_FORM: &str = "admin:setup";

const AUDIT_DETAIL_CHARS: usize = 300;

/// A button for each page.
pub fn page_bar(locale: Locale, pages: &[Page], chosen: &Page) -> SlackBlock {
    let button = |page: &Page| {
        let mark = if page.name == chosen.name { "● " } else { "" };
        let label = format!("{mark}{}", t!(locale, page.label));
        link(&label, page.name, page.name, "")
    };
    blocks::actions(pages.iter().map(button))
}

pub fn setup_page(locale: Locale, settings: &Settings) -> Vec<SlackBlock> {
    if settings.revision == 0 {
        let start = blocks::primary(blocks::button(
            &t!(locale, "admin-setup-start"),
            OPEN_SETUP,
            "",
        ));
        return vec![blocks::section_with(
            &t!(locale, "admin-setup-welcome"),
            start,
        )];
    }
    let channels = |ids: &[ChannelId]| match ids {
        [] => t!(locale, "admin-none"),
        ids => ids
            .iter()
            .map(|id| format!("<#{id}>"))
            .collect::<Vec<_>>()
            .join(" "),
    };
    let retention = match settings.post_retention {
        Retention::Forever => t!(locale, "admin-retention-forever"),
        period => format!("`{period}`"),
    };
    let lines = [
        (
            t!(locale, "admin-tech-channels"),
            channels(&settings.tech_channels),
        ),
        (
            t!(locale, "admin-digest-channel"),
            channels(settings.digest_channel.as_slice()),
        ),
        (t!(locale, "admin-zone"), format!("`{}`", settings.zone)),
        (t!(locale, "admin-language"), language(settings.locale)),
        (t!(locale, "admin-retention"), retention),
    ];
    let summary = lines
        .map(|(label, value)| format!("*{label}*\n{value}"))
        .join("\n\n");
    vec![blocks::section_with(
        &summary,
        blocks::button(&t!(locale, "admin-setup-change"), OPEN_SETUP, ""),
    )]
}

pub fn setup_form(locale: Locale, settings: &Settings) -> SlackModalView {
    let languages = Locale::ALL
        .map(|choice| blocks::choice(&language(choice), choice))
        .to_vec();
    let retention = match settings.post_retention {
        Retention::Forever => String::new(),
        period => period.to_string(),
    };
    let hint = |key| blocks::hint(&t!(locale, key));
    let inputs = [
        blocks::input(
            Key::TechChannels.into(),
            &t!(locale, "admin-tech-channels"),
            tech_channel_picker(&settings.tech_channels),
        )
        .with_hint(hint("admin-tech-channels-hint"))
        .with_optional(true),
        blocks::input(
            Key::DigestChannel.into(),
            &t!(locale, "admin-digest-channel"),
            digest_channel_picker(settings.digest_channel.as_ref()),
        )
        .with_hint(hint("admin-digest-channel-hint"))
        .with_optional(true),
        blocks::input(
            Key::Timezone.into(),
            &t!(locale, "admin-zone"),
            blocks::text_input("value", settings.zone.name()),
        )
        .with_hint(hint("admin-zone-hint")),
        blocks::input(
            Key::Locale.into(),
            &t!(locale, "admin-language"),
            blocks::select("value", languages, settings.locale.into()),
        )
        .with_hint(hint("admin-language-hint")),
        blocks::input(
            Key::PostRetention.into(),
            &t!(locale, "admin-retention"),
            blocks::text_input("value", &retention),
        )
        .with_hint(hint("admin-retention-hint"))
        .with_optional(true),
    ];
    let inputs = inputs.into_iter().map(SlackBlock::from).collect();
    blocks::form(
        locale,
        SETUP_FORM,
        &t!(locale, "admin-page-setup"),
        &t!(locale, "button-save"),
        inputs,
    )
}

fn tech_channel_picker(chosen: &[ChannelId]) -> SlackBlockMultiConversationsSelectElement {
    let chosen: Vec<_> = chosen.iter().map(conversation).collect();
    SlackBlockMultiConversationsSelectElement::new()
        .with_action_id("value".into())
        .with_filter(internal_channels(vec![Public]))
        .with_max_selected_items(MAX_TECH_CHANNELS as u64)
        .opt_initial_conversations(Some(chosen).filter(|chosen| !chosen.is_empty()))
}

fn digest_channel_picker(chosen: Option<&ChannelId>) -> SlackBlockConversationsSelectElement {
    SlackBlockConversationsSelectElement::new()
        .with_action_id("value".into())
        .with_filter(internal_channels(vec![Public, Private]))
        .opt_initial_conversation(chosen.map(conversation))
}

/// Channels of these kinds that are not shared with another company.
fn internal_channels(kinds: Vec<SlackConversationFilterInclude>) -> SlackBlockConversationFilter {
    SlackBlockConversationFilter::new()
        .with_include(kinds)
        .with_exclude_external_shared_channels(true)
}

fn conversation(channel: &ChannelId) -> SlackConversationId {
    SlackConversationId(channel.0.clone())
}

fn language(locale: Locale) -> String {
    t!(locale, "language-name")
}

pub fn audit_page(person: &Person, entries: &[Entry]) -> Vec<SlackBlock> {
    let line = |entry: &Entry| {
        let detail = shorten(&entry.detail, AUDIT_DETAIL_CHARS);
        let by = format!("\n{} · {}", person.moment(entry.at), entry.actor);
        blocks::rich([
            Span::Bold(&entry.action),
            Span::Plain(" "),
            Span::Plain(&detail),
            Span::Italic(&by),
        ])
    };
    [blocks::context(&t!(person.locale, "admin-audit-about"))]
        .into_iter()
        .chain(entries.iter().map(line))
        .collect()
}
