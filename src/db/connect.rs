//! Opening the pool.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use sea_orm::{ConnectOptions, SqlxSqliteConnector};
use secrecy::{ExposeSecret, SecretString};
use sqlx::{
    ConnectOptions as _,
    postgres::PgConnectOptions,
    sqlite::{SqliteConnectOptions, SqliteJournalMode},
};

use super::{
    Db, Pool, pool::RenewablePool, postgres_pool::PostgresPool, session::STATEMENTS_KEPT_PREPARED,
};
use crate::error::{Error, Result};

const SQLITE_CONNECTIONS: u32 = 6;
pub(super) const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(5);
const SQLITE_LOCK_WAIT: Duration = Duration::from_secs(10);

impl Db {
    pub async fn connect(url: &SecretString) -> Result<Self> {
        let url = url.expose_secret();
        let pool = if url.starts_with("sqlite:") {
            sqlite(url).await
        } else {
            postgres(url).await
        };
        Ok(Self::new(pool.map_err(|error| {
            Error::fault(format!("cannot open the database: {error}"))
        })?))
    }

    /// The SQLite file that [`Db::connect`] would have to create.
    pub fn missing_file(url: &str) -> Option<PathBuf> {
        let options = url
            .parse::<SqliteConnectOptions>()
            .ok()
            .filter(|_| url.starts_with("sqlite:"))?;
        Some(options.get_filename().to_owned()).filter(|file| !file.exists())
    }
}

async fn postgres(url: &str) -> anyhow::Result<Pool> {
    let options = url
        .parse::<PgConnectOptions>()?
        .application_name("tilbot")
        .statement_cache_capacity(STATEMENTS_KEPT_PREPARED)
        // PgBouncer refuses this start-up parameter, which sqlx sends by default.
        .extra_float_digits(None)
        .disable_statement_logging();
    let pool = PostgresPool::new(options);
    pool.acquire(None).await?;
    Ok(Pool::Postgres(RenewablePool::new(pool)))
}

async fn sqlite(url: &str) -> anyhow::Result<Pool> {
    create_privately(url.parse::<SqliteConnectOptions>()?.get_filename())?;
    let mut options = ConnectOptions::new(url);
    options
        .test_before_acquire(false)
        .sqlx_logging(false)
        .acquire_timeout(ACQUIRE_TIMEOUT);
    options.max_connections(SQLITE_CONNECTIONS);
    options.map_sqlx_sqlite_opts(|sqlite| {
        let sqlite = sqlite
            .journal_mode(SqliteJournalMode::Wal)
            .busy_timeout(SQLITE_LOCK_WAIT);
        // Overwrites deleted rows, which would otherwise stay readable in the file's free space.
        sqlite.pragma("secure_delete", "ON")
    });
    Ok(Pool::Sqlite(SqlxSqliteConnector::connect(options).await?))
}

/// The file holds private notes, and SQLite would make it readable by every user.
fn create_privately(file: &Path) -> std::io::Result<()> {
    // Closing any handle on an open database would drop this process's locks on it.
    if file.exists() {
        return Ok(());
    }
    fs::create_dir_all(file.parent().unwrap_or(Path::new(".")))?;
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(file).map(drop)
}
