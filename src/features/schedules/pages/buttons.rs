//! What the buttons under a schedule do.

use slack_morphism::prelude::SlackBlock;

use super::{action, actor, redrawn};
use crate::{
    error::Result,
    features::schedules::{edits, post::Post, standing},
    i18n::Locale,
    ingress::{Ack, Click, Submission},
    scheduler::{
        Schedule,
        edit::{self, Change},
    },
    slack::{blocks, markup::escape},
    t, text,
    workspace::{Ctx, Person, Settings},
};

pub async fn skip(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    change(&ctx, &person, click, Change::SkipNext).await
}

pub async fn pause(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    change(&ctx, &person, click, Change::Pause).await
}

pub async fn resume(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let meant = if click.action == action::END_PAUSE {
        Change::EndPause
    } else {
        Change::Resume
    };
    change(&ctx, &person, click, meant).await
}

async fn change(ctx: &Ctx, person: &Person, click: Click, change: Change) -> Result<Ack> {
    redrawn(
        ctx,
        person,
        edit::change(ctx, &actor(person), &click.value.into(), change).await,
    )
}

pub async fn pause_until(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    // Clearing the picker is an action too.
    if click.value.is_empty() {
        return Ok(Ack::Done);
    }
    let (_, name) = click.action.split_once('#').unwrap_or_default();
    redrawn(
        &ctx,
        &person,
        edits::pause_until(&ctx, &actor(&person), &name.into(), &click.value).await,
    )
}

pub async fn remove(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    redrawn(
        &ctx,
        &person,
        edit::remove(&ctx, &actor(&person), &click.value.into()).await,
    )
}

pub async fn preview_run(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let (locale, schedule) = (
        person.locale,
        Schedule::named(&ctx.db, &click.value.into()).await?,
    );
    standing::require_sound(&schedule)?;
    let mut shown = match Post::of(&schedule) {
        Some(post) => {
            let lead = t!(
                locale,
                "schedule-run-post",
                channel = format!("<#{}>", post.channel)
            );
            [
                vec![blocks::section(&lead), blocks::divider()],
                post.content(&ctx).await?.blocks,
            ]
            .concat()
        }
        None => vec![what_it_does(locale, &schedule, &ctx.settings())],
    };
    shown.extend([
        blocks::divider(),
        blocks::context(&t!(locale, "schedule-run-besides")),
    ]);
    let title = t!(locale, "schedule-run-now");
    Ok(Ack::Open(
        blocks::form(locale, action::RUN, &title, &title, shown)
            .with_private_metadata(schedule.name.to_string()),
    ))
}

fn what_it_does(locale: Locale, schedule: &Schedule, settings: &Settings) -> SlackBlock {
    let usually = || text!("schedule-run-job", job = escape(&schedule.job));
    blocks::section(
        &standing::obstacle(schedule, settings)
            .unwrap_or_else(usually)
            .render(locale),
    )
}

/// The modal's id is the request, so a double submit runs once.
pub async fn run(ctx: Ctx, person: Person, Submission { modal, .. }: Submission) -> Result<Ack> {
    redrawn(
        &ctx,
        &person,
        edit::run_now(&ctx, &actor(&person), &modal.metadata.into(), &modal.id.0).await,
    )
}
