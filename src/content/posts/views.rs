//! What several features show beside a post.

use slack_morphism::prelude::SlackBlockButtonElement;

use super::PostId;
use crate::{
    i18n::Locale,
    ids::ChannelId,
    slack::blocks::{self, Span},
    t,
};

pub mod action {
    /// Its value is a `PostId`. The archive handles it.
    pub const BOOKMARK: &str = "archive:post";
    /// Its value is a `PostId`.
    pub const REMOVE: &str = "posts:remove";
    /// The button that asks for a message's link, and the form that it opens.
    pub const REMOVE_BY_LINK: &str = "posts:remove-by-link";
}

/// Ends a line of details with the channel. A DM is left out, since Slack has no name for it.
pub fn said_in(channel: &ChannelId) -> impl Iterator<Item = Span<'_>> {
    let is_dm = channel.0.starts_with('D');
    let spans = [Span::Italic(" · "), Span::Channel(channel)];
    (!is_dm).then_some(spans).into_iter().flatten()
}

pub fn bookmark_button(locale: Locale, id: PostId) -> SlackBlockButtonElement {
    blocks::button(&t!(locale, "search-bookmark"), action::BOOKMARK, id)
}

/// For admins.
pub fn remove_button(locale: Locale, id: PostId) -> SlackBlockButtonElement {
    let button = blocks::button(&t!(locale, "post-remove"), action::REMOVE, id);
    blocks::confirmed(locale, button, &t!(locale, "post-remove-about"))
}

/// For admins.
pub fn remove_by_link_button(locale: Locale) -> SlackBlockButtonElement {
    blocks::button(&t!(locale, "post-remove-title"), action::REMOVE_BY_LINK, "")
}
