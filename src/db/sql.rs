//! Statements that read the same on PostgreSQL and SQLite.
//!
//! Their text is always a literal, so data can only enter as a bound value. `$1`, `$2` … stand for
//! values or for other fragments, and these words stand for what the engines spell differently:
//!
//! | Word | Meaning |
//! |---|---|
//! | `:now` | the database's clock |
//! | `:lock`, `:lock_or_skip` | `FOR UPDATE`, with `SKIP LOCKED`; an SQLite transaction locks the whole file |
//! | `:greatest`, `:least` | the functions of those names |
//! | `:changed` | in [`Db::atomically`](super::Db::atomically), whether the first statement changed a row; else true |

use std::{fmt::Write, sync::Arc};

use sea_orm::{DbBackend, Statement, Value};

use super::Bind;

/// `sql!("SELECT name FROM people WHERE id = $1", id)`
#[macro_export]
macro_rules! sql {
    ($text:expr $(, $arg:expr)* $(,)?) => { $crate::db::Sql::text($text, std::sync::Arc::<[$crate::db::Sql]>::from([$($crate::db::Bind::bind(&$arg)),*])) };
}

/// A row of a [`Sql::table`].
#[macro_export]
macro_rules! cells {
    ($($cell:expr),+ $(,)?) => { [$($crate::db::Bind::bind(&$cell)),+] };
}

/// Fragments are shared rather than copied, so nesting them is cheap.
pub type Sql = super::Write;

#[derive(Clone, Debug)]
pub(super) enum Node {
    Expr(Arc<sea_orm::sea_query::Expr>),
    Value(Value),
    Text(&'static str, Arc<[Sql]>),
    Joined(&'static str, Arc<[Sql]>),
    ByEngine {
        postgres: Arc<Sql>,
        sqlite: Arc<Sql>,
    },
    Guarded(&'static str, Arc<Sql>),
    /// The items of the JSON array `value`, as columns of these types.
    Cells(Arc<[&'static str]>),
}

impl Sql {
    pub(super) fn of_node(node: Node) -> Self {
        Self::new(super::write::Kind::Legacy(node))
    }

    fn into_node(self) -> Node {
        let super::write::Kind::Legacy(node) = self.kind else {
            panic!("not a value")
        };
        node
    }

    pub(super) fn is_legacy(&self) -> bool {
        matches!(self.kind, super::write::Kind::Legacy(_))
    }

    pub(super) fn legacy_step(self, only_if_changed: bool) -> Self {
        if only_if_changed {
            self
        } else {
            self.guarded_by("TRUE")
        }
    }

    pub fn text(text: &'static str, args: impl Into<Arc<[Sql]>>) -> Self {
        Self::of_node(Node::Text(text, args.into()))
    }

    pub fn value(value: impl Into<Value>) -> Self {
        Self::of_node(Node::Value(value.into()))
    }

    pub fn join(parts: impl IntoIterator<Item = Sql>, separator: &'static str) -> Self {
        Self::of_node(Node::Joined(separator, parts.into_iter().collect()))
    }

    /// `(a, b, c)`, for `IN`. With no values it matches nothing, under `NOT IN` too.
    pub fn list<T: Bind>(values: impl IntoIterator<Item = T>) -> Self {
        let mut values: Vec<Sql> = values.into_iter().map(|value| value.bind()).collect();
        // Every length is another statement to prepare, which costs a round trip, so lengths are
        // rounded up.
        let padding = values.last().cloned().unwrap_or_else(T::null);
        values.resize(values.len().next_power_of_two(), padding);
        Self::text("($1)", [Self::join(values, ", ")])
    }

    /// `VALUES (…), (…)`, whose columns both engines call `column1`, `column2` …
    /// SQLite binds at most 32,766 values a statement, so pass a few hundred rows at a time, and at
    /// least one.
    pub fn rows(rows: impl IntoIterator<Item = Sql>) -> Self {
        Self::text("VALUES $1", [Self::join(rows, ", ")])
    }

    /// Like [`Sql::rows`] in brackets, for rows of plain values. They are bound as one, so any
    /// number of them share a prepared statement. Pass at least one.
    pub fn table<const WIDTH: usize>(rows: impl IntoIterator<Item = [Sql; WIDTH]>) -> Self {
        let mut kinds = ["TEXT"; WIDTH];
        let mut to_json = |(index, cell): (usize, Sql)| {
            let (kind, json) = match cell.into_node() {
                Node::Value(Value::BigInt(number)) => ("BIGINT", number.into()),
                Node::Value(Value::Bool(flag)) => ("BOOLEAN", flag.into()),
                Node::Value(Value::String(text)) => ("TEXT", text.into()),
                _ => panic!("a table holds numbers, flags and texts"),
            };
            kinds[index] = kind;
            json
        };
        let rows: Vec<Vec<serde_json::Value>> = rows
            .into_iter()
            .map(|row| row.into_iter().enumerate().map(&mut to_json).collect())
            .collect();
        let json = super::Json(rows).bind();
        let postgres = Self::text("jsonb_array_elements(CAST($1 AS JSONB))", [json.clone()]);
        let rows = Self::by_engine(postgres, Self::text("json_each($1)", [json]));
        Self::text(
            "(SELECT $1 FROM $2)",
            [Self::of_node(Node::Cells(kinds.into())), rows],
        )
    }

    /// A table of any number of texts, as one bound value. Its columns are `value`, and `key`,
    /// which counts from 0.
    pub fn numbered(texts: &[impl serde::Serialize]) -> Self {
        let json = super::Json(texts).bind();
        let postgres = "(SELECT value, number - 1 AS key
            FROM json_array_elements_text(CAST($1 AS JSON)) WITH ORDINALITY AS texts (value, number))";
        Self::by_engine(
            Self::text(postgres, [json.clone()]),
            Self::text("json_each($1)", [json]),
        )
    }

    /// Narrows a condition on `table` to a few thousand rows, for a statement that is repeated
    /// until it changes none.
    pub fn batch_of(table: &'static str, condition: Sql) -> Self {
        Self::text(
            "($2) AND id IN (SELECT id FROM $1 WHERE $2 LIMIT 5000)",
            [Self::text(table, []), condition],
        )
    }

    /// For the rare query with no common spelling. Those live in this folder.
    pub(super) fn by_engine(postgres: Sql, sqlite: Sql) -> Self {
        Self::of_node(Node::ByEngine {
            postgres: Arc::new(postgres),
            sqlite: Arc::new(sqlite),
        })
    }

    /// Says what `:changed` means within this statement.
    pub(super) fn guarded_by(self, changed: &'static str) -> Self {
        Self::of_node(Node::Guarded(changed, Arc::new(self)))
    }

    pub(super) fn render(self, engine: DbBackend) -> Statement {
        let mut out = Rendering {
            engine,
            changed: "TRUE",
            text: String::with_capacity(2048),
            values: Vec::with_capacity(16),
        };
        out.push(&self);
        Statement::from_sql_and_values(engine, out.text, out.values)
    }
}

struct Rendering {
    engine: DbBackend,
    changed: &'static str,
    text: String,
    values: Vec<Value>,
}

impl Rendering {
    fn push_built(&mut self, write: Sql) {
        let write = write.only_if(sea_orm::sea_query::Expr::cust(self.changed));
        self.push_statement(&write.into_statement(self.engine, None));
    }

    fn push_statement(&mut self, statement: &sea_orm::sea_query::QueryStatement) {
        let built = super::statement::build(self.engine, statement);
        let mut values = built.values.unwrap().0.into_iter();
        let mut pieces = built.sql.split(['$', '?']);
        self.text.push_str(pieces.next().unwrap());
        for piece in pieces {
            self.values.push(values.next().unwrap());
            write!(
                self.text,
                "${}{}",
                self.values.len(),
                piece.trim_start_matches(|c: char| c.is_ascii_digit())
            )
            .unwrap();
        }
    }

    fn push(&mut self, sql: &Sql) {
        let super::write::Kind::Legacy(node) = &sql.kind else {
            return self.push_built(sql.clone());
        };
        match node {
            Node::Expr(expr) => {
                let mut select = sea_orm::sea_query::Query::select();
                select.expr((**expr).clone());
                self.text.push('(');
                let start = self.text.len();
                self.push_statement(&select.into());
                self.text.replace_range(start..start + "SELECT ".len(), "");
                self.text.push(')');
            }
            Node::Value(value) => {
                self.values.push(value.clone());
                write!(self.text, "${}", self.values.len()).expect("writing to a string");
            }
            Node::Text(text, args) => self.push_text(text, args),
            Node::Joined(separator, parts) => {
                for (index, part) in parts.iter().enumerate() {
                    self.text.push_str(if index == 0 { "" } else { separator });
                    self.push(part);
                }
            }
            Node::Guarded(changed, statement) => {
                let outer = std::mem::replace(&mut self.changed, changed);
                self.push(statement);
                self.changed = outer;
            }
            Node::Cells(kinds) => {
                for (index, kind) in kinds.iter().enumerate() {
                    let comma = if index == 0 { "" } else { ", " };
                    write!(
                        self.text,
                        "{comma}CAST(value ->> {index} AS {kind}) AS column{}",
                        index + 1
                    )
                    .expect("writing to a string");
                }
            }
            Node::ByEngine { postgres, sqlite } => {
                self.push(if self.is_postgres() { postgres } else { sqlite })
            }
        }
    }

    fn push_text(&mut self, mut rest: &str, args: &[Sql]) {
        // An argument is rendered at its first use; later uses repeat its text, and so share its
        // values.
        let mut args: Vec<_> = args.iter().map(|arg| (Some(arg), 0..0)).collect();
        while let Some(at) = rest.find(['$', ':']) {
            self.text.push_str(&rest[..at]);
            let tail = &rest[at + 1..];
            let length = tail
                .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .unwrap_or(tail.len());
            let word;
            (word, rest) = rest[at..].split_at(length + 1);
            match word
                .strip_prefix('$')
                .and_then(|number| number.parse::<usize>().ok())
            {
                Some(number) => match &mut args[number - 1] {
                    (None, rendered) => self.text.extend_from_within(rendered.clone()),
                    (arg, rendered) => {
                        let start = self.text.len();
                        arg.take().into_iter().for_each(|arg| self.push(arg));
                        *rendered = start..self.text.len();
                    }
                },
                None => self.text.push_str(self.spell(word)),
            }
        }
        self.text.push_str(rest);
    }

    fn spell<'a>(&self, word: &'a str) -> &'a str {
        match (word, self.is_postgres()) {
            (":now", _) => "(SELECT now FROM clock)",
            (":changed", _) => self.changed,
            (":lock", true) => "FOR UPDATE",
            (":lock_or_skip", true) => "FOR UPDATE SKIP LOCKED",
            (":lock" | ":lock_or_skip", false) => "",
            (":greatest" | ":least", true) => &word[1..],
            (":greatest", false) => "max",
            (":least", false) => "min",
            _ => word,
        }
    }

    fn is_postgres(&self) -> bool {
        self.engine == DbBackend::Postgres
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fragments_are_renumbered_and_values_never_become_text() {
        let query = sql!(
            "SELECT $2 WHERE a IN $1 AND b = $2 AND 'key:' < :least(c) :lock",
            Sql::list([1_i64, 2]),
            "$1"
        );
        let postgres = query.clone().render(DbBackend::Postgres);
        assert_eq!(
            postgres.sql,
            "SELECT $1 WHERE a IN ($2, $3) AND b = $1 AND 'key:' < least(c) FOR UPDATE"
        );
        assert_eq!(
            postgres.values.unwrap().0,
            ["$1".into(), 1_i64.into(), 2_i64.into()]
        );
        assert!(query.render(DbBackend::Sqlite).sql.ends_with("< min(c) "));
    }
}
