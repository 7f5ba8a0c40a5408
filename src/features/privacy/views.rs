//! The forms that confirm an erasure, and the People page of the Admin tab.

use slack_morphism::prelude::*;

use super::{ERASE_OTHER, ERASE_SELF};
use crate::{
    i18n::Locale,
    ids::UserId,
    slack::{blocks, markup::escape},
    t,
};

pub(super) const MEMBER_FIELD: &str = "member";

pub fn erase_button(locale: Locale) -> SlackBlockButtonElement {
    blocks::button(&t!(locale, "privacy-erase-self"), ERASE_SELF, "")
}

pub(super) fn own_form(locale: Locale) -> SlackModalView {
    form(
        locale,
        ERASE_SELF,
        vec![blocks::words(&t!(locale, "privacy-warning-self"))],
    )
}

/// Slack's member picker leaves out deactivated people, so the id is typed.
pub(super) fn other_form(locale: Locale, id: &str) -> SlackModalView {
    let member = blocks::input(
        MEMBER_FIELD,
        &t!(locale, "privacy-member-id"),
        blocks::text_input("value", id),
    );
    form(
        locale,
        ERASE_OTHER,
        vec![
            blocks::words(&t!(locale, "privacy-warning-other")),
            member.into(),
        ],
    )
}

fn form(locale: Locale, callback: &str, view: Vec<SlackBlock>) -> SlackModalView {
    let erase = t!(locale, "privacy-erase");
    blocks::form(locale, callback, &erase, &erase, view)
}

pub(super) fn page(locale: Locale, leavers: &[(UserId, String)]) -> Vec<SlackBlock> {
    let by_id = blocks::button(&t!(locale, "privacy-erase-by-id"), ERASE_OTHER, "");
    let mut view = vec![blocks::section_with(
        &t!(locale, "privacy-page-about"),
        by_id,
    )];
    for (id, name) in leavers {
        let erase = blocks::button(&t!(locale, "privacy-erase"), ERASE_OTHER, id);
        view.push(blocks::section_with(
            &format!("{} `{id}`", escape(name)),
            erase,
        ));
    }
    view
}

/// The last Home tab that an erased person is sent.
pub(super) fn farewell(locale: Locale, is_complete: bool) -> Vec<SlackBlock> {
    let key = if is_complete {
        "privacy-erased-self"
    } else {
        "privacy-under-way"
    };
    vec![blocks::words(&t!(locale, key))]
}
