//! The report's page in the Admin tab, and its CSV file.

use chrono::Months;
use slack_morphism::prelude::SlackBlock;

use super::{MONTHS_IN_CSV, MONTHS_ON_PAGE, Period, Report, views};
use crate::{
    db::Commit,
    error::Result,
    ingress::{Ack, Click},
    outbox::{self, Key, Message},
    t,
    workspace::{Ctx, Person, audit::Actor},
};

/// The state is how many months back the chosen one is.
pub async fn admin_page(ctx: Ctx, person: Person, state: String) -> Result<Vec<SlackBlock>> {
    let months_back = state.parse().unwrap_or_default();
    let report = Report::of(&ctx, months(&ctx, months_back, MONTHS_ON_PAGE)).await?;
    Ok(views::admin_page(person.locale, &report, months_back))
}

pub async fn send_csv(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let report = Report::of(&ctx, months(&ctx, click.parse()?, MONTHS_IN_CSV)).await?;
    let name = format!("participation-{}.csv", report.period.to.format("%Y-%m"));
    let key = Key::new("report", &click.trigger);
    let file = Message::file(key, &person.id, &name, report.to_csv(), None);

    let audit_line = Actor::Slack(person.id.clone()).did("report export", report.span());
    let export = Commit::new(audit_line).if_changed(outbox::enqueue([file]));
    outbox::commit(&ctx, "export a report", export).await?;
    Ok(Ack::words(t!(person.locale, "report-file-coming")))
}

/// `count` whole months, of which the last is `months_back` before this one.
fn months(ctx: &Ctx, months_back: u8, count: u32) -> Period {
    let today = ctx.settings().zone.date(ctx.now());
    Period::months_up_to(today - Months::new(months_back.into()), count)
}
