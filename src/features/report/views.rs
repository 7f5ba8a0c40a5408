//! The report in the Admin tab: one month by channel, and the months that led to it.

use chrono::{Datelike, NaiveDate};
use slack_morphism::prelude::SlackBlock;

use super::{ADMIN_PAGE, Line, MONTHS_IN_CSV, Report, SEND_CSV};
use crate::{home::admin, i18n::Locale, slack::blocks, t};

const LINES_IN_A_SECTION: usize = 10;

/// `report` ends with the chosen month, which is `months_back` before this one.
pub fn admin_page(locale: Locale, report: &Report, months_back: u8) -> Vec<SlackBlock> {
    let mut view = vec![
        blocks::header(&month(locale, report.period.to)),
        blocks::context(&t!(locale, "report-about")),
    ];
    for lines in last_month_by_channel(locale, report).chunks(LINES_IN_A_SECTION) {
        view.push(blocks::section(&lines.join("\n")));
    }
    view.push(buttons(locale, months_back));
    view.push(blocks::header(&t!(locale, "report-months-before")));
    view.push(blocks::section(&earlier_months(locale, report).join("\n")));
    view
}

fn last_month_by_channel(locale: Locale, report: &Report) -> Vec<String> {
    let label = |line: &Line| match &line.channel {
        Some(id) => format!("<#{id}>"),
        None => t!(locale, "report-all"),
    };
    report
        .months
        .iter()
        .filter(|line| line.period.to == report.period.to)
        .map(|line| describe(locale, &label(line), line))
        .collect()
}

/// All channels together, newest month first.
fn earlier_months(locale: Locale, report: &Report) -> Vec<String> {
    report
        .months
        .iter()
        .rev()
        .filter(|line| line.channel.is_none() && line.period.to < report.period.to)
        .map(|line| describe(locale, &month(locale, line.period.from), line))
        .collect()
}

fn buttons(locale: Locale, months_back: u8) -> SlackBlock {
    let link = |label, to: u8| admin::link(&t!(locale, label), ADMIN_PAGE, label, to);
    let earlier = months_back
        .checked_add(1)
        .map(|to| link("report-earlier", to));
    let later = months_back
        .checked_sub(1)
        .map(|to| link("report-later", to));
    let csv_label = t!(locale, "report-get-csv", months = MONTHS_IN_CSV);
    let csv = blocks::button(&csv_label, SEND_CSV, months_back);
    blocks::actions(earlier.into_iter().chain(later).chain([csv]))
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
