//! Applies the files of `migrations/` in the order of their names.
//!
//! `NAME.sql` runs on both engines, with `:serial` for a counted primary key and `:wall_time` for
//! the engine's clock. `NAME.postgres.sql` and `NAME.sqlite.sql` run on theirs alone.

use include_dir::{Dir, File, include_dir};
use sea_orm::{
    ConnectionTrait, DbBackend, DbErr, EntityTrait, SqlxPostgresConnector, TransactionTrait,
    sea_query::Expr,
};
use sea_orm_migration::{
    MigrationName, MigrationTrait, MigratorTrait, SchemaManager, seaql_migrations,
};
use sqlx::postgres::PgPoolOptions;

use super::{
    Db, Pool, clock::wall_time, connect::ACQUIRE_TIMEOUT, pool::begin_immediate,
    postgres_pool::PostgresPool, scalar,
};
use crate::error::Result;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/migrations");

impl Db {
    /// Safe to call from many pods at once, and from a pod older than the schema. With nothing to
    /// apply, it only reads.
    pub async fn migrate(&self) -> Result<()> {
        if self.pending_migrations().await?.is_empty() {
            return Ok(());
        }
        match &*self.pool {
            Pool::Postgres(pools) => migrate_postgres(&pools.current()).await,
            Pool::Sqlite(file) => {
                let tx = begin_immediate(file).await?;
                Migrator::up(&tx, None).await?;
                Ok(tx.commit().await?)
            }
        }
    }

    /// The names that [`Db::migrate`] would apply. Unlike the migrator, this creates no table to
    /// find out.
    pub async fn pending_migrations(&self) -> Result<Vec<String>> {
        let applied = self.applied_migrations().await?;
        let names = Migrator::migrations()
            .into_iter()
            .map(|migration| migration.name().to_owned());
        Ok(names.filter(|name| !applied.contains(name)).collect())
    }

    async fn applied_migrations(&self) -> Result<Vec<String>> {
        const DOING: &str = "list the applied migrations";
        let has_table = match self.engine() {
            DbBackend::Postgres => "to_regclass('seaql_migrations') IS NOT NULL",
            _ => "EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'seaql_migrations')",
        };
        if !self
            .fetch_one(DOING, scalar::<bool>(Expr::cust(has_table)))
            .await?
        {
            return Ok(Vec::new());
        }
        let applied = self
            .fetch_all(DOING, seaql_migrations::Entity::find())
            .await?;
        Ok(applied
            .into_iter()
            .map(|migration| migration.version)
            .collect())
    }

    pub fn migration_count() -> usize {
        FILES.files().count()
    }
}

/// The migrator needs a connection of sea-orm's own. Ours are closed first, in case the server has
/// none to spare.
async fn migrate_postgres(pool: &PostgresPool) -> Result<()> {
    // The migrator takes no lock, so we do. Read committed lets a pod that waited for the lock see
    // what its holder applied, and the idle timeout frees the lock of a pod that froze.
    const LOCK: &str = "
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '20s';
        SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0;
        SELECT pg_advisory_xact_lock(hashtext('tilbot migrations'))";
    pool.close_idle().await;
    let one = PgPoolOptions::new()
        .max_connections(1)
        .acquire_timeout(ACQUIRE_TIMEOUT);
    let orm = SqlxPostgresConnector::from_sqlx_postgres_pool(
        one.connect_with(pool.options().clone()).await?,
    );
    let tx = orm.begin().await?;
    tx.execute_unprepared(LOCK).await?;
    Migrator::up(&tx, None).await?;
    tx.commit().await?;
    Ok(orm.close().await?)
}

struct Migrator;

#[async_trait::async_trait]
impl MigratorTrait for Migrator {
    fn migrations() -> Vec<Box<dyn MigrationTrait>> {
        let mut files: Vec<&File<'_>> = FILES.files().collect();
        files.sort_by_key(|file| file.path());
        files
            .into_iter()
            .map(|file| Box::new(Migration(file)) as Box<dyn MigrationTrait>)
            .collect()
    }

    /// Hides what a newer pod has applied, at which the migrator would otherwise stop.
    async fn get_migration_models<C: ConnectionTrait>(
        db: &C,
    ) -> Result<Vec<seaql_migrations::Model>, DbErr> {
        Self::install(db).await?;
        let mut applied = seaql_migrations::Entity::find().all(db).await?;
        applied.retain(|migration| FILES.contains(format!("{}.sql", migration.version)));
        Ok(applied)
    }
}

struct Migration(&'static File<'static>);

impl MigrationName for Migration {
    fn name(&self) -> &str {
        self.0
            .path()
            .file_stem()
            .and_then(|stem| stem.to_str())
            .expect("migrations have plain names")
    }
}

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let engine = manager.get_database_backend();
        let (serial, other_engine) = match engine {
            DbBackend::Postgres => (
                "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY",
                ".sqlite",
            ),
            _ => ("INTEGER PRIMARY KEY AUTOINCREMENT", ".postgres"),
        };
        if self.name().ends_with(other_engine) {
            return Ok(());
        }
        let script = self.0.contents_utf8().expect("migrations are UTF-8");
        let script = script
            .replace(":serial", serial)
            .replace(":wall_time", wall_time(engine));
        manager
            .get_connection()
            .execute_unprepared(&script)
            .await
            .map(drop)
    }
}
