//! SQL, which is the truth: PostgreSQL for several pods, or an SQLite file for one.

mod clock;
mod column;
mod connect;
pub mod erasure;
mod group;
mod migrate;
mod pool;
pub mod search;
mod session;
mod shelf;
mod sql;

use std::{fmt::Display, ops::Deref, sync::Arc, time::Duration};

pub use column::{Bind, Column, Json, Row, id_from};
use futures::{FutureExt, future::BoxFuture};
pub use group::Group;
use pool::{Pool, Transaction};
use sea_orm::{DbBackend, QueryResult, Statement};
pub use sql::Sql;

use crate::{
    error::{Error, Result},
    sql,
};

const STATEMENT_TIMEOUT: Duration = Duration::from_secs(15);

/// The pool. It derefs to [`Conn`], which runs statements.
pub struct Db {
    pool: Arc<Pool>,
    conn: Conn,
}

/// A transaction, rolled back unless committed. Keep it short, and never call Slack or use the pool inside it.
pub struct Tx(Conn);

/// The pool or a transaction.
pub struct Conn(Target);

enum Target {
    Pool(Arc<Pool>),
    Transaction(Transaction),
}

impl Db {
    pub async fn begin(&self) -> Result<Tx> {
        let tx = round_trip(self.pool.begin().boxed()).await?;
        Ok(Tx(Conn(Target::Transaction(tx))))
    }

    /// Runs `change` and its `consequences` all or nothing, and tells whether `change` touched a row.
    ///
    /// On PostgreSQL this is one statement: one round trip, and no lock that a frozen pod could keep. So the
    /// statements must not depend on each other's effects or order, except through `:changed`, and no two may write
    /// the same row.
    pub async fn atomically(&self, change: Sql, consequences: impl IntoIterator<Item = Sql>) -> Result<bool> {
        self.commit_together(change, consequences.into_iter().collect()).await
    }

    fn commit_together(&self, change: Sql, consequences: Vec<Sql>) -> BoxFuture<'_, Result<bool>> {
        const NAMES: [&str; 12] = ["s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "s12"];
        assert!(consequences.len() <= NAMES.len(), "this many statements want a transaction");
        Box::pin(async move {
            if consequences.is_empty() {
                return Ok(self.run(change).await? > 0);
            }
            if self.is_postgres() {
                let steps = NAMES
                    .into_iter()
                    .zip(consequences)
                    // PostgreSQL promises no order, but goes from last to first. This way it agrees with SQLite.
                    .rev()
                    .map(|(name, step)| sql!("$1 AS ($2)", sql!(name), step.guarded_by("EXISTS (SELECT 1 FROM head)")));
                let all = sql!("WITH head AS ($1 RETURNING 1), $2 SELECT 1 FROM head", change, Sql::join(steps, ", "));
                let rows = self.fetch(self.render(all)).await?;
                return Ok(!rows.is_empty());
            }
            let tx = self.begin().await?;
            let changed = tx.run(change).await? > 0;
            for step in consequences {
                tx.run(step.guarded_by(if changed { "TRUE" } else { "FALSE" })).await?;
            }
            tx.commit().await?;
            Ok(changed)
        })
    }

    pub async fn close(&self) -> Result<()> {
        round_trip(self.pool.close().boxed()).await
    }
}

impl Tx {
    pub async fn commit(self) -> Result<()> {
        match self.0.0 {
            Target::Transaction(tx) => round_trip(tx.commit().boxed()).await,
            Target::Pool(_) => unreachable!("`begin` is the only way to a Tx"),
        }
    }
}

impl Conn {
    /// Returns how many rows changed.
    pub async fn run(&self, sql: Sql) -> Result<u64> {
        self.execute(self.render(sql)).await
    }

    pub async fn all<T: Row>(&self, sql: Sql) -> Result<Vec<T>> {
        self.fetch(self.render(sql)).await?.iter().map(|row| Ok(T::from_row(row)?)).collect()
    }

    pub async fn first<T: Row>(&self, sql: Sql) -> Result<Option<T>> {
        Ok(self.fetch(self.render(sql)).await?.first().map(T::from_row).transpose()?)
    }

    pub async fn one<T: Row>(&self, sql: Sql) -> Result<T> {
        self.first(sql).await?.ok_or_else(|| Error::fault("a query returned no row"))
    }

    /// The only column of the only row.
    pub async fn value<T: Column>(&self, sql: Sql) -> Result<T> {
        Ok(self.one::<(T,)>(sql).await?.0)
    }

    /// The only column of every row.
    pub async fn values<T: Column>(&self, sql: Sql) -> Result<Vec<T>> {
        Ok(self.all::<(T,)>(sql).await?.into_iter().map(|(value,)| value).collect())
    }

    pub fn is_postgres(&self) -> bool {
        self.engine() == DbBackend::Postgres
    }

    fn engine(&self) -> DbBackend {
        match &self.0 {
            Target::Pool(pool) => pool.engine(),
            Target::Transaction(tx) => tx.engine(),
        }
    }

    fn render(&self, sql: Sql) -> Statement {
        sql.render(self.engine())
    }

    async fn fetch(&self, statement: Statement) -> Result<Vec<QueryResult>> {
        match &self.0 {
            Target::Pool(pool) => round_trip(pool.fetch(statement).boxed()).await,
            Target::Transaction(tx) => round_trip(tx.fetch(statement).boxed()).await,
        }
    }

    async fn execute(&self, statement: Statement) -> Result<u64> {
        match &self.0 {
            Target::Pool(pool) => round_trip(pool.execute(statement).boxed()).await,
            Target::Transaction(tx) => round_trip(tx.execute(statement).boxed()).await,
        }
    }
}

async fn round_trip<T>(call: BoxFuture<'_, Result<T, impl Display>>) -> Result<T> {
    tracing::trace!("SQL round trip");
    let answer = tokio::time::timeout(STATEMENT_TIMEOUT, call).await;
    // Only the top message: the chain below it repeats the same words.
    answer.map_err(|_| Error::fault("the database did not answer in time"))?.map_err(|e| Error::fault(e.to_string()))
}

impl Deref for Db {
    type Target = Conn;

    fn deref(&self) -> &Conn {
        &self.conn
    }
}

impl Deref for Tx {
    type Target = Conn;

    fn deref(&self) -> &Conn {
        &self.0
    }
}
