//! Expressions that many statements share, spelled so that every engine reads them.

use chrono::TimeDelta;
use sea_orm::{
    ColumnTrait, Condition, Value,
    sea_query::{BinOper, Expr, ExprTrait, Func, IntoCondition, Query, SelectStatement},
};

/// How many rows [`in_batch`] lets one statement change.
pub const BATCH_SIZE: u64 = 5000;

/// The database's clock, in milliseconds since 1970. Leases and due times are compared with it,
/// never with a pod's.
pub fn now() -> Expr {
    Expr::cust("(SELECT now FROM clock)")
}

/// The database's time, `delay` from now.
pub fn after(delay: TimeDelta) -> Expr {
    now().add(delay.num_milliseconds())
}

/// The database's time, `age` ago.
pub fn ago(age: TimeDelta) -> Expr {
    now().sub(age.num_milliseconds())
}

/// A column with its table's name, to compute with or to compare with another expression.
pub fn col(column: impl ColumnTrait) -> Expr {
    Expr::col(column.as_column_ref())
}

/// A column of a table that the statement knows by `alias`.
pub fn col_of(alias: &'static str, column: impl ColumnTrait) -> Expr {
    Expr::col((alias, column))
}

/// In an upsert, the value that the insert would have stored.
pub fn excluded(column: impl ColumnTrait) -> Expr {
    col_of("excluded", column)
}

/// A constant that is written into the statement's text instead of being bound.
///
/// Use it for states and kinds: a planner uses a partial index only if it can see the constant.
/// Never use it for data, since each value would be another statement to prepare.
pub fn literal(value: impl Into<Value>) -> Expr {
    Expr::Constant(value.into())
}

/// `column = 'constant'`. See [`literal`].
pub fn is(column: impl ColumnTrait, constant: impl Into<Value>) -> Expr {
    col(column).eq(literal(constant))
}

/// `column IN ('constant', …)`. See [`literal`].
pub fn is_any<V: Into<Value>>(
    column: impl ColumnTrait,
    constants: impl IntoIterator<Item = V>,
) -> Expr {
    col(column).is_in(constants.into_iter().map(literal))
}

/// `column IN (values)`, for data. With no values it is false.
///
/// Each length of the list is another statement to prepare, which costs a round trip, so the last
/// value is repeated up to a power of two.
pub fn one_of<V: Into<Value>>(
    column: impl ColumnTrait,
    values: impl IntoIterator<Item = V>,
) -> Expr {
    let mut values: Vec<Value> = values.into_iter().map(Into::into).collect();
    if let Some(last) = values.last().cloned() {
        values.resize(values.len().next_power_of_two(), last);
    }
    col(column).is_in(values)
}

/// The first of the expressions that is not null.
pub fn coalesce(choices: impl IntoIterator<Item = Expr>) -> Expr {
    Func::coalesce(choices).into()
}

pub fn greatest(a: impl Into<Expr>, b: impl Into<Expr>) -> Expr {
    Func::greatest([a.into(), b.into()]).into()
}

pub fn least(a: impl Into<Expr>, b: impl Into<Expr>) -> Expr {
    Func::least([a.into(), b.into()]).into()
}

/// `CASE WHEN condition THEN then ELSE otherwise END`
pub fn if_else(
    condition: impl IntoCondition,
    then: impl Into<Expr>,
    otherwise: impl Into<Expr>,
) -> Expr {
    Expr::case(condition, then).finally(otherwise).into()
}

/// Two texts, joined.
pub fn concat(start: impl Into<Expr>, end: impl Into<Expr>) -> Expr {
    start.into().binary(BinOper::Custom("||"), end)
}

/// `SELECT column FROM its table WHERE condition`, as the start of a subquery.
pub fn select(column: impl ColumnTrait, condition: impl IntoCondition) -> SelectStatement {
    let mut select = Query::select();
    select
        .expr(col(column))
        .from(column.entity_name())
        .cond_where(condition);
    select
}

/// The value of `column` in the one row that meets `condition`, or null.
pub fn lookup(column: impl ColumnTrait, condition: impl IntoCondition) -> Expr {
    select(column, condition).into()
}

/// Whether any row of `entity` meets `condition`.
pub fn exists(entity: impl sea_orm::EntityTrait, condition: impl IntoCondition) -> Expr {
    let mut select = Query::select();
    select.expr(literal(1)).from(entity).cond_where(condition);
    Expr::exists(select)
}

/// Narrows `condition` to a few thousand rows, for a write that is repeated until it changes none.
///
/// The condition also stays on the write itself, so that it is checked again after a wait for a
/// row's lock.
pub fn in_batch(key: impl ColumnTrait, condition: impl IntoCondition) -> Condition {
    let condition = condition.into_condition();
    let mut batch = select(key, condition.clone());
    batch.limit(BATCH_SIZE);
    Condition::all()
        .add(condition)
        .add(col(key).in_subquery(batch))
}

/// A planner hint: `column || ''`, which equals the column but matches only an index that is
/// spelled this way.
///
/// PostgreSQL picks any partial index that it believes to be empty, and a queue's index is empty
/// until a burst. An index whose condition is spelled like this is used only by the statements that
/// ask for it.
pub fn opt_in_index_key(column: impl ColumnTrait) -> Expr {
    concat(col(column), literal(""))
}
