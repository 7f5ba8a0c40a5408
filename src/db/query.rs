//! Statements that return rows, each with the type that its rows are read as.

use sea_orm::{
    DbBackend, DbErr, EntityTrait, FromQueryResult, Iterable, PartialModelTrait, QueryResult,
    QuerySelect, QueryTrait, Select, Statement, TryGetableMany,
    sea_query::{self, Asterisk, Expr, IntoIden, JoinType, ReturningClause, SelectStatement},
};

use super::{Write, expr::literal, statement};

/// What [`Conn::fetch_all`](super::Conn::fetch_all) and its kin take. `Entity::find()` converts to
/// one that yields whole models; [`ReadAs`] makes the others.
#[must_use]
pub struct Query<T> {
    source: Source,
    read: fn(&QueryResult) -> Result<T, DbErr>,
}

enum Source {
    Select(Box<SelectStatement>),
    Returning(Write, ReturningClause),
    Raw(Statement),
}

/// A write whose changed rows are read back.
#[must_use]
pub struct Returning(Write, ReturningClause);

impl Write {
    /// Reads these expressions from each changed row. A model finds them by their columns' names, a
    /// tuple by position.
    pub fn returning(self, values: impl IntoIterator<Item = Expr>) -> Returning {
        Returning(self, sea_query::Query::returning().exprs(values))
    }

    /// Reads the entity's columns from each changed row. They are named, because `*` breaks a
    /// prepared statement once a newer version adds a column.
    pub fn returning_all<E: EntityTrait>(self) -> Returning {
        self.returning(E::Column::iter().map(Expr::col))
    }
}

/// Says what a statement's rows are. These mirror sea-orm's `into_model` and `into_tuple`.
pub trait ReadAs: Sized {
    /// A struct whose fields are read from the columns of the same names.
    fn read_as<T: FromQueryResult>(self) -> Query<T> {
        self.read_with(|row| T::from_query_result(row, ""))
    }

    /// A tuple that is read by position, or the single value of a one-column row.
    fn read_tuple<T: TryGetableMany>(self) -> Query<T> {
        self.read_with(|row| Ok(T::try_get_many_by_index(row)?))
    }

    fn read_with<T>(self, read: fn(&QueryResult) -> Result<T, DbErr>) -> Query<T>;
}

/// Mirrors sea-orm's `into_partial_model`.
pub trait ReadPartial {
    /// Selects just the columns that `T` declares.
    fn read_partial<T: PartialModelTrait>(self) -> Query<T>;
}

impl ReadAs for SelectStatement {
    fn read_with<T>(self, read: fn(&QueryResult) -> Result<T, DbErr>) -> Query<T> {
        Query {
            source: Source::Select(Box::new(self)),
            read,
        }
    }
}

impl<E: EntityTrait> ReadAs for Select<E> {
    fn read_with<T>(self, read: fn(&QueryResult) -> Result<T, DbErr>) -> Query<T> {
        self.into_query().read_with(read)
    }
}

impl ReadAs for Returning {
    fn read_with<T>(self, read: fn(&QueryResult) -> Result<T, DbErr>) -> Query<T> {
        Query {
            source: Source::Returning(self.0, self.1),
            read,
        }
    }
}

/// Raw SQL, for the few statements of a queue whose exact text is the point.
impl ReadAs for Statement {
    fn read_with<T>(self, read: fn(&QueryResult) -> Result<T, DbErr>) -> Query<T> {
        Query {
            source: Source::Raw(self),
            read,
        }
    }
}

impl<E: EntityTrait> ReadPartial for Select<E> {
    fn read_partial<T: PartialModelTrait>(self) -> Query<T> {
        T::select_cols(self.select_only()).read_as()
    }
}

impl<E: EntityTrait> From<Select<E>> for Query<E::Model> {
    fn from(select: Select<E>) -> Self {
        select.read_as()
    }
}

/// A query of one value that needs no table of its own, such as `exists(…)` or `lookup(…)`.
pub fn scalar<T: TryGetableMany>(value: impl Into<Expr>) -> Query<T> {
    let mut select = sea_query::Query::select();
    select.expr(value);
    select.read_tuple()
}

pub(super) type Reader<T> = fn(&QueryResult) -> Result<T, DbErr>;

impl<T> Query<T> {
    /// The statement is `None` for a write of no rows.
    pub(super) fn into_parts(self, engine: DbBackend) -> (Option<Statement>, Reader<T>) {
        let statement = match self.source {
            Source::Select(select) => Some(statement::build(engine, &(*select).into())),
            Source::Returning(write, _) if write.is_empty() => None,
            Source::Returning(write, clause) => Some(statement::build(
                engine,
                &write.into_statement(engine, Some(clause)),
            )),
            Source::Raw(statement) => Some(statement),
        };
        (statement, self.read)
    }

    fn into_select(self) -> SelectStatement {
        match self.source {
            Source::Select(select) => *select,
            _ => panic!("only selects can share a statement"),
        }
    }
}

/// Two selects as one statement. Each row of it holds a row of one select, and nulls for the
/// other's columns.
pub(super) struct Pair<A, B> {
    read_first: Reader<A>,
    read_second: Reader<B>,
}

impl<A, B> Pair<A, B> {
    const IS_FIRST: &str = "is_first";

    pub fn new(engine: DbBackend, first: Query<A>, second: Query<B>) -> (Statement, Self) {
        let read_first = first.read;
        let read_second = second.read;
        let mut marked = sea_query::Query::select();
        marked
            .expr_as(literal(true), Self::IS_FIRST)
            .column(Asterisk)
            .from_subquery(first.into_select(), "unmarked");
        let mut both = sea_query::Query::select();
        both.column(Asterisk)
            .from_subquery(marked, "first")
            .join_subquery(
                JoinType::FullOuterJoin,
                second.into_select(),
                "second".into_iden(),
                literal(false),
            );
        (
            statement::build(engine, &both.into()),
            Self {
                read_first,
                read_second,
            },
        )
    }

    pub fn read(&self, rows: &[QueryResult]) -> Result<(Vec<A>, Vec<B>), DbErr> {
        let mut first = Vec::new();
        let mut second = Vec::new();
        for row in rows {
            match row.try_get_by::<Option<bool>, _>(0)? {
                Some(_) => first.push((self.read_first)(row)?),
                None => second.push((self.read_second)(row)?),
            }
        }
        Ok((first, second))
    }
}
