//! PostgreSQL connections that stay out of the pool, for statements outside a transaction.
//!
//! sqlx's pool pings each connection that comes back, and hands out the one idle for longest. A statement costs a
//! second round trip on each connection that has yet to prepare it, so the shelf picks one that has.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use sea_orm::{QueryResult, Statement, Value};
use sqlx::{AssertSqlSafe, Connection, PgPool, Postgres, pool::PoolConnection, postgres::PgArguments, query::Query};
use tokio::sync::Semaphore;

use super::connect::{ACQUIRE_TIMEOUT, STATEMENTS_KEPT_PREPARED};

/// The pool's other connections are for transactions.
const PLACES: u32 = 10;
/// Firewalls and load balancers forget a silent connection, some after a minute.
const LONGEST_SILENCE: Duration = Duration::from_secs(20);

pub(super) struct Shelf {
    pool: PgPool,
    /// The longest idle comes first.
    idle: Mutex<Vec<Kept>>,
    turns: Semaphore,
    hasher: RandomState,
}

/// After an error or a cancelled statement it is dropped, and the pool then tests it.
struct Kept {
    connection: PoolConnection<Postgres>,
    prepared: HashSet<u64>,
    used_at: Instant,
}

impl Shelf {
    pub fn new(pool: PgPool) -> Self {
        Self { pool, idle: Mutex::default(), turns: Semaphore::new(PLACES as usize), hasher: RandomState::new() }
    }

    pub async fn fetch(&self, statement: Statement) -> sqlx::Result<Vec<QueryResult>> {
        let (_turn, mut kept) = self.take_for(&statement).await?;
        let rows = query(statement).fetch_all(&mut *kept.connection).await?;
        self.put_back(kept);
        Ok(rows.into_iter().map(QueryResult::from).collect())
    }

    pub async fn execute(&self, statement: Statement) -> sqlx::Result<u64> {
        let (_turn, mut kept) = self.take_for(&statement).await?;
        let done = query(statement).execute(&mut *kept.connection).await?;
        self.put_back(kept);
        Ok(done.rows_affected())
    }

    /// Pings one connection of the pool's, and one of the shelf's if it has long been silent.
    pub async fn keep_alive(&self) -> sqlx::Result<()> {
        drop(self.pool.try_acquire());
        let Ok(_turn) = self.turns.try_acquire() else { return Ok(()) };
        let silent = self.idle.lock().extract_if(.., |kept| kept.used_at.elapsed() > LONGEST_SILENCE).next();
        if let Some(mut kept) = silent {
            kept.connection.ping().await?;
            self.put_back(kept);
        }
        Ok(())
    }

    /// Waits for the statements under way, and gives every connection back.
    pub async fn close(&self) {
        let _all = self.turns.acquire_many(PLACES).await;
        self.turns.close();
        self.idle.lock().clear();
    }

    async fn take_for(&self, statement: &Statement) -> sqlx::Result<(tokio::sync::SemaphorePermit<'_>, Kept)> {
        let turn = tokio::time::timeout(ACQUIRE_TIMEOUT, self.turns.acquire()).await;
        let turn = turn.map_err(|_| sqlx::Error::PoolTimedOut)?.map_err(|_| sqlx::Error::PoolClosed)?;
        let text = self.hasher.hash_one(&statement.sql);
        let mut kept = match self.take_idle(text) {
            Some(kept) => kept,
            None => Kept { connection: self.pool.acquire().await?, prepared: HashSet::new(), used_at: Instant::now() },
        };
        if kept.prepared.len() == STATEMENTS_KEPT_PREPARED {
            kept.prepared.clear();
        }
        kept.prepared.insert(text);
        Ok((turn, kept))
    }

    fn take_idle(&self, text: u64) -> Option<Kept> {
        let mut idle = self.idle.lock();
        let best = idle.iter().rposition(|kept| kept.prepared.contains(&text)).or(idle.len().checked_sub(1))?;
        Some(idle.remove(best))
    }

    fn put_back(&self, kept: Kept) {
        self.idle.lock().push(Kept { used_at: Instant::now(), ..kept });
    }
}

fn query(statement: Statement) -> Query<'static, Postgres, PgArguments> {
    // The text is made of literals alone: see `Sql`.
    let query = sqlx::query(AssertSqlSafe(statement.sql));
    statement.values.into_iter().flatten().fold(query, |query, value| match value {
        Value::BigInt(number) => query.bind(number),
        Value::Bool(flag) => query.bind(flag),
        Value::String(text) => query.bind(text),
        Value::Bytes(bytes) => query.bind(bytes),
        _ => unreachable!("`column!` stores everything as one of those"),
    })
}
