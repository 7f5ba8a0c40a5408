//! The database's clock: the view `clock`, which statements read as `:now`.

use super::{Conn, Sql};
use crate::{clock::Time, error::Result, sql};

/// Milliseconds since 1970. PostgreSQL's `now()` would be the transaction's start, before any wait
/// for a lock.
pub(super) fn wall_time() -> Sql {
    Sql::by_engine(
        sql!("CAST(floor(extract(epoch FROM clock_timestamp()) * 1000) AS BIGINT)"),
        sql!("CAST(unixepoch('subsec') * 1000 AS INTEGER)"),
    )
}

impl Conn {
    pub async fn now(&self) -> Result<Time> {
        self.value(sql!("SELECT :now")).await
    }
}

#[cfg(feature = "sim")]
impl super::Db {
    /// Sets the clock of a throwaway database ahead of real time, for the demo and the tests.
    pub async fn set_clock_ahead(&self, lead: chrono::TimeDelta) -> Result<()> {
        let select = format!(
            "SELECT {} + {} AS now",
            self.render(wall_time()).sql,
            lead.num_milliseconds()
        );
        let steps = if self.is_postgres() {
            vec![format!("CREATE OR REPLACE VIEW clock AS {select}")]
        } else {
            vec![
                "DROP VIEW clock".to_owned(),
                format!("CREATE VIEW clock AS {select}"),
            ]
        };
        let tx = self.begin().await?;
        for step in steps {
            tx.execute_raw(
                "set the clock",
                sea_orm::Statement::from_string(self.engine(), step),
            )
            .await?;
        }
        tx.commit().await
    }
}
