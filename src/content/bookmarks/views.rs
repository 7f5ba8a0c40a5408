//! What other features show of bookmarks, and how they lead to the archive.

use serde::Serialize;
use slack_morphism::prelude::SlackBlockButtonElement;

use super::BookmarkId;
use crate::{home, i18n::Locale, slack::blocks, t};

/// The Home tab that lists a person's bookmarks and earlier notes.
pub const ARCHIVE_TAB: &str = "home:tab:archive";

pub mod action {
    /// The button, whose value is a `BookmarkId`, and the form that it opens.
    pub const REMARK: &str = "archive:remark";
}

pub fn remark_button(locale: Locale, id: BookmarkId) -> SlackBlockButtonElement {
    blocks::button(&t!(locale, "bookmark-remark"), action::REMARK, id)
}

/// The archive's first page: of everything, or of what has `tag`.
pub fn archive_tagged(tag: Option<&str>) -> home::Place {
    /// The part of the tab's state that others may set.
    #[derive(Serialize)]
    struct State<'a> {
        #[serde(skip_serializing_if = "Option::is_none")]
        tag: Option<&'a str>,
    }
    home::Place {
        tab: ARCHIVE_TAB.into(),
        state: serde_json::to_string(&State { tag }).expect("it has no map"),
    }
}
