//! Counts the posts of many periods in one query.
//!
//! The query has three steps, each a named subquery that the next one reads: [`by_author`] counts
//! each author's posts, [`first_posts`] finds when each of those authors first posted, and
//! [`totals`] adds them up.

use std::collections::BTreeSet;

use chrono::Days;
use sea_orm::{
    Order,
    sea_query::{CommonTableExpression, ExprTrait, Query, SelectStatement, UnionType, WithClause},
};

use super::{Figures, Period};
use crate::{
    clock::Zone,
    content::{
        entities::{post, tech_channel},
        visibility::post_counts,
    },
    db::prelude::*,
    error::Result,
    ids::ChannelId,
};

const PERIODS: &str = "periods";
const BY_AUTHOR: &str = "by_author";
const AUTHORS: &str = "authors";
const FIRST_POSTS: &str = "first_posts";

/// The figures of one period in one channel, or without a channel in all of them together.
#[derive(FromQueryResult)]
pub struct Tally {
    /// The period's index among those that were asked for.
    period: i64,
    pub channel: Option<ChannelId>,
    pub channel_name: Option<String>,
    #[sea_orm(nested)]
    pub figures: Figures,
}

/// Pass at least one period. There is no tally for a period or a channel without posts.
pub async fn count(
    db: &Conn,
    zone: &Zone,
    periods: &BTreeSet<Period>,
) -> Result<Vec<(Period, Tally)>> {
    let periods: Vec<Period> = periods.iter().copied().collect();
    let mut steps = WithClause::new();
    steps.cte(step(BY_AUTHOR, by_author(zone, &periods)));
    // Materialized, so that each author's first post is looked up once and not for every row.
    steps.cte(
        step(FIRST_POSTS, first_posts())
            .materialized(true)
            .to_owned(),
    );

    let channel = Expr::col((BY_AUTHOR, "channel"));
    let name = lookup(
        tech_channel::Column::Name,
        col(tech_channel::Column::Channel).eq(channel.clone()),
    );
    let mut query = totals(channel.clone(), name);
    query
        .add_group_by([channel])
        .union(UnionType::All, totals(Expr::null(), Expr::null()))
        .with_cte(steps);

    let tallies: Vec<Tally> = db
        .fetch_all("count posts for a report", query.read_as())
        .await?;
    let with_period = |tally: Tally| (periods[tally.period as usize], tally);
    Ok(tallies.into_iter().map(with_period).collect())
}

fn step(name: &'static str, query: SelectStatement) -> CommonTableExpression {
    let mut step = CommonTableExpression::new();
    step.table_name(name).query(query);
    step
}

/// A row for each period: its index, when it starts, and when the day after it starts.
fn period_bounds(zone: &Zone, periods: &[Period]) -> SelectStatement {
    let mut rows = periods.iter().zip(0_i64..).map(|(period, index)| {
        Query::select()
            .expr_as(index, "period")
            .expr_as(zone.start_of(period.from), "starts_at")
            .expr_as(zone.start_of(period.to + Days::new(1)), "ends_at")
            .take()
    });
    let mut bounds = rows.next().expect("a report has a period");
    bounds.unions(rows.map(|row| (UnionType::All, row)));
    bounds
}

/// A row for each period, channel and author.
fn by_author(zone: &Zone, periods: &[Period]) -> SelectStatement {
    let posted_at = col(post::Column::PostedAt);
    let is_in_period = Condition::all()
        .add(posted_at.clone().gte(Expr::col((PERIODS, "starts_at"))))
        .add(posted_at.clone().lt(Expr::col((PERIODS, "ends_at"))));
    let group = [
        Expr::col((PERIODS, "period")),
        col(post::Column::Channel),
        col(post::Column::Author),
    ];
    Query::select()
        .exprs(group.clone())
        .expr_as(col(post::Column::Id).count(), "posts")
        .expr_as(col(post::Column::Reactions).sum(), "reactions")
        .expr_as(posted_at.min(), "earliest")
        .from_subquery(period_bounds(zone, periods), PERIODS)
        .inner_join(post::Entity, is_in_period)
        .and_where(post_counts())
        .add_group_by(group)
        .take()
}

/// A row for each author, with the time of their first counted post in any channel.
fn first_posts() -> SelectStatement {
    let authors = Query::select()
        .distinct()
        .column("author")
        .from(BY_AUTHOR)
        .take();
    let author = Expr::col((AUTHORS, "author"));
    let is_theirs = col(post::Column::Author).eq(author.clone());
    let mut first_post = select(post::Column::PostedAt, is_theirs.and(post_counts()));
    first_post
        .order_by_expr(col(post::Column::PostedAt), Order::Asc)
        .limit(1);
    Query::select()
        .expr(author)
        .expr_as(first_post, "posted_at")
        .from_subquery(authors, AUTHORS)
        .take()
}

/// Selects the fields of [`Tally`], with a row for each period.
fn totals(channel: Expr, channel_name: Expr) -> SelectStatement {
    let field = |name: &'static str| Expr::col((BY_AUTHOR, name));
    // PostgreSQL's sum of BIGINTs is a NUMERIC.
    let sum = |name| field(name).sum().cast_as("BIGINT");
    let has_first_post = field("earliest").equals((FIRST_POSTS, "posted_at"));
    let first_time_sharer = if_else(has_first_post, field("author"), Expr::null());
    Query::select()
        .expr(field("period"))
        .expr_as(channel, "channel")
        .expr_as(channel_name, "channel_name")
        .expr_as(field("author").count_distinct(), "sharers")
        .expr_as(first_time_sharer.count_distinct(), "first_time_sharers")
        .expr_as(sum("posts"), "posts")
        .expr_as(sum("reactions"), "reactions")
        .from(BY_AUTHOR)
        .inner_join(FIRST_POSTS, field("author").equals((FIRST_POSTS, "author")))
        .add_group_by([field("period")])
        .take()
}
