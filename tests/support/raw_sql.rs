//! Plain SQL for tests, which look behind the product's back or damage what it has stored.

use chrono::TimeDelta;
use sea_orm::{DbBackend, Statement, TryGetable, TryGetableMany, Value};
use tilbot::{
    clock::Time,
    db::{Conn, Db, ReadAs, Tx},
    error::Result,
    outbox::Key,
};

/// `sql!("SELECT name FROM people WHERE id = $1", id)`. An argument is a value or more SQL, and
/// `:now` is the database's clock.
macro_rules! sql {
    ($text:expr $(, $argument:expr)* $(,)?) => {
        $crate::support::Sql::new($text, &[$($crate::support::Argument::to_sql(&$argument)),*])
    };
}
pub(crate) use sql;

#[derive(Clone)]
pub struct Sql(Vec<Piece>);

#[derive(Clone)]
enum Piece {
    Text(String),
    Value(Value),
}

impl Sql {
    pub fn new(text: impl AsRef<str>, arguments: &[Sql]) -> Self {
        let text = text.as_ref().replace(":now", "(SELECT now FROM clock)");
        let mut parts = text.split('$');
        let mut pieces = vec![Piece::Text(parts.next().unwrap().into())];
        for part in parts {
            let rest = part.trim_start_matches(|letter: char| letter.is_ascii_digit());
            match part[..part.len() - rest.len()].parse::<usize>() {
                Ok(number) => pieces.extend(arguments[number - 1].0.clone()),
                Err(_) => pieces.push(Piece::Text("$".into())),
            }
            pieces.push(Piece::Text(rest.into()));
        }
        Self(pieces)
    }

    fn into_statement(self, engine: DbBackend) -> Statement {
        let mut text = String::new();
        let mut values = Vec::new();
        for piece in self.0 {
            match piece {
                Piece::Text(piece) => text += &piece,
                Piece::Value(value) => {
                    values.push(value);
                    text += &format!("${}", values.len());
                }
            }
        }
        Statement::from_sql_and_values(engine, text, values)
    }
}

pub trait Argument {
    fn to_sql(&self) -> Sql;
}

macro_rules! bound_as_they_are {
    ($($kind:ty),+) => {
        $(impl Argument for $kind {
            fn to_sql(&self) -> Sql {
                Sql(vec![Piece::Value(self.to_owned().into())])
            }
        })+
    };
}
bound_as_they_are!(str, Option<&str>, String, i64, Time, Key);

impl Argument for TimeDelta {
    fn to_sql(&self) -> Sql {
        self.num_milliseconds().to_sql()
    }
}

impl Argument for Sql {
    fn to_sql(&self) -> Sql {
        self.clone()
    }
}

impl<T: Argument + ?Sized> Argument for &T {
    fn to_sql(&self) -> Sql {
        T::to_sql(self)
    }
}

const DOING: &str = "run a test's SQL";

pub trait RawSql {
    fn conn(&self) -> &Conn;

    /// Returns how many rows changed.
    async fn run(&self, sql: Sql) -> Result<u64> {
        let db = self.conn();
        db.execute_raw(DOING, sql.into_statement(db.engine())).await
    }

    async fn all<T: TryGetableMany>(&self, sql: Sql) -> Result<Vec<T>> {
        let db = self.conn();
        db.fetch_all(DOING, sql.into_statement(db.engine()).read_tuple())
            .await
    }

    async fn first<T: TryGetableMany>(&self, sql: Sql) -> Result<Option<T>> {
        Ok(self.all(sql).await?.into_iter().next())
    }

    async fn one<T: TryGetableMany>(&self, sql: Sql) -> Result<T> {
        let db = self.conn();
        db.fetch_one(DOING, sql.into_statement(db.engine()).read_tuple())
            .await
    }

    /// The only column of the only row.
    async fn value<T: TryGetable>(&self, sql: Sql) -> Result<T> {
        self.one(sql).await
    }

    /// The only column of every row.
    async fn values<T: TryGetable>(&self, sql: Sql) -> Result<Vec<T>> {
        self.all(sql).await
    }
}

impl RawSql for Db {
    fn conn(&self) -> &Conn {
        self
    }
}

impl RawSql for Tx {
    fn conn(&self) -> &Conn {
        self
    }
}
