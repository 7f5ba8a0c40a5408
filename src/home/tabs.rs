//! The tabs, and the view that shows one of them under the tab bar.

use std::sync::Arc;

use futures::{FutureExt, future::BoxFuture};
use slack_morphism::prelude::SlackBlock;

use super::Place;
use crate::{
    error::Result,
    slack::blocks,
    t,
    workspace::{Ctx, Person, Role},
};

/// Draws the blocks under the tab bar. The string is the tab's own state, such as a page: the value
/// of the [`link`](super::link) that led there. It comes from the client, and an unreadable one
/// means the tab's start.
pub type Draw =
    Arc<dyn Fn(Ctx, Person, String) -> BoxFuture<'static, Result<Vec<SlackBlock>>> + Send + Sync>;

pub fn draw_with<F>(draw: impl Fn(Ctx, Person, String) -> F + Send + Sync + 'static) -> Draw
where
    F: Future<Output = Result<Vec<SlackBlock>>> + Send + 'static,
{
    Arc::new(move |ctx, person, state| draw(ctx, person, state).boxed())
}

#[derive(Clone)]
pub struct Tab {
    /// `home:tab:NAME`
    pub action: &'static str,
    /// The key of its label in the locale files.
    pub label: &'static str,
    /// The lowest role that may see it.
    pub least: Role,
    pub draw: Draw,
}

/// A tab without a button of its own, which people reach by [`go`](super::go) or a link.
#[derive(Clone)]
pub struct Subtab {
    /// `home:tab:NAME`
    pub action: &'static str,
    /// The action of the tab whose button is highlighted meanwhile.
    pub parent: &'static str,
    /// The lowest role that may see it.
    pub least: Role,
    pub draw: Draw,
}

pub(super) struct Tabs {
    /// In the order of the bar. People start on the first.
    pub tabs: Vec<Tab>,
    pub subtabs: Vec<Subtab>,
}

impl Tabs {
    /// The whole view. A place that is unknown, or closed to the person, shows the first tab.
    pub async fn draw(&self, ctx: &Ctx, person: Person, place: &Place) -> Vec<SlackBlock> {
        let locale = person.locale;
        let (highlighted, draw, state) = match self.find(&place.tab, person.role) {
            Some((highlighted, draw)) => (highlighted, draw, place.state.clone()),
            None => (self.tabs[0].action, &self.tabs[0].draw, String::new()),
        };
        let mut view = vec![self.bar(&person, highlighted), blocks::divider()];
        match draw(ctx.clone(), person, state).await {
            Ok(content) => view.extend(content),
            Err(error) => {
                tracing::warn!(%error, tab = highlighted, "could not draw a tab");
                view.push(blocks::words(&error.explain(locale)));
            }
        }
        view
    }

    /// The button to highlight for `action`, and what draws its content.
    fn find(&self, action: &str, role: Role) -> Option<(&'static str, &Draw)> {
        if let Some(tab) = self.tabs.iter().find(|tab| tab.action == action) {
            return (role >= tab.least).then_some((tab.action, &tab.draw));
        }
        let subtab = self.subtabs.iter().find(|subtab| subtab.action == action)?;
        (role >= subtab.least).then_some((subtab.parent, &subtab.draw))
    }

    fn bar(&self, person: &Person, highlighted: &str) -> SlackBlock {
        let allowed = self.tabs.iter().filter(|tab| person.role >= tab.least);
        blocks::actions(allowed.map(|tab| {
            let button = blocks::button(&t!(person.locale, tab.label), tab.action, "");
            if tab.action == highlighted {
                blocks::primary(button)
            } else {
                button
            }
        }))
    }
}
