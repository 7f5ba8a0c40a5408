//! One PostgreSQL connection, and the settings that we rely on whatever the server's or the role's
//! defaults are.

use std::{
    collections::HashSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    time::Instant,
};

use sea_orm::{Statement, Value};
use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection, Executor, PgConnection, Row,
    postgres::{PgArguments, PgConnectOptions},
    query::Query,
};

pub(super) const STATEMENTS_KEPT_PREPARED: usize = 400;

/// For statements outside a transaction. The last one also answers how many more connections the
/// server would give.
///
/// - Our statements wait for a row and then look at it again, which only `read committed` allows.
/// - On a guess of many rows, JIT would spend a tenth of a second compiling a statement that takes
///   a thousandth.
/// - A statement that the pod has given up on, after 15 s, would run on and keep its connection.
/// - What is acknowledged must outlive a crash. Every level of `synchronous_commit` but `off` sees
///   to that.
const SET_UP: &str = "
    SET transaction_isolation = 'read committed'; SET default_transaction_isolation = 'read committed';
    SET jit = off; SET statement_timeout = '16s'; SET lock_timeout = 0; SET standard_conforming_strings = on;
    SELECT CAST(least(
            (SELECT nullif(rolconnlimit, -1) FROM pg_roles WHERE rolname = session_user)
                - count(*) FILTER (WHERE usename = session_user),
            (SELECT nullif(datconnlimit, -1) FROM pg_database WHERE datname = current_database())
                - count(*) FILTER (WHERE datname = current_database()),
            CAST(current_setting('max_connections') AS INTEGER)
                - CAST(current_setting('superuser_reserved_connections') AS INTEGER) - count(datname)) AS BIGINT),
        CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', FALSE) END
    FROM pg_stat_activity";

/// The same again, since a session's settings do not follow it through PgBouncer. And a frozen pod
/// keeps its locks, so the server ends a transaction that sits idle. Others wait a little longer
/// than that.
const BEGIN: &str = "
    BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL jit = off; SET LOCAL statement_timeout = '16s';
    SET LOCAL idle_in_transaction_session_timeout = '5s'; SET LOCAL lock_timeout = '8s';
    SELECT set_config('synchronous_commit', 'on', TRUE) WHERE current_setting('synchronous_commit') = 'off'";

const SERIALIZATION_FAILURE: &str = "40001";
const LOCK_NOT_AVAILABLE: &str = "55P03";

pub(super) struct Session {
    connection: PgConnection,
    prepared: HashSet<TextHash>,
    in_transaction: bool,
    /// False from a call's start until it has succeeded, so also after an error or a cancellation.
    answered: bool,
    pub used_at: Instant,
}

/// Stands for a statement's text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TextHash(u64);

impl TextHash {
    pub fn of(statement: &Statement) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one(&statement.sql))
    }
}

/// What a statement gave.
#[derive(Default)]
pub(super) struct Reply {
    pub rows: Vec<sea_orm::QueryResult>,
    pub rows_affected: u64,
}

impl Session {
    /// Also returns how many more connections the server would give.
    pub async fn open(options: &PgConnectOptions) -> sqlx::Result<(Self, i64)> {
        let mut connection = options.connect().await?;
        let rows = connection.fetch_all(SET_UP).await?;
        let spare = rows.last().ok_or(sqlx::Error::RowNotFound)?.try_get(0)?;
        let prepared = HashSet::new();
        Ok((
            Self {
                connection,
                prepared,
                in_transaction: false,
                answered: true,
                used_at: Instant::now(),
            },
            spare,
        ))
    }

    pub async fn run(&mut self, statement: &Statement) -> sqlx::Result<Reply> {
        match self.send(statement).await {
            // Behind PgBouncer a lone statement may meet the role's defaults in place of our
            // settings. One that they fail has been rolled back, and a transaction
            // brings our settings with it.
            Err(error)
                if !self.in_transaction
                    && has_code(&error, &[SERIALIZATION_FAILURE, LOCK_NOT_AVAILABLE]) =>
            {
                self.begin().await?;
                let reply = self.send(statement).await?;
                self.commit().await?;
                Ok(reply)
            }
            outcome => outcome,
        }
    }

    pub async fn begin(&mut self) -> sqlx::Result<()> {
        self.in_transaction = true;
        self.command(BEGIN).await
    }

    pub async fn commit(&mut self) -> sqlx::Result<()> {
        self.command("COMMIT").await?;
        self.in_transaction = false;
        Ok(())
    }

    pub fn has_prepared(&self, text: TextHash) -> bool {
        self.prepared.contains(&text)
    }

    /// Whether the next user can have it as it is.
    pub fn is_clean(&self) -> bool {
        self.answered && !self.in_transaction
    }

    /// Waits for what is under way, rolls back what is open, and so proves that the connection
    /// works.
    pub async fn clean(&mut self) -> sqlx::Result<()> {
        if self.in_transaction {
            self.command("ROLLBACK").await?;
        } else {
            self.answered = false;
            self.connection.ping().await?;
        }
        (self.answered, self.in_transaction) = (true, false);
        Ok(())
    }

    pub async fn close(self) {
        // An error is ignored, since the connection is closed either way.
        self.connection.close().await.ok();
    }

    async fn command(&mut self, text: &'static str) -> sqlx::Result<()> {
        self.answered = false;
        self.connection.execute(text).await?;
        self.answered = true;
        Ok(())
    }

    async fn send(&mut self, statement: &Statement) -> sqlx::Result<Reply> {
        if self.prepared.len() == STATEMENTS_KEPT_PREPARED {
            self.prepared.clear();
        }
        self.prepared.insert(TextHash::of(statement));
        self.answered = false;
        let mut reply = Reply::default();
        let mut steps = self.connection.fetch_many(query(statement));
        while let Some(step) = futures::TryStreamExt::try_next(&mut steps).await? {
            match step {
                sqlx::Either::Left(done) => reply.rows_affected += done.rows_affected(),
                sqlx::Either::Right(row) => reply.rows.push(row.into()),
            }
        }
        self.answered = true;
        Ok(reply)
    }
}

/// Whether PostgreSQL answered with one of these SQLSTATE codes.
pub(super) fn has_code(error: &sqlx::Error, codes: &[&str]) -> bool {
    error
        .as_database_error()
        .and_then(|error| error.code())
        .is_some_and(|code| codes.contains(&&*code))
}

fn query(statement: &Statement) -> Query<'static, sqlx::Postgres, PgArguments> {
    // sea-query binds all data, and raw statements are literals.
    let query = sqlx::query(AssertSqlSafe(statement.sql.as_str()));
    statement
        .values
        .iter()
        .flat_map(|values| &values.0)
        .fold(query, |query, value| match value {
            Value::BigInt(number) => query.bind(number),
            Value::Int(number) => query.bind(number.map(i64::from)),
            Value::Bool(flag) => query.bind(flag),
            Value::String(text) => query.bind(text),
            Value::Bytes(bytes) => query.bind(bytes),
            _ => unreachable!("every column is stored as one of those"),
        })
}
