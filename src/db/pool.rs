//! Where each engine's statements and transactions run.

use std::sync::{Arc, Weak};

use parking_lot::{Mutex, RwLock};
use sea_orm::{
    ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend, QueryResult,
    SqliteTransactionMode, Statement, TransactionOptions, TransactionTrait,
};

use super::{
    Db,
    postgres_pool::{PooledSession, PostgresPool},
    session::{Reply, TextHash},
};
use crate::error::Result;

pub(super) enum Pool {
    Postgres(RenewablePool),
    Sqlite(DatabaseConnection),
}

/// The pool can be replaced while the pod runs. After a restart or a failover each idle connection
/// would fail a statement, and those whose packets vanish would keep their places for a long time.
pub(super) struct RenewablePool {
    current: RwLock<Arc<PostgresPool>>,
    /// One old pool at a time, so that a database that is merely slow is not flooded with
    /// connections.
    retiring: Mutex<Weak<PostgresPool>>,
}

pub(super) enum Transaction {
    Postgres(Box<tokio::sync::Mutex<PooledSession>>),
    Sqlite(DatabaseTransaction),
}

impl Pool {
    pub fn engine(&self) -> DbBackend {
        match self {
            Self::Postgres(_) => DbBackend::Postgres,
            Self::Sqlite(_) => DbBackend::Sqlite,
        }
    }

    pub async fn fetch(&self, statement: &Statement) -> anyhow::Result<Vec<QueryResult>> {
        Ok(match self {
            Self::Postgres(pools) => pools.run(statement).await?.rows,
            Self::Sqlite(file) => file.query_all_raw(statement.clone()).await?,
        })
    }

    pub async fn execute(&self, statement: &Statement) -> anyhow::Result<u64> {
        Ok(match self {
            Self::Postgres(pools) => pools.run(statement).await?.rows_affected,
            Self::Sqlite(file) => file.execute_raw(statement.clone()).await?.rows_affected(),
        })
    }

    pub async fn begin(&self) -> anyhow::Result<Transaction> {
        Ok(match self {
            Self::Postgres(pools) => {
                let mut session = pools.current().acquire(None).await?;
                session.begin().await?;
                Transaction::Postgres(Box::new(session.into()))
            }
            Self::Sqlite(file) => Transaction::Sqlite(begin_immediate(file).await?),
        })
    }

    pub async fn close(&self) -> anyhow::Result<()> {
        match self {
            Self::Postgres(pools) => pools.current().close().await,
            Self::Sqlite(file) => file.close_by_ref().await?,
        }
        Ok(())
    }
}

/// SQLite ignores FOR UPDATE; an immediate transaction takes its one write lock instead.
pub(super) async fn begin_immediate(
    file: &DatabaseConnection,
) -> Result<DatabaseTransaction, sea_orm::DbErr> {
    let sqlite_transaction_mode = Some(SqliteTransactionMode::Immediate);
    file.begin_with_options(TransactionOptions {
        sqlite_transaction_mode,
        ..Default::default()
    })
    .await
}

impl RenewablePool {
    pub fn new(first: Arc<PostgresPool>) -> Self {
        Self {
            current: RwLock::new(first),
            retiring: Mutex::default(),
        }
    }

    pub fn current(&self) -> Arc<PostgresPool> {
        self.current.read().clone()
    }

    async fn run(&self, statement: &Statement) -> anyhow::Result<Reply> {
        let mut session = self
            .current()
            .acquire(Some(TextHash::of(statement)))
            .await?;
        Ok(session.run(statement).await?)
    }

    fn renew(&self) {
        let mut retiring = self.retiring.lock();
        let mut current = self.current.write();
        current.drop_idle();
        if retiring.strong_count() == 0 {
            *retiring = Arc::downgrade(&current);
            *current = PostgresPool::new(current.options().clone());
        }
    }
}

impl Transaction {
    pub fn engine(&self) -> DbBackend {
        match self {
            Self::Postgres(_) => DbBackend::Postgres,
            Self::Sqlite(_) => DbBackend::Sqlite,
        }
    }

    pub async fn fetch(&self, statement: Statement) -> anyhow::Result<Vec<QueryResult>> {
        Ok(match self {
            Self::Postgres(session) => session.lock().await.run(&statement).await?.rows,
            Self::Sqlite(tx) => tx.query_all_raw(statement).await?,
        })
    }

    pub async fn execute(&self, statement: Statement) -> anyhow::Result<u64> {
        Ok(match self {
            Self::Postgres(session) => session.lock().await.run(&statement).await?.rows_affected,
            Self::Sqlite(tx) => tx.execute_raw(statement).await?.rows_affected(),
        })
    }

    pub async fn commit(self) -> anyhow::Result<()> {
        match self {
            Self::Postgres(session) => session.into_inner().commit().await?,
            Self::Sqlite(tx) => tx.commit().await?,
        }
        Ok(())
    }
}

impl Db {
    /// Later statements use new connections. Those under way finish on the old ones.
    pub fn reconnect(&self) {
        if let Pool::Postgres(pools) = &*self.pool {
            pools.renew();
        }
    }

    /// Called each second, this keeps every connection from falling silent, and gives back those
    /// that others need.
    pub async fn keep_alive(&self) -> Result<()> {
        match &*self.pool {
            Pool::Postgres(pools) => Ok(pools.current().keep_alive().await?),
            Pool::Sqlite(_) => Ok(()),
        }
    }
}
