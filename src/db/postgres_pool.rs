//! A pod's PostgreSQL connections, for statements and transactions alike.
//!
//! sqlx's pool would not do. It pings each connection that comes back, with no timeout. It hands
//! out the one idle for longest, though a statement costs a second round trip on each that has yet
//! to prepare it. And when the server has no connection to spare, it keeps asking for a new one
//! rather than wait for one of its own.
//!
//! While the server has plenty, this pool opens what it needs and keeps it. Once they are scarce,
//! callers queue for those that it has, and it gives back all that are idle but one, so that other
//! pods and commands get theirs.

use std::{
    io::ErrorKind,
    ops::{Deref, DerefMut},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use sqlx::postgres::PgConnectOptions;
use tokio::{
    sync::{Notify, OwnedSemaphorePermit, Semaphore},
    time::{Instant, timeout, timeout_at},
};

use super::{
    connect::ACQUIRE_TIMEOUT,
    session::{Session, TextHash, has_code},
};

const MAX_CONNECTIONS: u32 = 16;
/// Connections are scarce when the server has fewer left than this.
const SCARCE_BELOW: i64 = 4;
/// How long a caller waits for a scarce connection to come back, before asking for another.
const WAIT_FOR_RETURN: Duration = Duration::from_millis(100);
const REFUSAL_BACKOFF: Duration = Duration::from_millis(500);
/// Firewalls and load balancers forget a silent connection, some after a minute.
const PING_AFTER: Duration = Duration::from_secs(20);
const CLEAN_TIMEOUT: Duration = Duration::from_secs(5);

const TOO_MANY_CONNECTIONS: &str = "53300";
const STARTING_UP: &str = "57P03";

pub(super) struct PostgresPool {
    options: PgConnectOptions,
    /// The longest idle comes first.
    idle: Mutex<Vec<Session>>,
    permits: Arc<Semaphore>,
    scarce: AtomicBool,
    /// Callers queue on this lock for a scarce connection. It holds the time of the server's last
    /// refusal.
    queue: tokio::sync::Mutex<Option<Instant>>,
    returned: Notify,
    last_refusal: Mutex<Option<String>>,
}

/// A connection that is in use. It goes back when dropped, and what it has not committed is rolled back.
pub(super) struct PooledSession {
    pool: Arc<PostgresPool>,
    held: Option<(Session, OwnedSemaphorePermit)>,
}

impl PostgresPool {
    pub fn new(options: PgConnectOptions) -> Arc<Self> {
        Arc::new(Self {
            options,
            idle: Mutex::default(),
            permits: Arc::new(Semaphore::new(MAX_CONNECTIONS as usize)),
            scarce: AtomicBool::new(false),
            queue: tokio::sync::Mutex::default(),
            returned: Notify::new(),
            last_refusal: Mutex::default(),
        })
    }

    pub fn options(&self) -> &PgConnectOptions {
        &self.options
    }

    /// Prefers a connection that has prepared `text`.
    pub async fn acquire(
        self: &Arc<Self>,
        text: Option<TextHash>,
    ) -> anyhow::Result<PooledSession> {
        let borrow = async {
            let permit = self
                .permits
                .clone()
                .acquire_owned()
                .await
                .map_err(|_| sqlx::Error::PoolClosed)?;
            let session = self.find(text).await?;
            Ok::<_, sqlx::Error>(PooledSession {
                pool: self.clone(),
                held: Some((session, permit)),
            })
        };
        match timeout(ACQUIRE_TIMEOUT, borrow).await {
            Ok(session) => Ok(session?),
            Err(_) => match &*self.last_refusal.lock() {
                Some(refusal) => anyhow::bail!("no connection in time: {refusal}"),
                None => anyhow::bail!("no connection in time"),
            },
        }
    }

    /// Gives back one connection if they are scarce, and pings one if it has long been silent.
    pub async fn keep_alive(self: &Arc<Self>) -> sqlx::Result<()> {
        if let Some(spare) = self.take_spare() {
            spare.close().await;
        }
        let Ok(permit) = self.permits.clone().try_acquire_owned() else {
            return Ok(());
        };
        let silent = self
            .idle
            .lock()
            .extract_if(.., |session| session.used_at.elapsed() > PING_AFTER)
            .next();
        let Some(session) = silent else { return Ok(()) };
        PooledSession {
            pool: self.clone(),
            held: Some((session, permit)),
        }
        .clean()
        .await
    }

    /// Hangs up on the idle connections, without waiting for a server that may be gone.
    pub fn drop_idle(&self) {
        self.idle.lock().clear();
    }

    pub async fn close_idle(&self) {
        let idle = std::mem::take(&mut *self.idle.lock());
        futures::future::join_all(idle.into_iter().map(Session::close)).await;
    }

    /// Waits until every connection is back, and hands out no more.
    pub async fn close(&self) {
        let _all = self.permits.acquire_many(MAX_CONNECTIONS).await;
        self.permits.close();
        self.close_idle().await;
    }

    async fn find(&self, text: Option<TextHash>) -> sqlx::Result<Session> {
        let asked_at = Instant::now();
        if !self.scarce.load(Ordering::Relaxed) {
            if let Some(session) = self.take_idle(text) {
                return Ok(session);
            }
            if let Some(session) = self.open().await? {
                return Ok(session);
            }
        }
        let mut refused_at = self.queue.lock().await;
        loop {
            if let Some(session) = self.take_idle(text) {
                return Ok(session);
            }
            let ask_at = refused_at
                .map_or(asked_at, |at| at + REFUSAL_BACKOFF)
                .max(asked_at + WAIT_FOR_RETURN);
            if Instant::now() < ask_at && timeout_at(ask_at, self.returned.notified()).await.is_ok()
            {
                continue;
            }
            match self.open().await? {
                Some(session) => return Ok(session),
                None => *refused_at = Some(Instant::now()),
            }
        }
    }

    /// `None` if the server has none to give for now.
    async fn open(&self) -> sqlx::Result<Option<Session>> {
        // Boxed, since every statement's future would otherwise have room for a TLS handshake.
        let (session, refusal, spare) = match Box::pin(Session::open(&self.options)).await {
            Ok((session, spare)) => (Some(session), None, spare),
            Err(error) if is_temporary(&error) => (None, Some(error.to_string()), 0),
            Err(error) => return Err(error),
        };
        self.scarce.store(spare < SCARCE_BELOW, Ordering::Relaxed);
        *self.last_refusal.lock() = refusal;
        Ok(session)
    }

    fn take_idle(&self, text: Option<TextHash>) -> Option<Session> {
        let mut idle = self.idle.lock();
        let prepared =
            text.and_then(|text| idle.iter().rposition(|session| session.has_prepared(text)));
        let best = prepared.or(idle.len().checked_sub(1))?;
        Some(idle.remove(best))
    }

    fn take_spare(&self) -> Option<Session> {
        let mut idle = self.idle.lock();
        (self.scarce.load(Ordering::Relaxed) && idle.len() > 1).then(|| idle.remove(0))
    }

    fn release(&self, mut session: Session) {
        session.used_at = std::time::Instant::now();
        self.idle.lock().push(session);
        self.returned.notify_one();
    }
}

/// Whether the server is full or on its way up, as opposed to refusing us.
fn is_temporary(error: &sqlx::Error) -> bool {
    match error {
        sqlx::Error::Io(error) => error.kind() == ErrorKind::ConnectionRefused,
        // PgBouncer has one code for all of its errors.
        sqlx::Error::Database(error)
            if error.message().starts_with("no more connections allowed") =>
        {
            true
        }
        _ => has_code(error, &[TOO_MANY_CONNECTIONS, STARTING_UP]),
    }
}

impl Drop for PooledSession {
    fn drop(&mut self) {
        let Some((mut session, permit)) = self.held.take() else {
            return;
        };
        if session.is_clean() {
            return self.pool.release(session);
        }
        // Without a runtime the connection is dropped, which rolls back too.
        let Ok(runtime) = tokio::runtime::Handle::try_current() else {
            return;
        };
        let pool = self.pool.clone();
        runtime.spawn(async move {
            if let Ok(Ok(())) = timeout(CLEAN_TIMEOUT, session.clean()).await {
                pool.release(session);
            }
            drop(permit);
        });
    }
}

impl Deref for PooledSession {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.held.as_ref().expect("held until dropped").0
    }
}

impl DerefMut for PooledSession {
    fn deref_mut(&mut self) -> &mut Session {
        &mut self.held.as_mut().expect("held until dropped").0
    }
}
