//! Running statements and transactions. Each call says what it is `doing`, such as "save a note",
//! for its error.

use std::{ops::Deref, sync::Arc, time::Duration};

use futures::{FutureExt, future::BoxFuture};
use sea_orm::{DbBackend, QueryResult, Statement};

use super::{
    DbError, ErrorKind, Query, Write,
    pool::{Pool, Transaction},
    query::Pair,
    statement,
};
use crate::error::{Error, Result};

const STATEMENT_TIMEOUT: Duration = Duration::from_secs(15);
/// How often work that meets a deadlock or a serialisation failure is tried in all.
const CONFLICT_ATTEMPTS: u64 = 4;
/// The longest wait before the second attempt. It grows with each further one.
const CONFLICT_BACKOFF_MILLIS: u64 = 20;

/// The pool. It derefs to [`Conn`], which runs statements.
pub struct Db {
    pub(super) pool: Arc<Pool>,
    conn: Conn,
}

/// A transaction that is under way: see [`Db::transaction`]. It derefs to [`Conn`].
#[derive(Clone)]
pub struct Tx(Arc<Conn>);

/// The pool or a transaction. Stores take this, so that their callers can choose.
pub struct Conn(Target);

enum Target {
    Pool(Arc<Pool>),
    Transaction(Transaction),
}

impl Db {
    pub(super) fn new(pool: Pool) -> Self {
        let pool = Arc::new(pool);
        Self {
            conn: Conn(Target::Pool(pool.clone())),
            pool,
        }
    }

    /// Runs `work` in a transaction, which is committed if it succeeds and rolled back otherwise.
    ///
    /// After a deadlock it runs again, so it must do nothing but query. Keep it short, and never
    /// call Slack or use the pool inside it. A [`Commit`](super::Commit) is cheaper where it is
    /// enough.
    pub async fn transaction<T, F>(&self, doing: &'static str, work: impl Fn(Tx) -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        retry_conflicts(|| async {
            let tx = self.start_transaction(doing).await?;
            let outcome = work(tx.clone()).await?;
            tx.finish(doing).await?;
            Ok(outcome)
        })
        .await
    }

    /// For tests that hold a lock while the product works. It is rolled back unless committed.
    #[cfg(feature = "sim")]
    pub async fn begin(&self) -> Result<Tx> {
        self.start_transaction("begin a transaction").await
    }

    pub(super) async fn start_transaction(&self, doing: &'static str) -> Result<Tx> {
        let transaction = round_trip(doing, self.pool.begin().boxed()).await?;
        Ok(Tx(Arc::new(Conn(Target::Transaction(transaction)))))
    }

    pub async fn close(&self) -> Result<()> {
        round_trip("close the database", self.pool.close().boxed()).await
    }
}

impl Tx {
    /// Ends a transaction from [`Db::begin`].
    #[cfg(feature = "sim")]
    pub async fn commit(self) -> Result<()> {
        self.finish("commit a transaction").await
    }

    async fn finish(self, doing: &'static str) -> Result<()> {
        match Arc::into_inner(self.0) {
            Some(Conn(Target::Transaction(transaction))) => {
                round_trip(doing, transaction.commit().boxed()).await
            }
            _ => Err(Error::fault(format!(
                "could not {doing}: its transaction is still in use"
            ))),
        }
    }
}

impl Conn {
    /// Returns how many rows changed.
    pub async fn execute(&self, doing: &'static str, write: impl Into<Write>) -> Result<u64> {
        let write = write.into();
        if write.is_empty() {
            return Ok(0);
        }
        let statement = statement::build(self.engine(), &write.into_statement(self.engine(), None));
        self.execute_raw(doing, statement).await
    }

    /// Repeats a write, usually one narrowed by [`in_batch`](super::expr::in_batch), until it
    /// changes no row.
    pub async fn execute_until_done(
        &self,
        doing: &'static str,
        write: impl Into<Write>,
    ) -> Result<()> {
        let write = write.into();
        while self.execute(doing, write.clone()).await? > 0 {}
        Ok(())
    }

    pub async fn fetch_all<T>(
        &self,
        doing: &'static str,
        query: impl Into<Query<T>>,
    ) -> Result<Vec<T>> {
        let (Some(statement), read) = query.into().into_parts(self.engine()) else {
            return Ok(Vec::new());
        };
        let rows = self.rows(doing, statement).await?;
        let read: Result<Vec<T>, _> = rows.iter().map(read).collect();
        Ok(read.map_err(|error| DbError::unreadable(doing, error))?)
    }

    /// The first row, if there is one. It adds no `LIMIT`.
    pub async fn fetch_optional<T>(
        &self,
        doing: &'static str,
        query: impl Into<Query<T>>,
    ) -> Result<Option<T>> {
        Ok(self.fetch_all(doing, query).await?.into_iter().next())
    }

    pub async fn fetch_one<T>(&self, doing: &'static str, query: impl Into<Query<T>>) -> Result<T> {
        let row = self.fetch_optional(doing, query).await?;
        Ok(row.ok_or_else(|| DbError::unreadable(doing, "there is no such row"))?)
    }

    /// Two selects of different shapes in one round trip.
    ///
    /// Both must be read as structs, and no column name may stand in both. The rows come in no
    /// order.
    pub async fn fetch_both<A, B>(
        &self,
        doing: &'static str,
        first: impl Into<Query<A>>,
        second: impl Into<Query<B>>,
    ) -> Result<(Vec<A>, Vec<B>)> {
        let (statement, pair) = Pair::new(self.engine(), first.into(), second.into());
        let rows = self.rows(doing, statement).await?;
        Ok(pair
            .read(&rows)
            .map_err(|error| DbError::unreadable(doing, error))?)
    }

    /// For `db` itself, and for the statements of a queue that differ by engine.
    pub fn engine(&self) -> DbBackend {
        match &self.0 {
            Target::Pool(pool) => pool.engine(),
            Target::Transaction(transaction) => transaction.engine(),
        }
    }

    /// [`Conn::execute`] for raw SQL. Returns how many rows changed.
    pub fn execute_raw(
        &self,
        doing: &'static str,
        statement: Statement,
    ) -> BoxFuture<'_, Result<u64>> {
        // Boxed here and in `rows`, so that the future of every store function stays small.
        Box::pin(async move {
            match &self.0 {
                Target::Pool(pool) => {
                    retry_conflicts(|| round_trip(doing, pool.execute(&statement).boxed())).await
                }
                Target::Transaction(transaction) => {
                    round_trip(doing, transaction.execute(statement).boxed()).await
                }
            }
        })
    }

    pub(super) fn rows(
        &self,
        doing: &'static str,
        statement: Statement,
    ) -> BoxFuture<'_, Result<Vec<QueryResult>>> {
        Box::pin(async move {
            match &self.0 {
                Target::Pool(pool) => {
                    retry_conflicts(|| round_trip(doing, pool.fetch(&statement).boxed())).await
                }
                Target::Transaction(transaction) => {
                    round_trip(doing, transaction.fetch(statement).boxed()).await
                }
            }
        })
    }
}

/// The one place where a deadlock or a serialisation failure is tried again: for a lone statement
/// or a whole transaction, of which the server has kept nothing.
async fn retry_conflicts<T, F: Future<Output = Result<T>>>(attempt: impl Fn() -> F) -> Result<T> {
    for number in 1..CONFLICT_ATTEMPTS {
        match attempt().await {
            Err(error)
                if error
                    .cause::<DbError>()
                    .is_some_and(|cause| cause.kind == ErrorKind::Conflict) =>
            {
                tracing::debug!(%error, "trying again");
            }
            outcome => return outcome,
        }
        // At random, so that the two sides do not meet again.
        let wait = rand::random_range(0..=CONFLICT_BACKOFF_MILLIS * number);
        tokio::time::sleep(Duration::from_millis(wait)).await;
    }
    attempt().await
}

async fn round_trip<T>(doing: &'static str, call: BoxFuture<'_, anyhow::Result<T>>) -> Result<T> {
    tracing::trace!(target: "tilbot::db", doing, "SQL round trip");
    let answer = tokio::time::timeout(STATEMENT_TIMEOUT, call).await;
    let answer = answer.map_err(|_| DbError::timed_out(doing))?;
    Ok(answer.map_err(|error| DbError::new(doing, &error))?)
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
