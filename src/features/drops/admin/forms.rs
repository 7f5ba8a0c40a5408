//! The modals of the Drops page. A field's name is the one that refusals point at.

use chrono::NaiveDate;
use slack_morphism::prelude::*;

use super::action;
use crate::{
    clock::Time,
    features::drops::{
        CouponDrop,
        announcement::{self, days},
        manage::MAX_TITLE_CHARS,
    },
    i18n::Locale,
    ids::UserId,
    slack::blocks,
    t,
    workspace::Settings,
};

const MENTIONS_PER_BLOCK: usize = 150;
const MAX_MENTIONS: usize = 3000;
const VALUE: &str = "value";

/// The form that edits `drop`, or creates one.
pub fn plan(locale: Locale, drop: Option<&CouponDrop>) -> SlackModalView {
    let title = blocks::text_input(VALUE, drop.map_or("", |drop| &drop.title))
        .with_max_length(MAX_TITLE_CHARS as u64);
    let kinds = vec![
        SlackConversationFilterInclude::Public,
        SlackConversationFilterInclude::Private,
    ];
    let channel = SlackBlockConversationsSelectElement::new()
        .with_action_id(VALUE.into())
        .with_filter(SlackBlockConversationFilter::new().with_include(kinds))
        .opt_initial_conversation(
            drop.and_then(|drop| Some(drop.channel.as_ref()?.0.clone().into())),
        );
    let period = drop.and_then(CouponDrop::period);
    let mut inputs = vec![
        blocks::input("title", &t!(locale, "drops-title"), title).into(),
        quantity(locale, "drops-quantity", drop.map(|drop| drop.quantity)),
        optional(
            locale,
            "channel",
            ["drops-channel", "drops-channel-hint"],
            channel,
        ),
        optional(
            locale,
            "opens_at",
            ["drops-opens", "drops-opens-hint"],
            moment(drop.map(|drop| drop.opens_at)),
        ),
        closing(locale, drop.and_then(|drop| drop.closes_at)),
        optional(
            locale,
            "shared_from",
            ["drops-from", "drops-from-hint"],
            day(period.map(|period| period.from)),
        ),
        optional(
            locale,
            "shared_to",
            ["drops-to", "drops-to-hint"],
            day(period.map(|period| period.to)),
        ),
    ];
    inputs.extend(code_list(
        locale,
        if drop.is_some() {
            "drops-codes-replace"
        } else {
            "drops-codes-hint"
        },
    ));
    match drop {
        Some(_) => form(locale, action::EDIT, "drops-edit", inputs),
        None => form(locale, action::CREATE, "drops-new", inputs),
    }
}

pub fn extend(locale: Locale, drop: &CouponDrop) -> SlackModalView {
    form(
        locale,
        action::EXTEND,
        "drops-extend",
        vec![blocks::words(&drop.title), closing(locale, drop.closes_at)],
    )
}

pub fn top_up(locale: Locale, drop: &CouponDrop) -> SlackModalView {
    let mut inputs = vec![
        blocks::words(&drop.title),
        quantity(locale, "drops-new-total", Some(drop.quantity)),
    ];
    if drop.own_codes {
        inputs.push(blocks::context(&t!(
            locale,
            "drops-spare",
            spare = drop.stock - drop.quantity
        )));
        inputs.extend(code_list(locale, "drops-codes-more"));
    }
    form(locale, action::TOP_UP, "drops-top-up", inputs)
}

pub fn reopen(locale: Locale, drop: &CouponDrop) -> SlackModalView {
    let mut inputs = vec![
        blocks::words(&t!(
            locale,
            "drops-review-about",
            title = &drop.title,
            issued = drop.issued
        )),
        quantity(locale, "drops-still-to-give", None),
        closing(locale, drop.closes_at),
    ];
    if drop.own_codes {
        inputs.extend(code_list(locale, "drops-codes-more"));
    }
    form(locale, action::REOPEN, "drops-reopen", inputs)
}

pub fn preview(locale: Locale, settings: &Settings, drop: &CouponDrop) -> SlackModalView {
    blocks::dialog(
        locale,
        &t!(locale, "drops-preview"),
        announcement::content(settings, drop).blocks,
    )
}

pub fn audience(locale: Locale, drop: &CouponDrop, people: &[UserId]) -> SlackModalView {
    let period = drop
        .period()
        .map(|period| days(locale, period))
        .unwrap_or_default();
    let mut view = vec![blocks::words(&t!(
        locale,
        "drops-audience-about",
        count = people.len(),
        period = period
    ))];
    let shown = &people[..people.len().min(MAX_MENTIONS)];
    view.extend(
        shown
            .chunks(MENTIONS_PER_BLOCK)
            .map(|some| blocks::section(&mentions(some))),
    );
    if shown.len() < people.len() {
        view.push(blocks::context(&t!(
            locale,
            "drops-audience-more",
            id = drop.id.to_string()
        )));
    }
    if !drop.is_before_opening() {
        view.push(blocks::context(&t!(locale, "drop-audience-frozen")));
        return blocks::dialog(locale, &t!(locale, "drops-audience"), view);
    }
    let picker = || SlackBlockMultiUsersSelectElement::new().with_action_id(VALUE.into());
    view.push(optional(
        locale,
        "add",
        ["drops-add", "drops-add-hint"],
        picker(),
    ));
    view.push(optional(
        locale,
        "remove",
        ["drops-remove", "drops-remove-hint"],
        picker(),
    ));
    form(locale, action::AUDIENCE, "drops-audience", view)
}

fn mentions(people: &[UserId]) -> String {
    let mentions: Vec<String> = people.iter().map(|id| format!("<@{id}>")).collect();
    mentions.join(" ")
}

fn form(
    locale: Locale,
    callback: &str,
    title: &'static str,
    inputs: Vec<SlackBlock>,
) -> SlackModalView {
    blocks::form(
        locale,
        callback,
        &t!(locale, title),
        &t!(locale, "button-save"),
        inputs,
    )
}

fn optional(
    locale: Locale,
    field: &str,
    [label, hint]: [&'static str; 2],
    element: impl Into<SlackInputBlockElement>,
) -> SlackBlock {
    let hint = blocks::hint(&t!(locale, hint));
    blocks::input(field, &t!(locale, label), element)
        .with_hint(hint)
        .with_optional(true)
        .into()
}

fn quantity(locale: Locale, label: &'static str, initial: Option<i64>) -> SlackBlock {
    let number = SlackBlockNumberInputElement::new(false).with_action_id(VALUE.into());
    blocks::input(
        "quantity",
        &t!(locale, label),
        number.opt_initial_value(initial.map(|n| n.to_string())),
    )
    .into()
}

fn closing(locale: Locale, initial: Option<Time>) -> SlackBlock {
    optional(
        locale,
        "closes_at",
        ["drops-closes", "drops-closes-hint"],
        moment(initial),
    )
}

fn moment(initial: Option<Time>) -> SlackBlockDateTimePickerElement {
    let initial = initial
        .and_then(|time| SlackUtcDateTime::from_second(time.timestamp()).ok())
        .map(SlackDateTime);
    SlackBlockDateTimePickerElement::new()
        .with_action_id(VALUE.into())
        .opt_initial_date_time(initial)
}

fn day(initial: Option<NaiveDate>) -> SlackBlockDatePickerElement {
    SlackBlockDatePickerElement::new()
        .with_action_id(VALUE.into())
        .opt_initial_date(initial.map(|day| day.to_string()))
}

fn code_list(locale: Locale, hint: &'static str) -> [SlackBlock; 2] {
    let file = SlackBlockFileInputElement::new()
        .with_action_id(VALUE.into())
        .with_max_files(1);
    [
        optional(locale, "codes", ["drops-codes", hint], file),
        optional(
            locale,
            "column",
            ["drops-column", "drops-column-hint"],
            blocks::text_input(VALUE, ""),
        ),
    ]
}
