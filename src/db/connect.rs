//! Opening the pool.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use sea_orm::{ConnectOptions, DatabaseConnection, SqlxPostgresConnector, SqlxSqliteConnector};
use secrecy::{ExposeSecret, SecretString};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode};

use super::{Conn, Db, Pool, Target};
use crate::error::{Error, Result};

const POSTGRES_CONNECTIONS: u32 = 16;
pub(super) const STATEMENTS_KEPT_PREPARED: usize = 400;
const SQLITE_CONNECTIONS: u32 = 6;
pub(super) const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(5);
const SQLITE_LOCK_WAIT: Duration = Duration::from_secs(10);
/// On a guess of many rows, PostgreSQL would spend a tenth of a second compiling a statement that takes a thousandth.
/// And a statement that the pod has given up on, after 15 s, would run on and keep its connection.
const SESSION_SETTINGS: &str = "SET jit = off; SET statement_timeout = '16s'";

impl Db {
    pub async fn connect(url: &SecretString) -> Result<Self> {
        let url = url.expose_secret();
        let mut options = ConnectOptions::new(url);
        // A ping before every checkout would double each query's cost across regions.
        options.test_before_acquire(false).sqlx_logging(false).acquire_timeout(ACQUIRE_TIMEOUT);
        let pool = if url.starts_with("sqlite:") { sqlite(&mut options).await } else { postgres(&mut options).await };
        let pool = pool.map_err(|error| Error::fault(format!("cannot open the database: {error}")))?;
        let pool = Pool::new(pool, options);
        Ok(Self { conn: Conn(Target::Pool(pool.clone())), pool })
    }

    /// The SQLite file that [`Db::connect`] would have to create.
    pub fn missing_file(url: &str) -> Option<PathBuf> {
        let options = url.parse::<SqliteConnectOptions>().ok().filter(|_| url.starts_with("sqlite:"))?;
        Some(options.get_filename().to_owned()).filter(|file| !file.exists())
    }
}

async fn postgres(options: &mut ConnectOptions) -> Result<DatabaseConnection> {
    options.max_connections(POSTGRES_CONNECTIONS).set_application_name("tilbot");
    // Opening a connection, and preparing a statement on it, cost round trips that someone would wait for.
    options.idle_timeout(None).max_lifetime(None);
    // PgBouncer refuses this start-up parameter, which sqlx sends by default.
    options.map_sqlx_postgres_opts(|postgres| {
        postgres.extra_float_digits(None).statement_cache_capacity(STATEMENTS_KEPT_PREPARED)
    });
    options.map_sqlx_postgres_pool_opts(|pool| {
        pool.after_connect(|connection, _| {
            Box::pin(async { sqlx::raw_sql(SESSION_SETTINGS).execute(connection).await.map(drop) })
        })
    });
    Ok(SqlxPostgresConnector::connect(options.clone()).await?)
}

async fn sqlite(options: &mut ConnectOptions) -> Result<DatabaseConnection> {
    create_privately(options.get_url().parse::<SqliteConnectOptions>()?.get_filename())?;
    options.max_connections(SQLITE_CONNECTIONS);
    options.map_sqlx_sqlite_opts(|sqlite| sqlite.journal_mode(SqliteJournalMode::Wal).busy_timeout(SQLITE_LOCK_WAIT));
    Ok(SqlxSqliteConnector::connect(options.clone()).await?)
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
