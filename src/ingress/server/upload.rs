//! Reads request bodies, before anyone knows who sent them, within a fixed memory.

use std::{collections::BTreeMap, ops::Deref, time::Duration};

use axum::{body::Body, http::StatusCode};
use futures::StreamExt;
use hyper::body::Body as _;
use parking_lot::Mutex;

const BODY_TIMEOUT: Duration = Duration::from_secs(5);
/// Every connection may hold this much, which is more than most of Slack's requests.
const SMALL_BODY_BYTES: usize = 16 * 1024;
/// For all larger bodies that are unfinished.
const POOL_BYTES: usize = 64 * 1024 * 1024;

static POOL: Mutex<Pool> = Mutex::new(Pool {
    bodies: BTreeMap::new(),
    bytes: 0,
    opened: 0,
});

pub type UploadRefusal = (StatusCode, &'static str);

const TOO_LARGE: UploadRefusal = (StatusCode::PAYLOAD_TOO_LARGE, "the body is too large");
const TOO_SLOW: UploadRefusal = (StatusCode::REQUEST_TIMEOUT, "the body came too slowly");
const BROKEN_OFF: UploadRefusal = (StatusCode::BAD_REQUEST, "the body broke off");
const EVICTED: UploadRefusal = (
    StatusCode::SERVICE_UNAVAILABLE,
    "too many large requests at once",
);

/// A request's whole body. It no longer counts against the pool, so check it and drop it before any
/// long wait.
pub struct Upload(Vec<u8>);

impl Upload {
    pub async fn read(body: Body, limit: usize) -> Result<Self, UploadRefusal> {
        if body.size_hint().lower() > limit as u64 {
            return Err(TOO_LARGE);
        }
        match tokio::time::timeout(BODY_TIMEOUT, read_chunks(body, limit)).await {
            Ok(bytes) => bytes.map(Self),
            Err(_) => Err(TOO_SLOW),
        }
    }
}

/// A body starts in its own buffer, and moves to the pool once it is no longer small.
async fn read_chunks(body: Body, limit: usize) -> Result<Vec<u8>, UploadRefusal> {
    let mut chunks = body.into_data_stream();
    let mut length = 0;
    let mut small = Vec::new();
    let mut pooled: Option<Pooled> = None;
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| BROKEN_OFF)?;
        length += chunk.len();
        if length > limit {
            return Err(TOO_LARGE);
        }
        if length <= SMALL_BODY_BYTES {
            small.extend_from_slice(&chunk);
        } else {
            let pooled = pooled.get_or_insert_with(|| Pooled::open(std::mem::take(&mut small)));
            pooled.extend(&chunk)?;
        }
    }
    match pooled {
        Some(pooled) => pooled.finish(),
        None => Ok(small),
    }
}

impl Deref for Upload {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

/// The large bodies that are being read. It owns their bytes, so that it can free a body whose
/// reader is still waiting for its client.
struct Pool {
    /// Oldest first.
    bodies: BTreeMap<u64, Vec<u8>>,
    bytes: usize,
    opened: u64,
}

impl Pool {
    fn remove(&mut self, key: u64) -> Option<Vec<u8>> {
        self.bodies
            .remove(&key)
            .inspect(|body| self.bytes -= body.len())
    }
}

/// The key of a body in the pool.
struct Pooled(u64);

impl Pooled {
    fn open(beginning: Vec<u8>) -> Self {
        let mut pool = POOL.lock();
        pool.opened += 1;
        pool.bytes += beginning.len();
        let key = pool.opened;
        pool.bodies.insert(key, beginning);
        Self(key)
    }

    /// Makes room by evicting the oldest bodies.
    fn extend(&self, chunk: &[u8]) -> Result<(), UploadRefusal> {
        let mut pool = POOL.lock();
        pool.bodies
            .get_mut(&self.0)
            .ok_or(EVICTED)?
            .extend_from_slice(chunk);
        pool.bytes += chunk.len();
        while pool.bytes > POOL_BYTES
            && let Some(&oldest) = pool.bodies.keys().next()
        {
            pool.remove(oldest);
        }
        Ok(())
    }

    fn finish(self) -> Result<Vec<u8>, UploadRefusal> {
        POOL.lock().remove(self.0).ok_or(EVICTED)
    }
}

impl Drop for Pooled {
    fn drop(&mut self) {
        POOL.lock().remove(self.0);
    }
}
