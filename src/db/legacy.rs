//! The old way to run statements, until its last caller is converted.

use futures::future::BoxFuture;
use sea_orm::{DbBackend, QueryResult, Statement};

use super::{Column, Conn, Db, Row, Sql, Tx};
use crate::{
    error::{Error, Result},
    sql,
};

impl Db {
    pub async fn begin(&self) -> Result<Tx> {
        self.begin_doing("begin").await
    }

    /// Runs `change` and its `consequences` all or nothing, and tells whether `change` touched a
    /// row.
    ///
    /// On PostgreSQL this is one statement: one round trip, and no lock that a frozen pod could
    /// keep. So the statements must not depend on each other's effects or order, except through
    /// `:changed`, and no two may write the same row.
    pub async fn atomically(
        &self,
        change: Sql,
        consequences: impl IntoIterator<Item = Sql>,
    ) -> Result<bool> {
        self.commit_together(
            change,
            consequences
                .into_iter()
                .filter(|step| !step.is_empty())
                .collect(),
        )
        .await
    }

    fn commit_together(&self, change: Sql, consequences: Vec<Sql>) -> BoxFuture<'_, Result<bool>> {
        const NAMES: [&str; 12] = [
            "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "s12",
        ];
        assert!(
            consequences.len() <= NAMES.len(),
            "this many statements want a transaction"
        );
        Box::pin(async move {
            if consequences.is_empty() {
                return Ok(self.run(change).await? > 0);
            }
            if self.is_postgres() && !change.is_empty() {
                let steps = NAMES
                    .into_iter()
                    .zip(consequences)
                    // PostgreSQL promises no order, but goes from last to first. This way it agrees
                    // with SQLite.
                    .rev()
                    .map(|(name, step)| {
                        sql!(
                            "$1 AS ($2)",
                            sql!(name),
                            step.guarded_by("EXISTS (SELECT 1 FROM head)")
                        )
                    });
                let all = sql!(
                    "WITH head AS ($1 RETURNING 1), $2 SELECT 1 FROM head",
                    change,
                    Sql::join(steps, ", ")
                );
                let rows = self.fetch(self.render(all)).await?;
                return Ok(!rows.is_empty());
            }
            let tx = self.begin().await?;
            let changed = tx.run(change).await? > 0;
            for step in consequences {
                tx.run(step.guarded_by(if changed { "TRUE" } else { "FALSE" }))
                    .await?;
            }
            tx.commit().await?;
            Ok(changed)
        })
    }
}

impl Tx {
    pub async fn commit(self) -> Result<()> {
        self.commit_doing("commit").await
    }
}

impl Conn {
    /// Returns how many rows changed.
    pub async fn run(&self, sql: Sql) -> Result<u64> {
        if sql.is_empty() {
            return Ok(0);
        }
        self.execute_raw("run a statement", self.render(sql)).await
    }

    pub async fn all<T: Row>(&self, sql: Sql) -> Result<Vec<T>> {
        self.fetch(self.render(sql))
            .await?
            .iter()
            .map(|row| Ok(T::from_row(row)?))
            .collect()
    }

    pub async fn first<T: Row>(&self, sql: Sql) -> Result<Option<T>> {
        Ok(self
            .fetch(self.render(sql))
            .await?
            .first()
            .map(T::from_row)
            .transpose()?)
    }

    pub async fn one<T: Row>(&self, sql: Sql) -> Result<T> {
        self.first(sql)
            .await?
            .ok_or_else(|| Error::fault("a query returned no row"))
    }

    /// The only column of the only row.
    pub async fn value<T: Column>(&self, sql: Sql) -> Result<T> {
        Ok(self.one::<(T,)>(sql).await?.0)
    }

    /// The only column of every row.
    pub async fn values<T: Column>(&self, sql: Sql) -> Result<Vec<T>> {
        Ok(self
            .all::<(T,)>(sql)
            .await?
            .into_iter()
            .map(|(value,)| value)
            .collect())
    }

    pub fn is_postgres(&self) -> bool {
        self.engine() == DbBackend::Postgres
    }

    pub(super) fn render(&self, sql: Sql) -> Statement {
        sql.render(self.engine())
    }

    pub(super) async fn fetch(&self, statement: Statement) -> Result<Vec<QueryResult>> {
        self.rows("run a query", statement).await
    }
}
