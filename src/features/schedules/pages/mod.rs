//! The Admin tab's pages for schedules, days off and the outbox.

mod buttons;
mod card;
mod days_off;
mod editor;
mod history;
mod list;
pub(super) mod outbox;
mod paging;
mod picks;
mod words;

use slack_morphism::prelude::*;

use crate::{
    error::Result,
    features::Registry,
    home::{self, admin::Page},
    ids::ChannelId,
    ingress::Ack,
    slack::blocks,
    workspace::{Ctx, Person, Role::Admin, audit::Actor},
};

mod action {
    pub const EDIT: &str = "schedule:edit";
    pub const REPEAT: &str = "schedule:repeat";
    pub const SAVE: &str = "schedule:save";
    pub const RUN: &str = "schedule:run";
    pub const SKIP: &str = "schedule:skip";
    pub const PAUSE: &str = "schedule:pause";
    pub const PAUSE_UNTIL: &str = "schedule:pause-until";
    pub const RESUME: &str = "schedule:resume";
    /// The suffix tells it from Undo skip, so that a second click on Resume takes back no skip.
    pub const END_PAUSE: &str = "schedule:resume#pause";
    pub const REMOVE: &str = "schedule:remove";
    pub const RETRACT: &str = "schedule:retract";
    pub const ADD_DAYS: &str = "days-off:add";
    pub const REMOVE_DAY: &str = "days-off:remove";
    pub const RETRY: &str = "outbox:retry";
    pub const CANCEL: &str = "outbox:cancel";
}

pub fn register(registry: &mut Registry) {
    registry.admin_pages.extend([
        Page {
            name: list::PAGE,
            label: "admin-page-schedules",
            draw: home::draw_with(list::draw),
        },
        Page {
            name: days_off::PAGE,
            label: "admin-page-days-off",
            draw: home::draw_with(days_off::draw),
        },
        Page {
            name: outbox::PAGE,
            label: "admin-page-outbox",
            draw: home::draw_with(outbox::draw),
        },
    ]);
    let router = &mut registry.router;
    router.action(action::EDIT, Admin, editor::open);
    router.action(action::REPEAT, Admin, editor::change_repeat);
    router.submission(action::EDIT, Admin, editor::preview);
    router.submission(action::SAVE, Admin, editor::save);
    router.action(action::RUN, Admin, buttons::preview_run);
    router.submission(action::RUN, Admin, buttons::run);
    router.action(action::SKIP, Admin, buttons::skip);
    router.action(action::PAUSE, Admin, buttons::pause);
    router.action(action::PAUSE_UNTIL, Admin, buttons::pause_until);
    router.action(action::RESUME, Admin, buttons::resume);
    router.action(action::REMOVE, Admin, buttons::remove);
    router.action(action::RETRACT, Admin, history::retract);
    router.action(action::ADD_DAYS, Admin, days_off::open);
    router.submission(action::ADD_DAYS, Admin, days_off::add);
    router.action(action::REMOVE_DAY, Admin, days_off::remove);
    router.action(action::RETRY, Admin, outbox::open_retry);
    router.submission(action::RETRY, Admin, outbox::retry);
    router.action(action::CANCEL, Admin, outbox::cancel);
}

fn actor(person: &Person) -> Actor {
    Actor::Slack(person.id.clone())
}

/// Redraws Home after a refusal too, which usually means that it was out of date.
fn redrawn<T>(ctx: &Ctx, person: &Person, outcome: Result<T>) -> Result<Ack> {
    home::refresh(ctx, &person.id);
    outcome.map(|_| Ack::Done)
}

fn hinted(input: SlackInputBlock, hint: &str) -> SlackInputBlock {
    input.with_hint(blocks::hint(hint))
}

fn channel_picker(chosen: Option<&ChannelId>) -> SlackBlockConversationsSelectElement {
    use SlackConversationFilterInclude::{Private, Public};
    SlackBlockConversationsSelectElement::new()
        .with_action_id("value".into())
        .with_filter(SlackBlockConversationFilter::new().with_include(vec![Public, Private]))
        .opt_initial_conversation(chosen.map(|id| SlackConversationId(id.0.clone())))
}
