//! What the bot does for people. Each folder is a feature, and registers itself here.

pub mod admin;
pub mod archive;
pub mod digest;
pub mod drops;
pub mod posts;
pub mod privacy;
mod registry;
pub mod report;
pub mod schedules;
pub mod search;
pub mod til;
pub mod transfer;
mod upkeep;

use std::sync::Arc;

pub use registry::{ChannelMove, HomeSections, NoteSection, Reaction, Registry, Routes};

/// These tabs come first. The others follow in the order of registering.
const LEADING_TABS: [&str; 2] = ["home:tab:today", "home:tab:archive"];

/// The features' state that lasts as long as the pod. `app` builds it once.
pub struct Services {
    pub drops: Arc<drops::Engine>,
    pub search: Arc<search::Search>,
}

/// Collects what every feature offers.
pub fn register(services: &Services) -> Registry {
    let mut registry = Registry::default();

    // First pass: each feature adds its own parts. Admin pages and Home's sections appear in this
    // order.
    til::register(&mut registry);
    archive::register(&mut registry);
    search::register(&mut registry, &services.search);
    posts::register(&mut registry);
    drops::register(&mut registry, &services.drops);
    transfer::register(&mut registry);
    privacy::register(&mut registry);
    schedules::register(&mut registry);
    digest::register(&mut registry);
    report::register(&mut registry);

    // Second pass: the features that show or run what others have added.
    til::gather(&mut registry);
    archive::gather(&mut registry);
    privacy::gather(&mut registry);
    admin::register(&mut registry);
    upkeep::register(&mut registry);
    // Last, since `admin` also reacts to a channel's new id.
    posts::gather(&mut registry);

    registry.tabs.sort_by_key(|tab| tab_rank(tab.action));
    crate::home::route(&mut registry.router, &registry.tabs, &registry.subtabs);
    registry
}

fn tab_rank(action: &str) -> usize {
    let rank = LEADING_TABS.iter().position(|leading| *leading == action);
    rank.unwrap_or(LEADING_TABS.len())
}
