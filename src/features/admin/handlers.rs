use std::sync::Arc;

use slack_morphism::prelude::SlackBlock;

use super::{settings, views};
use crate::{
    error::Result,
    features::schedules,
    home,
    ingress::{Ack, Click, Event, Submission},
    workspace::{
        Ctx, Person, Settings,
        audit::{self, Actor},
        settings::Key,
    },
};

const AUDIT_LINES: i64 = 30;

pub async fn setup_page(ctx: Ctx, person: Person, _: String) -> Result<Vec<SlackBlock>> {
    // From SQL, since another pod may have saved them less than a second ago.
    Ok(views::setup_page(
        person.locale,
        &Settings::load(&ctx.db).await?,
    ))
}

pub async fn audit_page(ctx: Ctx, person: Person, _: String) -> Result<Vec<SlackBlock>> {
    Ok(views::audit_page(
        &person,
        &audit::latest(&ctx.db, AUDIT_LINES).await?,
    ))
}

pub async fn open_setup(ctx: Ctx, person: Person, _: Click) -> Result<Ack> {
    let mut settings = Settings::load(&ctx.db).await?;
    if settings.revision == 0 {
        (settings.zone, settings.locale) = (person.zone, person.locale);
    }
    Ok(Ack::Open(views::setup_form(person.locale, &settings)))
}

pub async fn save_setup(ctx: Ctx, person: Person, submission: Submission) -> Result<Ack> {
    let form = &submission.modal.form;
    let typed = [Key::DigestChannel, Key::Timezone, Key::Locale]
        .map(|key| (key, form.text(key.into()).to_owned()));
    let mut changes = vec![(
        Key::TechChannels,
        form.many::<String>(Key::TechChannels.into()).join(","),
    )];
    changes.extend(typed);
    // A form that a 0.1.0 pod opened lacks the field, which must not clear the setting.
    if form.has(Key::PostRetention.into()) {
        changes.push((
            Key::PostRetention,
            form.text(Key::PostRetention.into()).to_owned(),
        ));
    }
    let notices = settings::change(&ctx, &Actor::Slack(person.id.clone()), &changes).await?;
    home::refresh(&ctx, &person.id);
    Ok(schedules::notices::tell(person.locale, &notices))
}

pub async fn follow_channel(ctx: Ctx, event: Arc<Event>) -> Result<()> {
    let Event::ChannelIdChanged { old, new } = &*event else {
        return Ok(());
    };
    let current = Settings::load(&ctx.db).await?;
    if !current
        .tech_channels
        .iter()
        .chain(&current.digest_channel)
        .any(|channel| channel == old)
    {
        return Ok(());
    }
    let follow = |before: &Settings| {
        let mut after = before.clone();
        let channels = after
            .tech_channels
            .iter_mut()
            .chain(&mut after.digest_channel);
        channels
            .filter(|channel| *channel == old)
            .for_each(|channel| channel.clone_from(new));
        Ok(after)
    };
    let bot = Actor::Slack(ctx.identity.bot_user.clone());
    settings::store(
        &ctx,
        &bot,
        follow,
        vec![Key::TechChannels, Key::DigestChannel],
    )
    .await
    .map(drop)
}
