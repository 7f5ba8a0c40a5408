//! What `doctor` asks each engine about its fitness.

use sea_orm::{DbBackend, Statement};

use super::{Db, ReadAs};
use crate::error::{Error, Result};

pub enum Inspection {
    Postgres(PostgresFacts),
    Sqlite {
        /// Why a trial write failed, if it did.
        write_error: Option<Error>,
    },
}

pub struct PostgresFacts {
    pub is_standby: bool,
    pub is_read_only: bool,
    pub encoding: String,
}

impl Db {
    /// Changes nothing, and needs no migrations.
    pub async fn inspect(&self) -> Result<Inspection> {
        Ok(match self.engine() {
            DbBackend::Postgres => Inspection::Postgres(self.postgres_facts().await?),
            _ => Inspection::Sqlite {
                write_error: self.try_a_write().await.err(),
            },
        })
    }

    async fn postgres_facts(&self) -> Result<PostgresFacts> {
        let facts = Statement::from_string(
            DbBackend::Postgres,
            "SELECT pg_is_in_recovery(), current_setting('transaction_read_only') = 'on',
                 current_setting('server_encoding')",
        );
        let (is_standby, is_read_only, encoding) = self
            .fetch_one("read the server's settings", facts.read_tuple())
            .await?;
        Ok(PostgresFacts {
            is_standby,
            is_read_only,
            encoding,
        })
    }

    /// SQLite opens a file that it may not write to, and only says so at the first write. This one
    /// is rolled back when its transaction is dropped.
    async fn try_a_write(&self) -> Result<()> {
        const DOING: &str = "make a trial write";
        let write = Statement::from_string(self.engine(), "CREATE TABLE doctor (trial BIGINT)");
        let tx = self.start_transaction(DOING).await?;
        tx.execute_raw(DOING, write).await?;
        Ok(())
    }
}
