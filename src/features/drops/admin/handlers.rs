use serde::{Deserialize, Serialize};

use super::{FILE_JOB, action, forms, input};
use crate::{
    error::Result,
    features::drops::{
        DropId, audience,
        export::{self, List},
        manage::{self, Change},
        store,
    },
    home,
    ids::UserId,
    ingress::{Ack, Click, Submission},
    outbox::{self, Message},
    refusal,
    scheduler::{self, Done, Run, edit::defer},
    slack::markup::escape,
    t,
    workspace::{Ctx, Person, audit::Actor},
};

pub async fn start(_: Ctx, admin: Person, _: Click) -> Result<Ack> {
    Ok(Ack::Open(
        forms::plan(admin.locale, None).with_private_metadata(DropId::random().to_string()),
    ))
}

pub async fn create(ctx: Ctx, admin: Person, Submission { modal, .. }: Submission) -> Result<Ack> {
    let plan = input::plan(&ctx, &modal.form).await?;
    manage::create(&ctx, &actor(&admin), modal.parse()?, &plan).await?;
    redraw(&ctx, &admin)
}

pub async fn open(ctx: Ctx, admin: Person, click: Click) -> Result<Ack> {
    let (drop, locale) = (store::get(&ctx.db, click.parse()?).await?, admin.locale);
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

pub async fn submit(
    ctx: Ctx,
    admin: Person,
    Submission {
        callback, modal, ..
    }: Submission,
) -> Result<Ack> {
    let form = &modal.form;
    let closes_at = input::time(form, "closes_at")?;
    let change = match callback.as_str() {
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
    audience::amend(
        &ctx,
        &actor(&admin),
        modal.parse()?,
        &modal.form.many("add"),
        &modal.form.many("remove"),
    )
    .await?;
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

#[derive(Serialize, Deserialize)]
struct Download {
    drop: DropId,
    list: List,
    admin: UserId,
}

pub async fn download(ctx: Ctx, admin: Person, click: Click) -> Result<Ack> {
    let list = click
        .action
        .split_once('#')
        .and_then(|(_, list)| list.parse().ok());
    let download = Download {
        drop: click.parse()?,
        list: list.ok_or(refusal!("error-stale"))?,
        admin: admin.id.clone(),
    };
    export::permit(&ctx, &actor(&admin), download.drop, download.list).await?;
    // Named and timed by the click, so that one that comes twice sends one file.
    let (name, time) = (
        format!("{FILE_JOB}-{}-{}", download.drop, click.at),
        crate::slack::time_of(&click.at),
    );
    ctx.db
        .run(defer(
            &name.into(),
            FILE_JOB,
            &download,
            time.unwrap_or_else(|| ctx.now()),
        )?)
        .await?;
    scheduler::wake(&ctx);
    home::refresh(&ctx, &admin.id);
    Ok(Ack::words(t!(admin.locale, "drops-file-coming")))
}

pub async fn send_file(ctx: Ctx, run: Run) -> Result<Done> {
    let Download { drop, list, admin } = run.payload()?;
    let drop = store::get(&ctx.db, drop).await?;
    let (name, bytes) = (
        format!("drop-{}-{list}.csv", drop.id),
        export::csv(&ctx, &drop, list).await?,
    );
    let file = Message::file(
        run.key(&admin),
        &admin,
        &name,
        bytes,
        Some(escape(&drop.title)),
    );
    run.finish(&ctx, outbox::enqueue_legacy([file])).await
}

fn actor(admin: &Person) -> Actor {
    Actor::Slack(admin.id.clone())
}

fn redraw(ctx: &Ctx, admin: &Person) -> Result<Ack> {
    home::refresh(ctx, &admin.id);
    Ok(Ack::Done)
}
