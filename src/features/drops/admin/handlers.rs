//! The buttons and forms of the Drops page.

use super::{action, forms, input};
use crate::{
    error::Result,
    features::drops::{
        DropId, audience,
        manage::{self, Change},
        store,
    },
    home,
    ingress::{Ack, Click, Submission},
    workspace::{Ctx, Person, audit::Actor},
};

/// The form carries the new drop's id, so that submitting it twice creates one drop.
pub async fn start(_: Ctx, admin: Person, _: Click) -> Result<Ack> {
    let form = forms::plan(admin.locale, None);
    Ok(Ack::Open(
        form.with_private_metadata(DropId::random().to_string()),
    ))
}

pub async fn create(ctx: Ctx, admin: Person, Submission { modal, .. }: Submission) -> Result<Ack> {
    let plan = input::plan(&ctx, &modal.form).await?;
    manage::create(&ctx, &actor(&admin), modal.parse()?, &plan).await?;
    redraw(&ctx, &admin)
}

pub async fn open(ctx: Ctx, admin: Person, click: Click) -> Result<Ack> {
    let drop = store::get(&ctx.db, click.parse()?).await?;
    let locale = admin.locale;
    let modal = match click.action.as_str() {
        action::EDIT => forms::plan(locale, Some(&drop)),
        action::EXTEND => forms::extend(locale, &drop),
        action::TOP_UP => forms::top_up(locale, &drop),
        action::REOPEN => forms::reopen(locale, &drop),
        action::AUDIENCE => forms::audience(locale, &drop, &audience::of(&ctx, &drop).await?),
        _ => forms::preview(locale, &ctx.settings(), &drop),
    };
    Ok(Ack::Open(modal.with_private_metadata(drop.id.to_string())))
}

pub async fn submit(ctx: Ctx, admin: Person, submission: Submission) -> Result<Ack> {
    let modal = &submission.modal;
    let form = &modal.form;
    let closes_at = input::time(form, "closes_at")?;
    let change = match submission.callback.as_str() {
        action::EDIT => Change::Edit(input::plan(&ctx, form).await?),
        action::EXTEND => Change::Extend(closes_at),
        action::TOP_UP => Change::TopUp {
            quantity: input::quantity(form),
            codes: input::codes(&ctx, form).await?,
        },
        _ => Change::Reopen {
            left: input::quantity(form),
            closes_at,
            codes: input::codes(&ctx, form).await?,
        },
    };
    manage::change(&ctx, &actor(&admin), modal.parse()?, &change).await?;
    redraw(&ctx, &admin)
}

pub async fn amend_audience(
    ctx: Ctx,
    admin: Person,
    Submission { modal, .. }: Submission,
) -> Result<Ack> {
    let add = modal.form.many("add");
    let remove = modal.form.many("remove");
    audience::amend(&ctx, &actor(&admin), modal.parse()?, &add, &remove).await?;
    Ok(Ack::Done)
}

pub async fn change(ctx: Ctx, admin: Person, click: Click) -> Result<Ack> {
    let change = match click.action.as_str() {
        action::CANCEL => Change::Cancel,
        action::RESUME => Change::Resume,
        action::WITHHOLD => Change::Withhold,
        _ => Change::Close,
    };
    manage::change(&ctx, &actor(&admin), click.parse()?, &change).await?;
    redraw(&ctx, &admin)
}

fn actor(admin: &Person) -> Actor {
    Actor::Slack(admin.id.clone())
}

fn redraw(ctx: &Ctx, admin: &Person) -> Result<Ack> {
    home::refresh(ctx, &admin.id);
    Ok(Ack::Done)
}
