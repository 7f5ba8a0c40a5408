use chrono::NaiveDate;

use super::{Output, actor, open};
use crate::{
    clock::{TimeError, spelling},
    error::Result,
    features::report::{Period, Report},
};

#[derive(clap::Args)]
pub struct Args {
    /// The first day, in the workspace's zone [default: two months before the last month begins]
    #[arg(long, value_name = "DATE", value_parser = date)]
    from: Option<NaiveDate>,
    /// The last day, included [default: the end of this month]
    #[arg(long, value_name = "DATE", value_parser = date)]
    to: Option<NaiveDate>,
    /// Print CSV for a spreadsheet
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

pub async fn run(args: Args, out: Output) -> Result<()> {
    let ctx = open().await?;
    let period = Period::new(args.from, args.to, ctx.settings().zone.date(ctx.now()))?;
    let report = Report::of(&ctx, period).await?;
    let audit_line = actor().did("report export", report.span());
    ctx.db.execute("audit an export", audit_line).await?;
    if args.csv {
        return out.bytes(&report.to_csv());
    }
    let rows = report.lines().map(|line| {
        let [month, channel] = line.labels();
        let [sharers, newcomers, posts, reactions] = line
            .pairs()
            .map(|[now, before]| format!("{now} ({before})"));
        [month, channel, sharers, newcomers, posts, reactions]
    });
    out.table(
        &report,
        [
            "MONTH",
            "CHANNEL",
            "SHARERS (BEFORE)",
            "FIRST-TIME",
            "POSTS",
            "REACTIONS",
        ],
        rows,
    )
}

fn date(text: &str) -> Result<NaiveDate, TimeError> {
    match spelling::leading_date(text.trim())? {
        (date, "") => Ok(date),
        _ => Err(TimeError::NotADate {
            text: spelling::excerpt(text),
        }),
    }
}
