//! The Today tab: the activity grid, drafts, today's notes and the trash.

mod activity;
mod view;

use std::sync::Arc;

use slack_morphism::prelude::SlackBlock;

use self::{activity::Activity, view::TodayView};
use super::store::{self, today::Request};
use crate::{
    error::Result,
    features::HomeSections,
    workspace::{Ctx, Person},
};

pub const TAB: &str = "home:tab:today";

/// One round trip, and more only for a streak or a flood of notes that the first did not cover.
pub async fn draw(
    ctx: Ctx,
    person: Person,
    state: String,
    sections: Arc<HomeSections>,
) -> Result<Vec<SlackBlock>> {
    let now = ctx.now();
    let date = person.zone.date(now);
    let request = Request {
        person: &person.id,
        pages: serde_json::from_str(&state).unwrap_or_default(),
        now,
        day_start: person.zone.start_of(date),
        grid_start: person.zone.start_of(activity::first_day_shown(date)),
    };
    let today = store::today::read(&ctx.db, &request).await?;
    let settings = ctx.settings();
    let activity =
        Activity::read(&ctx.db, &person, date, &settings.days_off, &today.recent).await?;

    let view = TodayView {
        person: &person,
        identity: &ctx.identity,
        sections: &sections,
        now,
        pages: request.pages,
    };
    Ok(view.blocks(&today, &activity))
}
