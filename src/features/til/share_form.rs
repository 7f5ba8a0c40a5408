//! What Share asks first: where, and which attachments and private quotes to include.

use std::collections::HashSet;

use futures::future::join_all;
use slack_morphism::prelude::*;

use super::{Note, action, left_out};
use crate::{
    i18n::Locale,
    ids::ChannelId,
    ingress::Form,
    slack::{
        blocks::{self, Choice, Span},
        markup::Names,
    },
    t,
    workspace::Ctx,
};

pub(super) const CHANNEL_FIELD: &str = "channel";
/// Slack's limit for one set of checkboxes.
const CHOICES_IN_A_SET: usize = 10;
/// Whatever a note has beyond these is left out, since the author has not seen it.
const MOST_LISTED: usize = 100;
/// Quotes from further channels count as private.
const MOST_LOOKUPS: usize = 10;
const LABEL_CHARS: usize = 70;

/// Something in a note that its author may not mean to publish.
pub(super) struct Item {
    /// A file's id, or a quote's place.
    pub id: String,
    label: String,
    included_at_first: bool,
}

/// The note's quotes from conversations not known to be public, and its files.
pub(super) async fn items(ctx: &Ctx, note: &Note) -> Vec<Item> {
    let (body, files) = note.whole();
    let forwards = left_out::forwards(&body);
    let mut seen = HashSet::new();
    let channels = forwards
        .iter()
        .map(left_out::Forward::channel)
        .filter(|id| seen.insert(id.clone()));
    let channels: Vec<ChannelId> = channels.take(MOST_LOOKUPS).collect();
    let answers = join_all(channels.iter().map(|id| ctx.slack.channel(id))).await;
    let public: HashSet<_> = answers
        .into_iter()
        .flatten()
        .filter(|it| it.is_public())
        .map(|it| it.id)
        .collect();

    let quotes = forwards
        .into_iter()
        .filter(|forward| !public.contains(&forward.channel()))
        .map(|forward| Item {
            label: format!("💬 {}", forward.quote.excerpt(&Names::new(), LABEL_CHARS)),
            id: forward.place,
            included_at_first: false,
        });
    let files = files.into_iter().map(|file| Item {
        label: format!("📎 {}", file.name),
        id: file.id.0,
        included_at_first: true,
    });
    let mut seen = HashSet::new();
    quotes
        .chain(files)
        .filter(|item| seen.insert(item.id.clone()))
        .collect()
}

pub(super) fn form(
    locale: Locale,
    note: &Note,
    channels: &[(ChannelId, String)],
    items: &[Item],
) -> SlackModalView {
    let choices = channels
        .iter()
        .map(|(id, name)| blocks::choice(&format!("#{name}"), id))
        .collect();
    let first = channels.first().map_or("", |(id, _)| &id.0);
    let mut view = vec![
        blocks::rich([Span::Bold(&note.title)]),
        blocks::input(
            CHANNEL_FIELD,
            &t!(locale, "share-channel"),
            blocks::select("value", choices, first),
        )
        .into(),
    ];
    let listed = &items[..items.len().min(MOST_LISTED)];
    view.extend(
        listed
            .chunks(CHOICES_IN_A_SET)
            .enumerate()
            .map(|(index, set)| checkboxes(locale, index, set)),
    );
    if !items.is_empty() {
        view.push(blocks::context(&t!(
            locale,
            "share-include-about",
            unlisted = items.len() - listed.len()
        )));
    }
    let share = t!(locale, "note-share");
    blocks::form(locale, action::SHARE, &share, &share, view)
        .with_private_metadata(note.id.to_string())
}

fn checkboxes(locale: Locale, index: usize, items: &[Item]) -> SlackBlock {
    let choice = |item: &Item| {
        let Choice { text, value, .. } = blocks::choice(&item.label, &item.id);
        SlackBlockChoiceItem::new(SlackBlockText::from(text), value)
    };
    let included: Vec<_> = items
        .iter()
        .filter(|item| item.included_at_first)
        .map(choice)
        .collect();
    let boxes = SlackBlockCheckboxesElement::new(items.iter().map(choice).collect())
        .with_action_id("value".into())
        .opt_initial_options(Some(included).filter(|included| !included.is_empty()));
    blocks::input(&set_field(index), &t!(locale, "share-include"), boxes)
        .with_optional(true)
        .into()
}

fn set_field(index: usize) -> String {
    format!("include-{index}")
}

/// The ids of the items that were not ticked. `None` if the form listed none of them, as one left
/// open may not.
pub(super) fn unticked(form: &Form, items: &[Item]) -> Option<HashSet<String>> {
    let sets = 0..MOST_LISTED / CHOICES_IN_A_SET;
    let ticked: HashSet<String> = sets
        .flat_map(|index| form.many::<String>(&set_field(index)))
        .collect();
    let unticked = items
        .iter()
        .map(|item| item.id.clone())
        .filter(|id| !ticked.contains(id));
    (items.is_empty() || form.has(&set_field(0))).then(|| unticked.collect())
}
