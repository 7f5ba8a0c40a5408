//! Turning a sea-query statement into text and values.

use std::fmt;

use sea_orm::{
    DbBackend, Statement, Value,
    sea_query::{
        MysqlQueryBuilder, PostgresQueryBuilder, QueryBuilder, QueryStatement,
        QueryStatementBuilder, SqlWriter, SqlWriterValues, SqliteQueryBuilder,
    },
};

pub(super) fn build(engine: DbBackend, statement: &QueryStatement) -> Statement {
    match statement {
        QueryStatement::Select(select) => build_any(engine, select),
        QueryStatement::Insert(insert) => build_any(engine, insert),
        QueryStatement::Update(update) => build_any(engine, update),
        QueryStatement::Delete(delete) => build_any(engine, delete),
    }
}

pub(super) fn build_any(engine: DbBackend, statement: &impl QueryStatementBuilder) -> Statement {
    let (sql, values) = match engine {
        DbBackend::Postgres => collect(statement, &PostgresQueryBuilder),
        DbBackend::Sqlite => collect(statement, &SqliteQueryBuilder),
        _ => collect(statement, &MysqlQueryBuilder),
    }
    .into_parts();
    Statement::from_sql_and_values(engine, sql, values)
}

fn collect(statement: &impl QueryStatementBuilder, dialect: &impl QueryBuilder) -> SqlWriterValues {
    let (placeholder, numbered) = dialect.placeholder();
    let mut writer = Writer(SqlWriterValues::new(placeholder, numbered));
    statement.build_collect_any_into(dialect, &mut writer);
    writer.0
}

/// PostgreSQL refuses NUL in text, so it is dropped on every engine.
pub(super) fn without_nul(mut text: String) -> String {
    if text.contains('\0') {
        text.retain(|letter| letter != '\0');
    }
    text
}

/// sea-query's own writer, with two changes to what it binds.
#[derive(derive_more::Display)]
struct Writer(SqlWriterValues);

impl SqlWriter for Writer {
    fn push_param<T: QueryBuilder>(&mut self, value: Value, dialect: &T) {
        match value {
            // Every column is signed, so this is a LIMIT or an OFFSET. With those bound, PostgreSQL
            // would plan the statement again each time that it runs.
            Value::BigUnsigned(Some(_)) => dialect
                .write_value(&mut self.0, &value)
                .expect("writing to a string"),
            Value::String(text) => self
                .0
                .push_param(Value::String(text.map(without_nul)), dialect),
            value => self.0.push_param(value, dialect),
        }
    }

    fn as_writer(&mut self) -> &mut dyn fmt::Write {
        self
    }
}

impl fmt::Write for Writer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.write_str(text)
    }
}
