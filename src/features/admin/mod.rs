//! The Admin tab: first-time setup, and the pages that other features add.

mod handlers;
pub mod settings;
mod views;

use std::sync::Arc;

use slack_morphism::prelude::SlackBlock;

use super::Registry;
use crate::{
    error::Result,
    home::{
        self, Tab,
        admin::{Page, TAB},
    },
    workspace::{Ctx, Person, Role},
};

/// Registered after the features that have pages.
pub fn register(registry: &mut Registry) {
    let setup = Page {
        name: "setup",
        label: "admin-page-setup",
        draw: home::draw_with(handlers::setup_page),
    };
    let audit = Page {
        name: "audit",
        label: "admin-page-audit",
        draw: home::draw_with(handlers::audit_page),
    };
    let pages: Arc<[Page]> = [setup]
        .into_iter()
        .chain(registry.admin_pages.drain(..))
        .chain([audit])
        .collect();
    let draw = home::draw_with(move |ctx, person, state| draw(ctx, person, state, pages.clone()));
    registry.tabs.push(Tab {
        action: TAB,
        label: "tab-admin",
        least: Role::Admin,
        draw,
    });
    registry
        .router
        .action(views::OPEN_SETUP, Role::Admin, handlers::open_setup);
    registry
        .router
        .submission(views::SETUP_FORM, Role::Admin, handlers::save_setup);
    registry.on_channel_moved(settings::follow_channel_move);
}

/// The state is the page's name, a colon, and that page's own state.
async fn draw(
    ctx: Ctx,
    person: Person,
    state: String,
    pages: Arc<[Page]>,
) -> Result<Vec<SlackBlock>> {
    let (name, state) = state.split_once(':').unwrap_or_default();
    let chosen = pages
        .iter()
        .find(|page| page.name == name)
        .unwrap_or(&pages[0]);
    let mut view = vec![views::page_bar(person.locale, &pages, chosen)];
    view.extend((chosen.draw)(ctx, person, state.to_owned()).await?);
    Ok(view)
}
