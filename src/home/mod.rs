//! The Home tab: which tabs there are, which one each person has chosen, and keeping it on their
//! screen.

pub mod admin;
mod entities;
mod publish;
mod state;

use std::sync::Arc;

use futures::{FutureExt, future::BoxFuture};
pub use publish::{refresh, refresh_unhurried};
use slack_morphism::prelude::{SlackBlock, SlackBlockButtonElement};
pub use state::Place;

use crate::{
    error::Result,
    ids::UserId,
    ingress::{Ack, Click, Event, Router},
    slack::blocks,
    sql,
    workspace::{Ctx, Person, Role},
};

const ACTION_PREFIX: &str = "home:tab:";

/// Draws the blocks under the tab bar. The string is the tab's own state, such as a page: the value
/// of the [`link`] that led there. It comes from the client, and an unreadable one means the tab's
/// start.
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
    pub least: Role,
    pub draw: Draw,
}

/// The first tab is where people start.
pub fn install(ctx: &Ctx, tabs: Vec<Tab>) {
    ctx.part::<publish::Publisher>().tabs.get_or_init(|| tabs);
}

pub fn route(router: &mut Router, tabs: &[Tab]) {
    for tab in tabs {
        debug_assert!(tab.action.starts_with(ACTION_PREFIX));
        let action = tab.action;
        router.action(
            action,
            tab.least,
            move |ctx: Ctx, person: Person, click: Click| async move {
                go(
                    &ctx,
                    &person,
                    &click,
                    Place {
                        tab: action.into(),
                        state: click.value.clone(),
                    },
                )
                .await
            },
        );
    }
    router.listen(|ctx, event| async move {
        if let Event::HomeOpened(user) = &*event {
            publish::draw(&ctx, user, None);
        }
        Ok(())
    });
}

/// A button that leads to `state` within a tab. `name` only keeps the buttons of one block apart.
pub fn link(label: &str, tab: &str, name: &str, state: impl ToString) -> SlackBlockButtonElement {
    blocks::button(label, &format!("{tab}#{name}"), state)
}

/// For erasing a person: drops their place, which may hold search words, wherever pods are keeping
/// places now.
pub async fn forget(ctx: &Ctx, user: &UserId) -> Result<()> {
    ctx.db
        .run(sql!("DELETE FROM home_states WHERE person = $1", user))
        .await?;
    Ok(ctx.cache.delete(&state::key(ctx, user)).await?)
}

/// Moves the person to `place`, unless a later click of theirs has already moved them.
pub async fn go(ctx: &Ctx, person: &Person, click: &Click, place: Place) -> Result<Ack> {
    let state = state::choose(ctx, &person.id, &place, &click.at).await?;
    publish::draw(ctx, &person.id, Some(state));
    Ok(Ack::Done)
}
