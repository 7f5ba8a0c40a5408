//! Search over a person's notes and bookmarks, everyone's shared notes and the tech channels'
//! posts.
//!
//! [`terms`] turns a text into a set of terms, and [`query`] turns words into tiers of terms, from
//! the best kind of match to the loosest. The database picks a few candidates by those tiers, and
//! [`rank`] reads and orders them.

mod excerpt;
mod find;
mod handlers;
pub mod index;
mod query;
mod rank;
mod terms;
#[cfg(test)]
mod tests;
mod views;
mod words;

pub use find::{Hit, MAX_RESULTS, find};
pub use handlers::results_on_home;
pub use query::Query;
pub use views::search_box;

use super::Registry;
use crate::workspace::Role::Guest;

pub mod action {
    /// The box on Home.
    pub const WORDS: &str = "search:words";
    pub const OPEN: &str = "search:open";
}

pub fn register(registry: &mut Registry) {
    registry.task(index::keep_current);
    let router = &mut registry.router;
    router.command("search", Guest, handlers::command);
    router.command("검색", Guest, handlers::command);
    router.action(action::WORDS, Guest, handlers::enter);
    router.action(action::OPEN, Guest, handlers::open);
}
