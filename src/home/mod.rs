//! Home: which tabs there are, which one each person has chosen, and keeping it on their screen.
//!
//! The functions here only queue a request. The pod's [`Publisher`] draws and publishes.

pub mod admin;
mod entities;
mod publish;
mod state;
mod store;
mod tabs;
mod throttle;

pub use publish::Publisher;
use slack_morphism::prelude::SlackBlockButtonElement;
pub use state::forget;
pub use tabs::{Draw, Subtab, Tab, draw_with};

pub use crate::workspace::signals::Place;
use crate::{
    error::Result,
    ids::UserId,
    ingress::{Ack, Click, Event, Router},
    slack::blocks,
    workspace::{
        Ctx, Person, Role,
        signals::{PublishCause, PublishRequest},
    },
};

const ACTION_PREFIX: &str = "home:tab:";

/// Redraws a person's Home after a committed change to what it shows. Returns at once.
pub fn refresh(ctx: &Ctx, user: &UserId) {
    request_publish(ctx, user, PublishCause::DataChanged);
}

/// Like [`refresh`], for a change made away from Home, where nobody is watching. It is throttled,
/// so that it does not slow the writes that people are waiting for.
pub fn refresh_unhurried(ctx: &Ctx, user: &UserId) {
    request_publish(ctx, user, PublishCause::DataChangedElsewhere);
}

/// Moves the person to `place`, unless a later click of theirs has already moved them.
pub async fn go(ctx: &Ctx, person: &Person, click: &Click, place: Place) -> Result<Ack> {
    let state = state::choose(ctx, &person.id, &place, &click.at).await?;
    request_publish(ctx, &person.id, PublishCause::Moved(state));
    Ok(Ack::Done)
}

/// A button that leads to `state` within a tab. `name` only keeps the buttons of one block apart.
pub fn link(label: &str, tab: &str, name: &str, state: impl ToString) -> SlackBlockButtonElement {
    blocks::button(label, &format!("{tab}#{name}"), state)
}

/// Handles the opening of Home, and the buttons and links that lead to each tab.
pub fn route(router: &mut Router, tabs: &[Tab], subtabs: &[Subtab]) {
    for tab in tabs {
        route_tab(router, tab.action, tab.least);
    }
    for subtab in subtabs {
        route_tab(router, subtab.action, subtab.least);
    }
    router.listen(|ctx, event| async move {
        if let Event::HomeOpened(user) = &*event {
            request_publish(&ctx, user, PublishCause::Opened);
        }
        Ok(())
    });
}

fn route_tab(router: &mut Router, action: &'static str, least: Role) {
    debug_assert!(action.starts_with(ACTION_PREFIX));
    let open = move |ctx: Ctx, person: Person, click: Click| async move {
        let place = Place {
            tab: action.into(),
            state: click.value.clone(),
        };
        go(&ctx, &person, &click, place).await
    };
    router.action(action, least, open);
}

fn request_publish(ctx: &Ctx, user: &UserId, cause: PublishCause) {
    let Some(queue) = &ctx.signals.home else {
        return;
    };
    let request = PublishRequest {
        user: user.clone(),
        cause,
        span: tracing::Span::current(),
        work: ctx.work.token(),
    };
    // The queue is closed only once the pod has stopped.
    queue.send(request).ok();
}
