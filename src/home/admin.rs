//! The pages of the Admin tab, which any feature may add and link to.

use slack_morphism::prelude::SlackBlockButtonElement;

use super::{Draw, Place};

pub const TAB: &str = "home:tab:admin";

#[derive(Clone)]
pub struct Page {
    pub name: &'static str,
    /// The key of its label in the locale files.
    pub label: &'static str,
    pub draw: Draw,
}

/// A button that leads to `state` within a page. `name` only keeps the buttons of one block apart.
pub fn link(
    label: &str,
    page: &str,
    name: &str,
    state: impl std::fmt::Display,
) -> SlackBlockButtonElement {
    super::link(label, TAB, name, format!("{page}:{state}"))
}

pub fn place(page: &str, state: impl std::fmt::Display) -> Place {
    Place {
        tab: TAB.into(),
        state: format!("{page}:{state}"),
    }
}
