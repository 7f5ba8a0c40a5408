//! What erasing a person needs of each engine: a fence against work in flight, and files that keep
//! no trace.

use sea_orm::{
    DbBackend, Statement,
    sea_query::{Expr, ExprTrait, Func, Query},
};

use super::{Conn, Db, ReadAs, Tx, Write, expr::literal};
use crate::{
    error::{Error, Result},
    ids::UserId,
};

/// Rewriting a file of this size holds writers up for a few seconds.
const LARGEST_REWRITTEN_BYTES: i64 = 256 * 1024 * 1024;

/// The condition that a person has not been erased since some work began, and is not being erased
/// now.
///
/// There is no race: an erasure waits for the transactions in which this was true, and then finds
/// what they wrote.
#[derive(Clone, Debug)]
pub(super) struct Fence {
    person: Expr,
    began: Expr,
}

impl Fence {
    pub fn into_condition(self, engine: DbBackend) -> Expr {
        if engine == DbBackend::Postgres {
            return Func::cust("not_erased_since")
                .args([self.person, self.began])
                .into();
        }
        // Other engines take no lock here, since their writers take turns.
        let erasure = |column| Expr::col(("erasure", column));
        let mut since = Query::select();
        since
            .expr(literal(1))
            .from_as("erasures", "erasure")
            .and_where(erasure("person").eq(self.person))
            .and_where(erasure("under_way").or(erasure("at").gte(self.began)));
        Expr::not_exists(since)
    }
}

impl Write {
    /// Writes nothing for a `person` who is being erased, or has been since the work `began`. Each
    /// may be a value or a column, and a null person passes.
    pub fn unless_erased_since(mut self, person: impl Into<Expr>, began: impl Into<Expr>) -> Self {
        self.fences.push(Fence {
            person: person.into(),
            began: began.into(),
        });
        self
    }
}

impl Conn {
    /// The condition of [`Write::unless_erased_since`], for use within a larger expression.
    pub fn not_erased_since(&self, person: impl Into<Expr>, began: impl Into<Expr>) -> Expr {
        Fence {
            person: person.into(),
            began: began.into(),
        }
        .into_condition(self.engine())
    }
}

/// Waits for the writes that the fence has let through, and holds up later ones until the
/// transaction ends.
pub async fn hold_writers(tx: &Tx, person: &UserId) -> Result<()> {
    // On other engines the transaction itself does that.
    if tx.engine() != DbBackend::Postgres {
        return Ok(());
    }
    let lock = Statement::from_sql_and_values(
        DbBackend::Postgres,
        "SELECT pg_advisory_xact_lock(erasure_lock($1))",
        [person.into()],
    );
    tx.execute_raw("wait for a person's writers", lock).await?;
    Ok(())
}

/// Clears deleted text out of SQLite's free space and log. A server's files are its operator's.
pub async fn scrub_files(db: &Db) -> Result<()> {
    if db.engine() != DbBackend::Sqlite {
        return Ok(());
    }
    // The log is emptied even if the file could not be rewritten.
    let rewritten = rewrite_small_file(db).await;
    empty_log(db).await.and(rewritten)
}

/// `secure_delete` misses what was deleted without it, and the copies that moving a row leaves
/// behind.
async fn rewrite_small_file(db: &Db) -> Result<()> {
    let size = sqlite("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
    let bytes: i64 = db
        .fetch_one("measure the database file", size.read_tuple())
        .await?;
    if bytes <= LARGEST_REWRITTEN_BYTES {
        db.execute_raw("rewrite the database file", sqlite("VACUUM"))
            .await?;
    }
    Ok(())
}

async fn empty_log(db: &Db) -> Result<()> {
    let checkpoint = sqlite("PRAGMA wal_checkpoint(TRUNCATE)");
    let blocked: i64 = db
        .fetch_one("empty SQLite's log", checkpoint.read_tuple())
        .await?;
    if blocked != 0 {
        return Err(Error::fault(
            "a reader kept SQLite's log from being emptied",
        ));
    }
    Ok(())
}

fn sqlite(text: &str) -> Statement {
    Statement::from_string(DbBackend::Sqlite, text)
}
