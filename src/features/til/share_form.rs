//! What Share asks first: where, and which attachments and private quotes to include.

use std::collections::HashSet;

use slack_morphism::prelude::*;

use super::action;
use crate::{
    content::notes::{Note, left_out::Forward},
    i18n::Locale,
    ids::ChannelId,
    ingress::Form,
    slack::{
        File,
        blocks::{self, Choice, Span},
        markup::Names,
    },
    t,
};

const CHANNEL_FIELD: &str = "channel";
/// Slack's limit for one set of checkboxes.
const CHOICES_IN_A_SET: usize = 10;
/// Whatever a note has beyond these is left out, since the author has not seen it.
const MAX_LISTED: usize = 100;
const LABEL_CHARS: usize = 70;

/// Something in a note that its author may not mean to publish.
pub struct Item {
    /// A file's id, or a quote's place.
    pub id: String,
    label: String,
    ticked_at_first: bool,
}

impl Item {
    pub fn quote(forward: Forward) -> Self {
        Self {
            label: format!("💬 {}", forward.quote.excerpt(&Names::new(), LABEL_CHARS)),
            id: forward.place,
            ticked_at_first: false,
        }
    }

    pub fn file(file: File) -> Self {
        Self {
            label: format!("📎 {}", file.name),
            id: file.id.0,
            ticked_at_first: true,
        }
    }
}

pub fn form(
    locale: Locale,
    note: &Note,
    channels: &[(ChannelId, String)],
    items: &[Item],
) -> SlackModalView {
    let mut view = vec![
        blocks::rich([Span::Bold(&note.title)]),
        channel_input(locale, channels),
    ];
    let (listed, unlisted) = items.split_at(items.len().min(MAX_LISTED));
    for (index, set) in listed.chunks(CHOICES_IN_A_SET).enumerate() {
        view.push(checkboxes(locale, index, set));
    }
    if !items.is_empty() {
        let about = t!(locale, "share-include-about", unlisted = unlisted.len());
        view.push(blocks::context(&about));
    }
    let share = t!(locale, "note-share");
    blocks::form(locale, action::SHARE, &share, &share, view)
        .with_private_metadata(note.id.to_string())
}

fn channel_input(locale: Locale, channels: &[(ChannelId, String)]) -> SlackBlock {
    let choices = channels
        .iter()
        .map(|(id, name)| blocks::choice(&format!("#{name}"), id))
        .collect();
    let first = channels.first().map_or("", |(id, _)| &id.0);
    let select = blocks::select("value", choices, first);
    blocks::input(CHANNEL_FIELD, &t!(locale, "share-channel"), select).into()
}

fn checkboxes(locale: Locale, index: usize, items: &[Item]) -> SlackBlock {
    let choice = |item: &Item| {
        let Choice { text, value, .. } = blocks::choice(&item.label, &item.id);
        SlackBlockChoiceItem::new(SlackBlockText::from(text), value)
    };
    let ticked: Vec<_> = items
        .iter()
        .filter(|item| item.ticked_at_first)
        .map(choice)
        .collect();
    let boxes = SlackBlockCheckboxesElement::new(items.iter().map(choice).collect())
        .with_action_id("value".into())
        .opt_initial_options((!ticked.is_empty()).then_some(ticked));
    blocks::input(&set_field(index), &t!(locale, "share-include"), boxes)
        .with_optional(true)
        .into()
}

fn set_field(index: usize) -> String {
    format!("include-{index}")
}

pub fn chosen_channel(form: &Form) -> ChannelId {
    form.text(CHANNEL_FIELD).into()
}

/// The ids of the items that were not ticked. `None` if the form asked about none of them, as when
/// it was opened before the note had any.
pub fn unticked(form: &Form, items: &[Item]) -> Option<HashSet<String>> {
    if !items.is_empty() && !form.has(&set_field(0)) {
        return None;
    }
    let sets = 0..MAX_LISTED / CHOICES_IN_A_SET;
    let ticked: HashSet<String> = sets
        .flat_map(|index| form.many::<String>(&set_field(index)))
        .collect();
    let ids = items.iter().map(|item| item.id.clone());
    Some(ids.filter(|id| !ticked.contains(id)).collect())
}
