//! When a person finished their notes, read in few rows however many notes there are.
//!
//! Only the days matter, and SQL does not know the person's zone. So notes are read as *spans*
//! shorter than any day: the earliest and the latest note of a span tell every day that its notes
//! fall on.

use chrono::TimeDelta;
use sea_orm::{
    Order,
    sea_query::{CommonTableExpression, ExprTrait, Query, SelectStatement, UnionType, WithClause},
};

use crate::{
    clock::Time,
    content::{entities::note::Column, notes::State},
    db::prelude::*,
    error::Result,
    ids::UserId,
};

/// Shorter than a day on which the clocks go forward.
const SPAN: TimeDelta = TimeDelta::hours(22);
/// How many notes [`recent_spans`] reads. For most people that is all of the grid and the streak.
const MAX_RECENT_NOTES: u64 = 200;
/// How many spans [`read_before`] reads, which is about one for each day with notes.
const MAX_SPANS: i64 = 400;
/// [`read_before`] stops after a pause this long, since that mostly ends the streak.
const LONG_PAUSE: TimeDelta = TimeDelta::days(5);

/// A time on each day with notes, going back from the newest.
pub struct FinishingTimes {
    pub times: Vec<Time>,
    /// The reading stopped at a limit, so there may be notes before the earliest of `times`.
    pub is_cut_short: bool,
}

#[derive(FromQueryResult)]
pub(super) struct Span {
    earliest: Time,
    latest: Time,
    note_count: i64,
}

impl Span {
    pub const COLUMNS: [&str; 3] = ["earliest", "latest", "note_count"];
}

impl FinishingTimes {
    /// From the rows of [`recent_spans`].
    pub(super) fn of_recent(spans: impl Iterator<Item = Span>) -> Self {
        let mut times = Vec::new();
        let mut note_count = 0;
        for span in spans {
            times.extend([span.earliest, span.latest]);
            note_count += span.note_count.unsigned_abs();
        }
        Self {
            times,
            is_cut_short: note_count == MAX_RECENT_NOTES,
        }
    }
}

/// Selects the [`Span`]s of the newest notes that were finished since a time.
pub(super) fn recent_spans(author: &UserId, since: Time) -> SelectStatement {
    let mut newest = finishing_times(author, Column::FinishedAt.gte(since), Order::Desc);
    newest.limit(MAX_RECENT_NOTES);

    let time = || col_of("newest", Column::FinishedAt);
    let span_start = time().sub(time().modulo(literal(SPAN.num_milliseconds())));
    let [earliest, latest, note_count] = Span::COLUMNS;
    Query::select()
        .expr_as(time().min(), earliest)
        .expr_as(time().max(), latest)
        .expr_as(time().count(), note_count)
        .from_subquery(newest, "newest")
        .add_group_by([span_start])
        .take()
}

/// Reads on from a time into the past. Each span costs two index lookups, however many notes lie
/// within it.
pub async fn read_before(db: &Conn, author: &UserId, before: Time) -> Result<FinishingTimes> {
    let in_span = col(Column::FinishedAt).gte(span_start());
    let earliest = first_time(author, in_span, Order::Asc);
    let query = Query::select()
        .with_cte(walk_back(author, before))
        .exprs([earliest, step("latest")])
        .from("steps")
        .take();
    let spans: Vec<(Option<Time>, Option<Time>)> = db
        .fetch_all("read when notes were finished", query.read_tuple())
        .await?;

    let mut times = Vec::new();
    let mut is_cut_short = true;
    for span in spans {
        match span {
            (Some(earliest), Some(latest)) => times.extend([earliest, latest]),
            // This step found no note, so the walk has passed the first one.
            _ => is_cut_short = false,
        }
    }
    Ok(FinishingTimes {
        times,
        is_cut_short,
    })
}

/// The recursive table `steps`. Each row has the `latest` note before the span of the row before,
/// and that row's own as `previous`.
fn walk_back(author: &UserId, before: Time) -> WithClause {
    let latest_before = |time| first_time(author, col(Column::FinishedAt).lt(time), Order::Desc);
    let pause = coalesce([step("previous"), step("latest")]).sub(step("latest"));
    let further_steps = Query::select()
        .expr(step("number").add(literal(1)))
        .expr(latest_before(span_start()))
        .expr(step("latest"))
        .from("steps")
        .and_where(step("number").lt(MAX_SPANS))
        .and_where(pause.lt(LONG_PAUSE.num_milliseconds()))
        .take();
    let steps = Query::select()
        .expr(literal(1))
        .expr(latest_before(Expr::val(before)))
        // Bound, so that the column gets a time's type.
        .expr(Expr::val(None::<Time>))
        .union(UnionType::All, further_steps)
        .take();

    let mut table = CommonTableExpression::new();
    table
        .table_name("steps")
        .columns(["number", "latest", "previous"])
        .query(steps);
    WithClause::new().recursive(true).cte(table).to_owned()
}

fn step(column: &'static str) -> Expr {
    Expr::col(("steps", column))
}

/// Where the span of a row of `steps` begins.
fn span_start() -> Expr {
    step("latest").sub(SPAN.num_milliseconds())
}

fn first_time(author: &UserId, range: Expr, order: Order) -> Expr {
    finishing_times(author, range, order).limit(1).take().into()
}

fn finishing_times(author: &UserId, range: Expr, order: Order) -> SelectStatement {
    let finished = Condition::all()
        .add(Column::Author.eq(author))
        .add(is(Column::State, State::Done))
        .add(range);
    select(Column::FinishedAt, finished)
        .order_by_expr(col(Column::FinishedAt), order)
        .take()
}
