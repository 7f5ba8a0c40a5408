//! The connection pool, which can be replaced while the pod runs.
//!
//! sqlx pings each returned connection with no timeout, so one whose packets vanish keeps its slot for good. And after
//! a restart or failover, every idle connection fails a statement before it is dropped. A new pool mends both.

use std::{sync::Arc, time::Duration};

use parking_lot::RwLock;
use sea_orm::{ConnectOptions, DatabaseConnection, DbBackend, SqlxPostgresConnector};
use tokio::sync::Semaphore;

use super::{Db, connect::ACQUIRE_TIMEOUT};
use crate::error::Result;

/// How long connections that will not close hold up the next renewal.
const LONGEST_RETIREMENT: Duration = Duration::from_secs(30);

pub(super) struct Pool {
    current: RwLock<DatabaseConnection>,
    options: ConnectOptions,
    /// One old pool at a time, so that a database that is merely slow is not flooded with connections.
    retiring: Arc<Semaphore>,
}

impl Pool {
    pub fn new(first: DatabaseConnection, mut options: ConnectOptions) -> Arc<Self> {
        options.connect_lazy(true);
        Arc::new(Self { current: RwLock::new(first), options, retiring: Arc::new(Semaphore::new(1)) })
    }

    pub fn get(&self) -> DatabaseConnection {
        self.current.read().clone()
    }

    pub fn engine(&self) -> DbBackend {
        self.current.read().get_database_backend()
    }
}

impl Db {
    /// Later statements use new connections. Those under way finish on the old ones.
    pub async fn reconnect(&self) -> Result<()> {
        let turn = self.pool.retiring.clone().try_acquire_owned();
        let (Ok(turn), true) = (turn, self.is_postgres()) else { return Ok(()) };
        let fresh = SqlxPostgresConnector::connect(self.pool.options.clone()).await?;
        let old = std::mem::replace(&mut *self.pool.current.write(), fresh);
        tokio::spawn(async move {
            // Closing it sooner would fail whoever is queueing for one of its connections.
            tokio::time::sleep(ACQUIRE_TIMEOUT).await;
            tokio::time::timeout(LONGEST_RETIREMENT, old.close()).await.ok();
            drop(turn);
        });
        Ok(())
    }
}
