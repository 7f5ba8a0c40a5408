//! The database's clock: the view `clock`, which statements read through [`now`].

use sea_orm::DbBackend;

use super::{Conn, expr::now, scalar};
use crate::{clock::Time, error::Result};

/// The engine's own time, in milliseconds since 1970.
pub(super) fn wall_time(engine: DbBackend) -> &'static str {
    match engine {
        // PostgreSQL's `now()` would be the transaction's start, before any wait for a lock.
        DbBackend::Postgres => {
            "CAST(floor(extract(epoch FROM clock_timestamp()) * 1000) AS BIGINT)"
        }
        _ => "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
    }
}

impl Conn {
    pub async fn now(&self) -> Result<Time> {
        self.fetch_one("read the clock", scalar(now())).await
    }
}

#[cfg(feature = "sim")]
impl super::Db {
    /// Sets the clock of a throwaway database ahead of real time, for the demo and the tests.
    pub async fn set_clock_ahead(&self, lead: chrono::TimeDelta) -> Result<()> {
        const DOING: &str = "set the clock";
        let engine = self.engine();
        let select = format!(
            "SELECT {} + {} AS now",
            wall_time(engine),
            lead.num_milliseconds()
        );
        let steps = &match engine {
            DbBackend::Postgres => vec![format!("CREATE OR REPLACE VIEW clock AS {select}")],
            _ => vec![
                "DROP VIEW clock".into(),
                format!("CREATE VIEW clock AS {select}"),
            ],
        };
        self.transaction(DOING, |tx| async move {
            for step in steps {
                tx.execute_raw(DOING, sea_orm::Statement::from_string(engine, step))
                    .await?;
            }
            Ok(())
        })
        .await
    }
}
