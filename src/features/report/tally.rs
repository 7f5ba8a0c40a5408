//! The report's figures, each beside that of the period before.

use std::collections::BTreeSet;

use sea_orm::FromQueryResult;
use serde::Serialize;

use super::{
    Period,
    store::{self, Tally},
};
use crate::{
    error::Result,
    ids::ChannelId,
    sheet::{Cell, Sheet},
    workspace::Ctx,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, FromQueryResult)]
pub struct Figures {
    pub sharers: i64,
    /// Those whose first post in any tech channel is among these.
    pub first_time_sharers: i64,
    pub posts: i64,
    pub reactions: i64,
}

impl Figures {
    pub const NAMES: [&str; 4] = ["sharers", "first_time_sharers", "posts", "reactions"];

    pub fn values(self) -> [i64; 4] {
        [
            self.sharers,
            self.first_time_sharers,
            self.posts,
            self.reactions,
        ]
    }
}

#[derive(Debug, Serialize)]
pub struct Line {
    /// Such as `2027-01`. `None` for the whole period.
    pub month: Option<String>,
    #[serde(flatten)]
    pub period: Period,
    /// `None` for all channels together, where each person counts once.
    pub channel: Option<ChannelId>,
    pub channel_name: Option<String>,
    #[serde(flatten)]
    pub figures: Figures,
    pub period_before: Period,
    pub before: Figures,
}

#[derive(Debug, Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub period: Period,
    /// For the whole period: all channels, then each that had a post in it or before it.
    pub totals: Vec<Line>,
    /// The same for each month.
    pub months: Vec<Line>,
}

impl Report {
    pub async fn of(ctx: &Ctx, period: Period) -> Result<Self> {
        let periods: BTreeSet<Period> = period
            .by_month()
            .chain([period])
            .flat_map(|part| [part, part.before()])
            .collect();
        let tallies = store::count(&ctx.db, &ctx.settings().zone, &periods).await?;

        let mut months = Vec::new();
        for part in period.by_month() {
            let month = part.from.format("%Y-%m").to_string();
            months.extend(lines_of(&tallies, part, Some(&month)));
        }
        Ok(Self {
            period,
            totals: lines_of(&tallies, period, None),
            months,
        })
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.months.iter().chain(&self.totals)
    }

    pub fn to_csv(&self) -> Vec<u8> {
        let mut headings = Vec::from(["month", "from", "to", "channel"].map(String::from));
        for name in Figures::NAMES {
            headings.push(name.to_owned());
            headings.push(format!("{name}_before"));
        }
        let mut sheet = Sheet::new(headings);
        for line in self.lines() {
            let [month, channel] = line.labels();
            let labels = [
                month,
                line.period.from.to_string(),
                line.period.to.to_string(),
                channel,
            ];
            let figures = line.pairs().into_iter().flatten().map(Cell::from);
            sheet.row(labels.into_iter().map(Cell::from).chain(figures));
        }
        sheet.finish()
    }

    /// For the audit trail.
    pub fn span(&self) -> String {
        format!("{} to {}", self.period.from, self.period.to)
    }
}

impl Line {
    /// Its month and its channel, for a table.
    pub fn labels(&self) -> [String; 2] {
        let channel = self
            .channel_name
            .as_ref()
            .map_or_else(|| "all".into(), |name| format!("#{name}"));
        [
            self.month.clone().unwrap_or_else(|| "total".into()),
            channel,
        ]
    }

    /// Each figure beside that of the period before.
    pub fn pairs(&self) -> [[i64; 2]; 4] {
        std::array::from_fn(|index| [self.figures.values()[index], self.before.values()[index]])
    }
}

/// A line for all channels together, and then, by name, one for each channel that had a post in
/// `period` or in the period before.
fn lines_of(tallies: &[(Period, Tally)], period: Period, month: Option<&str>) -> Vec<Line> {
    let tallies_of = |wanted: Period| -> Vec<&Tally> {
        let of_period = tallies.iter().filter(|(period, _)| *period == wanted);
        of_period.map(|(_, tally)| tally).collect()
    };
    let current = tallies_of(period);
    let before = tallies_of(period.before());

    let mut channels = vec![(None, None)];
    for tally in current.iter().chain(&before) {
        channels.push((tally.channel_name.as_ref(), tally.channel.as_ref()));
    }
    channels.sort_by_key(|(name, id)| (*name, id.map(|id| &id.0)));
    channels.dedup();

    let line = |(name, channel): (Option<&String>, Option<&ChannelId>)| Line {
        month: month.map(String::from),
        period,
        channel: channel.cloned(),
        channel_name: name.cloned(),
        figures: figures_of(&current, channel),
        period_before: period.before(),
        before: figures_of(&before, channel),
    };
    channels.into_iter().map(line).collect()
}

fn figures_of(tallies: &[&Tally], channel: Option<&ChannelId>) -> Figures {
    let tally = tallies
        .iter()
        .find(|tally| tally.channel.as_ref() == channel);
    tally.map(|tally| tally.figures).unwrap_or_default()
}
