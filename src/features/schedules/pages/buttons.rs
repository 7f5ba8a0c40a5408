//! What the buttons under a schedule do.

use slack_morphism::prelude::{SlackBlock, SlackModalView};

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
    slack::{Content, blocks, markup::escape},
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
    let changed = edit::change(ctx, &actor(person), &click.value.into(), change).await;
    redrawn(ctx, person, changed)
}

pub async fn pause_until(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    // Slack also sends an action when the picker is cleared.
    if click.value.is_empty() {
        return Ok(Ack::Done);
    }
    let (_, name) = click.action.split_once('#').unwrap_or_default();
    let paused = edits::pause_until(&ctx, &actor(&person), &name.into(), &click.value).await;
    redrawn(&ctx, &person, paused)
}

pub async fn remove(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let removed = edit::remove(&ctx, &actor(&person), &click.value.into()).await;
    redrawn(&ctx, &person, removed)
}

/// Run now first shows what it would do.
pub async fn preview_run(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let schedule = Schedule::named(&ctx.db, &click.value.into()).await?;
    standing::require_sound(&schedule)?;
    let preview = match schedule.job::<Post>() {
        Some(post) => post_preview(person.locale, &post, post.content(&ctx).await?),
        None => vec![job_preview(person.locale, &schedule, &ctx.settings())],
    };
    Ok(Ack::Open(run_form(person.locale, &schedule, preview)))
}

/// The modal's id is the request, so a double submit runs once.
pub async fn run(ctx: Ctx, person: Person, Submission { modal, .. }: Submission) -> Result<Ack> {
    let name = modal.metadata.into();
    let queued = edit::run_now(&ctx, &actor(&person), &name, &modal.id.0).await;
    redrawn(&ctx, &person, queued)
}

fn run_form(locale: Locale, schedule: &Schedule, mut shown: Vec<SlackBlock>) -> SlackModalView {
    shown.push(blocks::divider());
    shown.push(blocks::context(&t!(locale, "schedule-run-besides")));
    let title = t!(locale, "schedule-run-now");
    blocks::form(locale, action::RUN, &title, &title, shown)
        .with_private_metadata(schedule.name.to_string())
}

fn post_preview(locale: Locale, post: &Post, content: Content) -> Vec<SlackBlock> {
    let channel = format!("<#{}>", post.channel);
    let lead = t!(locale, "schedule-run-post", channel = channel);
    let mut shown = vec![blocks::section(&lead), blocks::divider()];
    shown.extend(content.blocks);
    shown
}

/// What a built-in schedule does. It has the name of its job.
fn job_preview(locale: Locale, schedule: &Schedule, settings: &Settings) -> SlackBlock {
    let usual = || text!("schedule-run-job", job = escape(schedule.name.as_str()));
    let text = standing::obstacle(schedule, settings).unwrap_or_else(usual);
    blocks::section(&text.render(locale))
}
