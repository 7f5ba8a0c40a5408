//! The report in the Admin tab: one month by channel, and the months that led to it.

use chrono::{Datelike, Months, NaiveDate};
use slack_morphism::prelude::SlackBlock;

use super::{Line, Period, Report};
use crate::{
    error::Result,
    features::admin,
    i18n::Locale,
    ingress::{Ack, Click},
    outbox::{self, Key, Message},
    slack::blocks,
    t,
    workspace::{Ctx, Person, audit::Actor},
};

pub const NAME: &str = "report";
pub const SEND_CSV: &str = "report:csv";
const MONTHS_SHOWN: u32 = 6;
const MONTHS_IN_CSV: u32 = 12;
const LINES_IN_A_SECTION: usize = 10;

/// The state is how many months back the chosen one is.
pub async fn draw(ctx: Ctx, person: Person, state: String) -> Result<Vec<SlackBlock>> {
    let (locale, back) = (person.locale, state.parse::<u8>().unwrap_or_default());
    let report = Report::of(&ctx, months(&ctx, back, MONTHS_SHOWN)).await?;
    let chosen = report
        .months
        .iter()
        .filter(|line| line.period.to == report.period.to);
    let channel = |line: &Line| {
        line.channel
            .as_ref()
            .map_or_else(|| t!(locale, "report-all"), |id| format!("<#{id}>"))
    };
    let by_channel: Vec<String> = chosen
        .map(|line| describe(locale, &channel(line), line))
        .collect();
    let earlier = report
        .months
        .iter()
        .rev()
        .filter(|line| line.channel.is_none())
        .skip(1);
    let earlier: Vec<String> = earlier
        .map(|line| describe(locale, &month(locale, line.period.from), line))
        .collect();

    let turns = [
        ("report-earlier", back.checked_add(1)),
        ("report-later", back.checked_sub(1)),
    ];
    let turns = turns
        .into_iter()
        .filter_map(|(label, to)| Some(admin::link(&t!(locale, label), NAME, label, to?)));
    let csv = blocks::button(
        &t!(locale, "report-get-csv", months = MONTHS_IN_CSV),
        SEND_CSV,
        back,
    );
    let mut view = vec![
        blocks::header(&month(locale, report.period.to)),
        blocks::context(&t!(locale, "report-about")),
    ];
    view.extend(
        by_channel
            .chunks(LINES_IN_A_SECTION)
            .map(|lines| blocks::section(&lines.join("\n"))),
    );
    view.push(blocks::actions(turns.chain([csv])));
    view.extend([
        blocks::header(&t!(locale, "report-months-before")),
        blocks::section(&earlier.join("\n")),
    ]);
    Ok(view)
}

pub async fn send_csv(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let report = Report::of(&ctx, months(&ctx, click.parse()?, MONTHS_IN_CSV)).await?;
    let name = format!("participation-{}.csv", report.period.to.format("%Y-%m"));
    let file = Message::file(
        Key::new("report", &click.trigger),
        &person.id,
        &name,
        report.to_csv(),
        None,
    );
    let audited = Actor::Slack(person.id.clone()).did("report export", report.span());
    outbox::commit_legacy(&ctx, audited, outbox::enqueue_legacy([file])).await?;
    Ok(Ack::words(t!(person.locale, "report-file-coming")))
}

fn months(ctx: &Ctx, back: u8, count: u32) -> Period {
    Period::months_up_to(
        ctx.settings().zone.date(ctx.now()) - Months::new(back.into()),
        count,
    )
}

fn month(locale: Locale, day: NaiveDate) -> String {
    t!(
        locale,
        "report-month",
        year = day.year().to_string(),
        month = day.month()
    )
}

fn describe(locale: Locale, label: &str, line: &Line) -> String {
    let [sharers, newcomers, posts, reactions] = line
        .pairs()
        .map(|[now, before]| format!("*{now}* ({before})"));
    let figures = t!(
        locale,
        "report-figures",
        sharers = sharers,
        newcomers = newcomers,
        posts = posts,
        reactions = reactions
    );
    format!("*{label}*\n{figures}")
}
