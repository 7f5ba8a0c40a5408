//! Counting, in one query.

use std::collections::{BTreeMap, HashMap};

use chrono::Days;
use serde::Serialize;

use super::Period;
use crate::{
    db::Sql,
    error::Result,
    features::posts,
    ids::ChannelId,
    record,
    sheet::{Cell, Sheet},
    sql,
    workspace::Ctx,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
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

record! {
    struct Tally {
        period: i64,
        channel: Option<ChannelId>,
        name: Option<String>,
        sharers: i64,
        first_time_sharers: i64,
        posts: i64,
        reactions: i64,
    }
}

impl Report {
    pub async fn of(ctx: &Ctx, period: Period) -> Result<Self> {
        let mut periods: Vec<Period> = period
            .by_month()
            .chain([period])
            .flat_map(|part| [part, part.before()])
            .collect();
        periods.sort_by_key(|part| (part.from, part.to));
        periods.dedup();
        let tallies: Vec<Tally> = ctx.db.all(query(ctx, &periods)).await?;
        let of = |part: Period| {
            let index = periods
                .iter()
                .position(|known| *known == part)
                .map(|index| index as i64);
            let tallies = tallies.iter().filter(|tally| Some(tally.period) == index);
            tallies
                .map(|tally| (tally.channel.as_ref(), tally))
                .collect::<HashMap<_, _>>()
        };
        let lines = |part: Period, month: Option<String>| {
            let (now, before) = (of(part), of(part.before()));
            let in_either = now.values().chain(before.values());
            let mut channels: BTreeMap<_, _> = in_either
                .map(|tally| {
                    (
                        (tally.name.as_ref(), tally.channel.as_ref().map(|id| &id.0)),
                        tally.channel.as_ref(),
                    )
                })
                .collect();
            channels.insert((None, None), None);
            let line = |((name, _), channel): ((Option<&String>, _), Option<&ChannelId>)| Line {
                month: month.clone(),
                period: part,
                channel: channel.cloned(),
                channel_name: name.cloned(),
                figures: now
                    .get(&channel)
                    .map(|tally| tally.figures())
                    .unwrap_or_default(),
                period_before: part.before(),
                before: before
                    .get(&channel)
                    .map(|tally| tally.figures())
                    .unwrap_or_default(),
            };
            channels.into_iter().map(line).collect::<Vec<_>>()
        };
        let months = period
            .by_month()
            .flat_map(|part| lines(part, Some(part.from.format("%Y-%m").to_string())));
        Ok(Self {
            period,
            totals: lines(period, None),
            months: months.collect(),
        })
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.months.iter().chain(&self.totals)
    }

    pub fn to_csv(&self) -> Vec<u8> {
        let figures = Figures::NAMES
            .into_iter()
            .flat_map(|name| [name.to_owned(), format!("{name}_before")]);
        let mut sheet = Sheet::new(
            ["month", "from", "to", "channel"]
                .map(String::from)
                .into_iter()
                .chain(figures),
        );
        for line in self.lines() {
            let [month, channel] = line.labels();
            let labels = [
                month,
                line.period.from.to_string(),
                line.period.to.to_string(),
                channel,
            ]
            .map(Cell::from);
            sheet.row(
                labels
                    .into_iter()
                    .chain(line.pairs().into_iter().flatten().map(Cell::from)),
            );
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

impl Tally {
    fn figures(&self) -> Figures {
        let Self {
            sharers,
            first_time_sharers,
            posts,
            reactions,
            ..
        } = *self;
        Figures {
            sharers,
            first_time_sharers,
            posts,
            reactions,
        }
    }
}

fn query(ctx: &Ctx, periods: &[Period]) -> Sql {
    let zone = &ctx.settings().zone;
    let bounds = |(part, index): (&Period, i64)| {
        sql!(
            "($1, $2, $3)",
            index,
            zone.start_of(part.from),
            zone.start_of(part.to + Days::new(1))
        )
    };
    let figures = sql!(
        "count(DISTINCT author) AS sharers, count(DISTINCT newcomer) AS first_time_sharers,
         CAST(sum(posts) AS BIGINT) AS posts, CAST(sum(reactions) AS BIGINT) AS reactions"
    );
    sql!(
        "WITH by_author AS (
             SELECT periods.column1 AS period, channel, author, count(*) AS posts, sum(reactions) AS reactions,
                 min(posted_at) AS earliest
             FROM ($1) AS periods JOIN posts ON posted_at >= periods.column2 AND posted_at < periods.column3
             WHERE $2 GROUP BY periods.column1, channel, author
         ), debuts AS MATERIALIZED (
             SELECT author, (
                 SELECT posted_at FROM posts WHERE posts.author = authors.author AND $2 ORDER BY posted_at LIMIT 1
             ) AS at
             FROM (SELECT DISTINCT author FROM by_author) AS authors
         ), marked AS (
             SELECT by_author.*, CASE WHEN earliest = debuts.at THEN by_author.author END AS newcomer
             FROM by_author JOIN debuts ON debuts.author = by_author.author
         )
         SELECT period, channel, (SELECT name FROM tech_channels WHERE tech_channels.channel = marked.channel) AS name, $3
         FROM marked GROUP BY period, channel
         UNION ALL SELECT period, NULL, NULL, $3 FROM marked GROUP BY period",
        Sql::rows(periods.iter().zip(0..).map(bounds)),
        posts::counted(),
        figures
    )
}
