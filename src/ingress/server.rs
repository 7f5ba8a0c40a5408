//! An HTTP server that slow, idle or oversized clients cannot starve.

use std::{ops::Deref, time::Duration};

use axum::{body::Body, http::StatusCode};
use futures::StreamExt;
use hyper::{body::Body as _, server::conn::http1};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::{Semaphore, SemaphorePermit},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

/// Each carries one request at a time, so this also bounds the requests in flight.
pub const MAX_CONNECTIONS: usize = 4096;
const MAX_HEAD_BYTES: usize = 32 * 1024;
/// Longer than the 60 s after which common load balancers drop an idle connection, so that they close first.
const IDLE_TIMEOUT: Duration = Duration::from_secs(75);
const BODY_TIMEOUT: Duration = Duration::from_secs(5);
/// What a connection gets to finish its request once it is told to close.
const CLOSING_GRACE: Duration = Duration::from_secs(4);

/// The bytes of all bodies that are being read at once.
static BODY_MEMORY: Semaphore = Semaphore::const_new(64 * 1024 * 1024);

/// Serves until `stop`, then lets the requests in flight finish.
pub async fn serve(listener: TcpListener, routes: axum::Router, stop: CancellationToken) {
    let connections = TaskTracker::new();
    let mut generation = stop.child_token();
    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        match accepted {
            Ok((stream, _)) if connections.len() < MAX_CONNECTIONS => {
                connections.spawn(converse(stream, routes.clone(), generation.clone()));
            }
            // Full, or out of file handles: ask every open connection to close. Idle ones do at once, and clients
            // that are really there come back.
            _ => {
                std::mem::replace(&mut generation, stop.child_token()).cancel();
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        }
    }
    drop(listener);
    connections.close();
    connections.wait().await;
}

async fn converse(stream: TcpStream, routes: axum::Router, close: CancellationToken) {
    stream.set_nodelay(true).ok();
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE_TIMEOUT)
        .max_buf_size(MAX_HEAD_BYTES)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes));
    let mut connection = std::pin::pin!(connection);
    tokio::select! {
        biased;
        _ = connection.as_mut() => {}
        () = close.cancelled() => {
            connection.as_mut().graceful_shutdown();
            tokio::time::timeout(CLOSING_GRACE, connection).await.ok();
        }
    }
}

/// A request's body, counted against the pod's memory for bodies until it is dropped.
pub struct Upload {
    bytes: Vec<u8>,
    memory: SemaphorePermit<'static>,
}

pub type UploadRefusal = (StatusCode, &'static str);

impl Upload {
    pub async fn read(body: Body, limit: usize) -> Result<Self, UploadRefusal> {
        const TOO_LARGE: UploadRefusal = (StatusCode::PAYLOAD_TOO_LARGE, "the body is too large");
        const BUSY: UploadRefusal = (StatusCode::SERVICE_UNAVAILABLE, "too many large requests at once");
        if body.size_hint().lower() > limit as u64 {
            return Err(TOO_LARGE);
        }
        let mut chunks = body.into_data_stream();
        let read = async {
            let mut upload = Self { bytes: Vec::new(), memory: BODY_MEMORY.try_acquire_many(0).map_err(|_| BUSY)? };
            while let Some(chunk) = chunks.next().await {
                let chunk = chunk.map_err(|_| (StatusCode::BAD_REQUEST, "the body broke off"))?;
                if upload.bytes.len() + chunk.len() > limit {
                    return Err(TOO_LARGE);
                }
                upload.memory.merge(BODY_MEMORY.try_acquire_many(chunk.len() as u32).map_err(|_| BUSY)?);
                upload.bytes.extend_from_slice(&chunk);
            }
            Ok(upload)
        };
        tokio::time::timeout(BODY_TIMEOUT, read)
            .await
            .unwrap_or(Err((StatusCode::REQUEST_TIMEOUT, "the body came too slowly")))
    }
}

impl Deref for Upload {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}
