//! The connections, which can be replaced while the pod runs.
//!
//! sqlx pings each returned connection with no timeout, so one whose packets vanish keeps its slot for good. And after
//! a restart or failover, every idle connection fails a statement before it is dropped. A new pool mends both.

use std::{sync::Arc, time::Duration};

use parking_lot::RwLock;
use sea_orm::{
    ConnectOptions, ConnectionTrait, DatabaseConnection, DbBackend, DbErr, QueryResult, SqlxPostgresConnector,
    Statement,
};
use tokio::sync::Semaphore;

use super::{Db, connect::ACQUIRE_TIMEOUT, shelf::Shelf};
use crate::error::Result;

/// How long connections that will not close hold up the next renewal.
const LONGEST_RETIREMENT: Duration = Duration::from_secs(30);

pub(super) struct Pool {
    current: RwLock<Arc<Connections>>,
    pub engine: DbBackend,
    options: ConnectOptions,
    /// One old pool at a time, so that a database that is merely slow is not flooded with connections.
    retiring: Arc<Semaphore>,
}

pub(super) struct Connections {
    pub orm: DatabaseConnection,
    shelf: Option<Shelf>,
}

impl Pool {
    pub fn new(first: DatabaseConnection, mut options: ConnectOptions) -> Arc<Self> {
        options.connect_lazy(true);
        let (engine, retiring) = (first.get_database_backend(), Arc::new(Semaphore::new(1)));
        Arc::new(Self { current: RwLock::new(Connections::new(first)), engine, options, retiring })
    }

    pub fn get(&self) -> Arc<Connections> {
        self.current.read().clone()
    }
}

impl Connections {
    fn new(orm: DatabaseConnection) -> Arc<Self> {
        let is_postgres = orm.get_database_backend() == DbBackend::Postgres;
        Arc::new(Self { shelf: is_postgres.then(|| Shelf::new(orm.get_postgres_connection_pool().clone())), orm })
    }

    pub async fn fetch(self: Arc<Self>, statement: Statement) -> anyhow::Result<Vec<QueryResult>> {
        Ok(match &self.shelf {
            Some(shelf) => shelf.fetch(statement).await?,
            None => self.orm.query_all_raw(statement).await?,
        })
    }

    pub async fn execute(self: Arc<Self>, statement: Statement) -> anyhow::Result<u64> {
        Ok(match &self.shelf {
            Some(shelf) => shelf.execute(statement).await?,
            None => self.orm.execute_raw(statement).await?.rows_affected(),
        })
    }

    pub async fn close(self: Arc<Self>) -> Result<(), DbErr> {
        if let Some(shelf) = &self.shelf {
            shelf.close().await;
        }
        self.orm.close_by_ref().await
    }
}

impl Db {
    /// Later statements use new connections. Those under way finish on the old ones.
    pub async fn reconnect(&self) -> Result<()> {
        let turn = self.pool.retiring.clone().try_acquire_owned();
        let (Ok(turn), true) = (turn, self.is_postgres()) else { return Ok(()) };
        let fresh = Connections::new(SqlxPostgresConnector::connect(self.pool.options.clone()).await?);
        let old = std::mem::replace(&mut *self.pool.current.write(), fresh);
        tokio::spawn(async move {
            // Closing it sooner would fail whoever is queueing for one of its connections.
            tokio::time::sleep(ACQUIRE_TIMEOUT).await;
            tokio::time::timeout(LONGEST_RETIREMENT, old.close()).await.ok();
            drop(turn);
        });
        Ok(())
    }

    /// Called each second, this keeps every connection from falling silent.
    pub async fn keep_alive(&self) -> Result<()> {
        match &self.pool.get().shelf {
            Some(shelf) => Ok(shelf.keep_alive().await?),
            None => Ok(()),
        }
    }
}
