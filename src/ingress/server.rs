//! An HTTP server that slow, idle or oversized clients cannot starve.
//!
//! When connections or memory run out, the client that has kept the pod waiting longest makes room
//! for the newest. Slack sends a request all at once, so it is never that client.

mod slots;
mod upload;

use std::{sync::Arc, time::Duration};

use axum::body::Body;
use hyper::{
    Request,
    body::Incoming,
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use self::slots::{Slot, Slots};
pub use self::upload::{Upload, UploadRefusal};

/// Each carries one request at a time, so this also bounds the requests in flight.
pub const MAX_CONNECTIONS: usize = 4096;
const MAX_HEAD_BYTES: usize = 32 * 1024;
/// Longer than the 60 s after which common load balancers drop an idle connection, so that they
/// close first.
const IDLE_TIMEOUT: Duration = Duration::from_secs(75);
/// What a connection gets to finish its request once it is told to close.
const CLOSING_GRACE: Duration = Duration::from_secs(4);
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(5);
/// How many waiting connections are closed when the pod is out of file handles.
const FREED_WHEN_OUT_OF_HANDLES: usize = 16;

/// Serves until `stop`, then lets the requests in flight finish.
pub async fn serve(listener: TcpListener, routes: axum::Router, stop: CancellationToken) {
    let connections = TaskTracker::new();
    let mut slots = Slots::new(MAX_CONNECTIONS);
    while let Some((stream, slot)) = stop
        .run_until_cancelled(accept(&listener, &mut slots))
        .await
    {
        connections.spawn(serve_connection(stream, slot, routes.clone(), stop.clone()));
    }
    drop(listener);
    connections.close();
    connections.wait().await;
}

/// The next connection, once there is a slot for it.
async fn accept(listener: &TcpListener, slots: &mut Slots) -> (TcpStream, Arc<Slot>) {
    let stream = loop {
        match listener.accept().await {
            Ok((stream, _)) => break stream,
            // Most likely out of file handles.
            Err(_) => (0..FREED_WHEN_OUT_OF_HANDLES).for_each(|_| slots.evict_slowest()),
        }
        tokio::time::sleep(ACCEPT_RETRY_DELAY).await;
    };
    loop {
        match slots.take() {
            Some(slot) => return (stream, slot),
            None => tokio::time::sleep(ACCEPT_RETRY_DELAY).await,
        }
    }
}

async fn serve_connection(
    stream: TcpStream,
    slot: Arc<Slot>,
    routes: axum::Router,
    stop: CancellationToken,
) {
    stream.set_nodelay(true).ok();
    let _free_on_exit = slot.closed.clone().drop_guard();
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(|request: Request<Incoming>| {
        let slot = slot.clone();
        let answer = routes.call(request.map(|body| Body::new(slot.begin_request(body))));
        async move {
            let answer = answer.await;
            slot.end_request();
            answer
        }
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE_TIMEOUT)
        .max_buf_size(MAX_HEAD_BYTES)
        .serve_connection(TokioIo::new(stream), service);
    let mut connection = std::pin::pin!(connection);
    tokio::select! {
        biased;
        () = slot.closed.cancelled() => {}
        _ = connection.as_mut() => {}
        () = stop.cancelled() => {
            connection.as_mut().graceful_shutdown();
            tokio::time::timeout(CLOSING_GRACE, connection).await.ok();
        }
    }
}
