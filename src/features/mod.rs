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

pub use registry::{ChannelMove, HomeSections, Reaction, Registry};

/// Tabs and admin pages appear in this order.
pub fn registry() -> Registry {
    let mut registry = Registry::default();
    til::register(&mut registry);
    archive::register(&mut registry);
    search::register(&mut registry);
    posts::register(&mut registry);
    drops::register(&mut registry);
    transfer::register(&mut registry);
    privacy::register(&mut registry);
    schedules::register(&mut registry);
    digest::register(&mut registry);
    report::register(&mut registry);
    // These two gather what the features above have registered.
    admin::register(&mut registry);
    upkeep::register(&mut registry);
    crate::home::route(&mut registry.router, &registry.tabs);
    registry
}
