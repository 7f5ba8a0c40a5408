//! Adding or editing a schedule in two steps: when it fires, then its next times above what it
//! posts.

mod views;

use serde::{Deserialize, Serialize};

use self::views::{CROWD, FROM_NOW, Preview};
use super::{actor, card::Scene, picks::Picks};
use crate::{
    error::Result,
    features::schedules::{
        edits::{self, Known, What, When, field},
        post::{Crowd, Post},
    },
    home,
    ingress::{Ack, Click, Form, Submission},
    refusal,
    scheduler::{Schedule, edit},
    workspace::{Ctx, Person},
};

/// What the second step keeps of the first, in its metadata.
#[derive(Serialize, Deserialize)]
struct FirstStep {
    /// Empty for a new schedule.
    name: String,
    when: When,
}

/// `None` for a new schedule, whose name is still empty.
async fn existing(ctx: &Ctx, name: &str) -> Result<Option<Schedule>> {
    if name.is_empty() {
        return Ok(None);
    }
    Schedule::named(&ctx.db, &name.into()).await.map(Some)
}

pub async fn open(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let schedule = existing(&ctx, &click.value).await?;
    let known = schedule.as_ref().map(Known::of).unwrap_or_default();
    let zone = &ctx.settings().zone;
    let picks = Picks::of(&known, zone);
    Ok(Ack::Open(views::first_step(
        person.locale,
        zone,
        &click.value,
        &picks,
    )))
}

/// Shows the inputs that go with the chosen kind of repeat.
pub async fn change_repeat(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let modal = click.modal.ok_or_else(|| refusal!("error-stale"))?;
    let picks = Picks::entered(&modal.form);
    let form = views::first_step(person.locale, &ctx.settings().zone, &modal.metadata, &picks);
    Ok(Ack::Redraw(form))
}

/// Takes the first step, and opens the second.
pub async fn preview(
    ctx: Ctx,
    person: Person,
    Submission { modal, .. }: Submission,
) -> Result<Ack> {
    let step = FirstStep {
        name: modal.metadata,
        when: Picks::entered(&modal.form).into_when()?,
    };
    // The settings are reloaded, since another pod may have changed the days off a moment ago.
    let (schedule, ()) = tokio::try_join!(existing(&ctx, &step.name), ctx.reload_settings())?;
    let settings = ctx.settings();
    let known = schedule.as_ref().map(Known::of).unwrap_or_default();
    let plan = step.when.applied_to(known, ctx.now(), &settings)?;

    let mut retimed = None;
    if let Some(schedule) = &schedule {
        if !schedule.runs::<Post>() {
            edits::require_repeating(&plan)?;
        }
        retimed = Some(edit::foresee(&ctx, &schedule.name, &plan).await?);
    }
    let scene = Scene {
        locale: person.locale,
        settings: &settings,
        now: ctx.now(),
    };
    let form = views::second_step(
        scene,
        &step.name,
        &Preview {
            plan,
            schedule,
            retimed,
        },
    );
    Ok(Ack::Open(
        form.with_private_metadata(serde_json::to_string(&step)?),
    ))
}

pub async fn save(ctx: Ctx, person: Person, Submission { modal, .. }: Submission) -> Result<Ack> {
    let FirstStep { name, mut when } =
        serde_json::from_str(&modal.metadata).map_err(|_| refusal!("error-stale"))?;
    when.from_now = modal.form.text(FROM_NOW) == "true";
    let actor = actor(&person);
    let what = entered_post(&modal.form);
    if name.is_empty() {
        let name = edits::name(modal.form.text(field::NAME));
        edits::add(&ctx, &actor, &name, &when, &what).await?;
    } else {
        edits::set(&ctx, &actor, &name.into(), &when, &what).await?;
    }
    home::refresh(&ctx, &person.id);
    Ok(Ack::CloseAll)
}

/// Empty for a built-in schedule, whose form has no inputs for a post.
fn entered_post(form: &Form) -> What {
    if !form.has(field::CHANNEL) {
        return What::default();
    }
    let mut notify = form.many::<String>(field::NOTIFY);
    if let Ok(crowd) = form.text(CROWD).parse::<Crowd>() {
        notify.push(crowd.to_string());
    }
    let text = match form.untrimmed(field::TEXT) {
        "" => form.rich_text(field::TEXT).into_string(),
        markdown => markdown.to_owned(),
    };
    What {
        channel: Some(form.text(field::CHANNEL).into()),
        text: Some(text),
        notify: Some(notify.join(",")),
    }
}
