//! The Setup and Audit pages, and the setup form.

use slack_morphism::prelude::SlackBlock;

use super::{settings, views};
use crate::{
    error::Result,
    home,
    ingress::{Ack, Click, Submission},
    scheduler::notices,
    workspace::{
        Ctx, Person, Settings,
        audit::{self, Actor},
        settings::Key,
    },
};

const AUDIT_LINES: i64 = 30;

pub async fn setup_page(ctx: Ctx, person: Person, _: String) -> Result<Vec<SlackBlock>> {
    // Read from SQL, since another pod may have saved them less than a second ago.
    let settings = Settings::load(&ctx.db).await?;
    Ok(views::setup_page(person.locale, &settings))
}

pub async fn audit_page(ctx: Ctx, person: Person, _: String) -> Result<Vec<SlackBlock>> {
    let entries = audit::latest(&ctx.db, AUDIT_LINES).await?;
    Ok(views::audit_page(&person, &entries))
}

pub async fn open_setup(ctx: Ctx, person: Person, _: Click) -> Result<Ack> {
    let mut settings = Settings::load(&ctx.db).await?;
    // At the first setup, the form suggests the admin's own zone and language.
    if settings.revision == 0 {
        settings.zone = person.zone;
        settings.locale = person.locale;
    }
    Ok(Ack::Open(views::setup_form(person.locale, &settings)))
}

pub async fn save_setup(ctx: Ctx, person: Person, submission: Submission) -> Result<Ack> {
    let form = &submission.modal.form;
    let typed = |key: Key| (key, form.text(key.into()).to_owned());
    let tech_channels = form.many::<String>(Key::TechChannels.into());
    let mut changes = vec![
        (Key::TechChannels, tech_channels.join(",")),
        typed(Key::DigestChannel),
        typed(Key::Timezone),
        typed(Key::Locale),
    ];
    // A form that a 0.1.0 pod opened lacks the field, which must not clear the setting.
    if form.has(Key::PostRetention.into()) {
        changes.push(typed(Key::PostRetention));
    }
    let notices = settings::change(&ctx, &Actor::Slack(person.id.clone()), &changes).await?;
    home::refresh(&ctx, &person.id);
    Ok(notices::summary(person.locale, &notices).map_or(Ack::Done, Ack::Tell))
}
