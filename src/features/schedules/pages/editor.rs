//! Adding or editing a schedule in two steps: when it fires, then its next times above what it
//! posts.

use serde::{Deserialize, Serialize};
use slack_morphism::prelude::*;

use super::{action, actor, channel_picker, picks::Picks, words::Speaker};
use crate::{
    error::Result,
    features::schedules::{
        edits::{self, Known, MAX_NAME_CHARS, What, When, field},
        notices,
        post::{self, Crowd, MAX_NOTIFIED, MAX_TEXT_CHARS, Post},
    },
    home,
    i18n::Locale,
    ingress::{Ack, Click, Form, Submission},
    refusal,
    scheduler::{
        Schedule,
        edit::{self, Effect, Notice},
    },
    slack::blocks,
    t,
    workspace::{Ctx, Person},
};

const CROWD: &str = "crowd";
const FROM_NOW: &str = "from-now";
const NOBODY: &str = "nobody";

/// What the second step keeps of the first, in its metadata.
#[derive(Serialize, Deserialize)]
struct FirstStep {
    /// Empty for a new schedule.
    name: String,
    when: When,
}

async fn existing(ctx: &Ctx, name: &str) -> Result<(Option<Schedule>, Known)> {
    if name.is_empty() {
        return Ok((None, Known::default()));
    }
    let schedule = Schedule::named(&ctx.db, &name.into()).await?;
    Known::of(ctx, &schedule)
        .await
        .map(|known| (Some(schedule), known))
}

pub async fn open(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let (_, known) = existing(&ctx, &click.value).await?;
    Ok(Ack::Open(first_step(
        &ctx,
        person.locale,
        click.value,
        &Picks::of(&known, &ctx.settings().zone),
    )))
}

pub async fn change_repeat(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let modal = click.modal.ok_or_else(|| refusal!("error-stale"))?;
    Ok(Ack::Redraw(first_step(
        &ctx,
        person.locale,
        modal.metadata,
        &Picks::entered(&modal.form),
    )))
}

fn first_step(ctx: &Ctx, locale: Locale, name: String, picks: &Picks) -> SlackModalView {
    let inputs = picks.inputs(locale, &ctx.settings().zone);
    blocks::form(
        locale,
        action::EDIT,
        &title(locale, &name),
        &t!(locale, "schedule-preview"),
        inputs,
    )
    .with_private_metadata(name)
}

fn title(locale: Locale, name: &str) -> String {
    if name.is_empty() {
        t!(locale, "schedule-new")
    } else {
        name.to_owned()
    }
}

pub async fn preview(
    ctx: Ctx,
    person: Person,
    Submission { modal, .. }: Submission,
) -> Result<Ack> {
    let step = FirstStep {
        name: modal.metadata,
        when: Picks::entered(&modal.form).into_when()?,
    };
    // From SQL, since the days off may have changed on another pod less than a second ago.
    let ((schedule, known), ()) =
        tokio::try_join!(existing(&ctx, &step.name), ctx.reload_settings())?;
    let (locale, settings) = (person.locale, ctx.settings());
    let plan = step.when.applied_to(known, ctx.now(), &settings)?;
    let say = Speaker {
        locale,
        zone: plan.calendar(&settings).zone,
        now: ctx.now(),
    };
    let retimed = match &schedule {
        Some(schedule) => Some(edit::foresee(&ctx, &schedule.name, &plan).await?),
        None => None,
    };
    let (next_at, skip_at) = retimed
        .as_ref()
        .map_or((None, None), |retimed| (retimed.next_at, retimed.skip_at));
    let mut shown = vec![
        blocks::section(&say.rule(&plan)),
        blocks::section(&say.preview(&plan, &settings, next_at, skip_at)),
    ];
    if schedule
        .as_ref()
        .is_some_and(|schedule| schedule.is_paused(say.now))
    {
        shown.push(blocks::context(&t!(locale, "schedule-stays-paused")));
    }
    shown.extend(
        retimed
            .iter()
            .flat_map(|retimed| consequences(locale, &retimed.notices)),
    );
    shown.push(blocks::context(&say.catch_up(&plan)));
    match &schedule {
        Some(schedule) if schedule.job != post::JOB => edits::require_repeating(&plan)?,
        Some(schedule) => shown.extend(post_inputs(locale, Post::of(schedule).as_ref())),
        None => {
            let name = blocks::text_input("value", "").with_max_length(MAX_NAME_CHARS as u64);
            shown.push(blocks::input(field::NAME, &t!(locale, "schedule-field-name"), name).into());
            shown.extend(post_inputs(locale, None));
        }
    }
    let form = blocks::form(
        locale,
        action::SAVE,
        &title(locale, &step.name),
        &t!(locale, "button-save"),
        shown,
    );
    let back = blocks::plain(&t!(locale, "schedule-change-times"), 24);
    Ok(Ack::Open(
        form.with_close(back)
            .with_private_metadata(serde_json::to_string(&step)?),
    ))
}

/// What the new times do to the occurrences around now, and the choice to have it otherwise.
fn consequences(locale: Locale, notices: &[Notice]) -> Vec<SlackBlock> {
    let mut shown: Vec<_> = notices
        .iter()
        .map(|notice| blocks::words(&notices::in_words(locale, notice)))
        .collect();
    if notices
        .iter()
        .any(|notice| matches!(notice.effect, Effect::NotRepeated | Effect::Carried))
    {
        let choice = |from_now: bool| {
            blocks::choice(
                &t!(locale, "schedule-from-now", chosen = from_now.to_string()),
                from_now,
            )
        };
        let menu = blocks::select("value", vec![choice(false), choice(true)], "false");
        shown.push(blocks::input(FROM_NOW, &t!(locale, "schedule-field-from-now"), menu).into());
    }
    shown
}

fn post_inputs(locale: Locale, post: Option<&Post>) -> [SlackBlock; 5] {
    // Slack's own editor where it can hold the text, and otherwise the Markdown itself.
    let label = t!(locale, "schedule-field-text");
    let editor = match post.map(|post| &post.text) {
        Some(text) if !text.survives_editing() => {
            let source = blocks::text_input("value", text.as_str()).with_multiline(true);
            blocks::input(
                field::TEXT,
                &label,
                source.with_max_length(MAX_TEXT_CHARS as u64),
            )
            .into()
        }
        text => blocks::rich_input(field::TEXT, &label, text.map(|text| text.to_editable())),
    };
    let notify = post.map(|post| post.notify.clone()).unwrap_or_default();
    let people = SlackBlockMultiUsersSelectElement::new()
        .with_action_id("value".into())
        .with_max_selected_items(MAX_NOTIFIED as u64)
        .opt_initial_users(
            (!notify.people.is_empty())
                .then(|| notify.people.iter().map(ToString::to_string).collect()),
        );
    let crowds =
        [Crowd::Here, Crowd::Channel].map(|crowd| blocks::choice(&format!("@{crowd}"), crowd));
    let crowds = [blocks::choice(&t!(locale, "schedule-crowd-nobody"), NOBODY)]
        .into_iter()
        .chain(crowds)
        .collect();
    let crowd = blocks::select(
        "value",
        crowds,
        &notify
            .crowd
            .map_or(NOBODY.into(), |crowd| crowd.to_string()),
    );
    let channel = channel_picker(post.map(|post| &post.channel));
    [
        blocks::input(
            field::CHANNEL,
            &t!(locale, "schedule-field-channel"),
            channel,
        )
        .into(),
        editor,
        blocks::context(&t!(locale, "schedule-hint-text", most = MAX_TEXT_CHARS)),
        blocks::input(field::NOTIFY, &t!(locale, "schedule-field-people"), people)
            .with_optional(true)
            .into(),
        blocks::input(CROWD, &t!(locale, "schedule-field-crowd"), crowd).into(),
    ]
}

fn entered_post(form: &Form) -> What {
    if !form.has(field::CHANNEL) {
        return What::default();
    }
    let mut notify = form.many::<String>(field::NOTIFY);
    notify.extend(
        form.text(CROWD)
            .parse::<Crowd>()
            .map(|crowd| crowd.to_string()),
    );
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

pub async fn save(ctx: Ctx, person: Person, Submission { modal, .. }: Submission) -> Result<Ack> {
    let mut step: FirstStep =
        serde_json::from_str(&modal.metadata).map_err(|_| refusal!("error-stale"))?;
    step.when.from_now = modal.form.text(FROM_NOW) == "true";
    let (actor, what) = (actor(&person), entered_post(&modal.form));
    match step.name.as_str() {
        "" => {
            edits::add(
                &ctx,
                &actor,
                &edits::name(modal.form.text(field::NAME)),
                &step.when,
                &what,
            )
            .await?
        }
        name => edits::set(&ctx, &actor, &name.into(), &step.when, &what)
            .await
            .map(drop)?,
    }
    home::refresh(&ctx, &person.id);
    Ok(Ack::CloseAll)
}
