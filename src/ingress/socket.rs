//! Socket Mode: keeps one connection to Slack open for as long as the pod can serve.

mod connection;
mod strays;

use std::{sync::Arc, time::Duration};

use secrecy::SecretString;
use tokio::{sync::oneshot, task::JoinSet, time::Instant};
use tokio_util::sync::CancellationToken;

use self::{connection::Connection, strays::SocketCount};
use super::Router;
use crate::{error::Error, slack::SlackError, workspace::Ctx};

const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const MAX_BACKOFF: Duration = Duration::from_secs(15);
/// A connection that ends sooner counts as a failed attempt.
const STABLE_AFTER: Duration = Duration::from_secs(10);
/// Slack gives its count only in a `hello`, so it takes a new socket to learn whether strays are
/// still there.
const RECOUNT_AFTER: Duration = Duration::from_secs(300);
const READINESS_POLL_INTERVAL: Duration = Duration::from_millis(250);

/// Serves until `stop`, then acknowledges the requests in flight.
///
/// Slack spreads requests over all open connections and reads no probe. So a pod that is not ready
/// closes its own, which leaves the requests to the pods that are.
pub async fn serve(
    ctx: Ctx,
    router: Arc<Router>,
    app_token: SecretString,
    is_ready: impl Fn() -> bool + Send + Sync + 'static,
    stop: CancellationToken,
) {
    metrics::gauge!("tilbot_socket_strays").set(0);
    let mut client = Client {
        count: SocketCount::new(&ctx),
        ctx,
        router,
        app_token,
        is_ready: Box::new(is_ready),
        stop: stop.clone(),
        connections: JoinSet::new(),
    };
    stop.run_until_cancelled(client.keep_connected()).await;
    while client.connections.join_next().await.is_some() {}
    set_connected(false);
}

struct Client {
    ctx: Ctx,
    router: Arc<Router>,
    app_token: SecretString,
    is_ready: Box<dyn Fn() -> bool + Send + Sync>,
    stop: CancellationToken,
    count: SocketCount,
    /// The current connection, and older ones while Slack finishes with them.
    connections: JoinSet<()>,
}

impl Client {
    async fn keep_connected(&mut self) {
        let mut backoff = Duration::ZERO;
        let mut close_previous: Option<CancellationToken> = None;
        loop {
            set_connected(false);
            while self.connections.try_join_next().is_some() {}
            tokio::time::sleep(backoff.mul_f64(rand::random_range(0.5..1.0))).await;
            backoff = (backoff * 2).clamp(FIRST_BACKOFF, MAX_BACKOFF);
            self.wait_for_readiness(true).await;

            let held_before = self.count.add(1).await;
            let opened = Connection::open(&self.ctx, &self.router, &self.app_token).await;
            if let Some(close) = close_previous.take() {
                close.cancel();
            }
            match opened {
                Ok(connection) => {
                    let opened_at = Instant::now();
                    close_previous = self.serve_until_replaced(connection, held_before).await;
                    if opened_at.elapsed() > STABLE_AFTER {
                        backoff = Duration::ZERO;
                    }
                }
                Err(error) => self.on_failure_to_open(&error).await,
            }
        }
    }

    async fn on_failure_to_open(&self, error: &Error) {
        tracing::warn!(%error, "could not open a socket to Slack");
        self.count.add(-1).await;
        if let Some(SlackError::RateLimited(wait)) = error.cause() {
            tokio::time::sleep(*wait).await;
        }
    }

    /// Returns when a new connection is needed. If that is only for a recount, this one goes on
    /// serving, and the caller closes it with the returned token once its successor is there.
    async fn serve_until_replaced(
        &mut self,
        connection: Connection,
        held_before: Option<i64>,
    ) -> Option<CancellationToken> {
        set_connected(true);
        tracing::info!("the socket to Slack is open");
        let counted_by_slack = connection.counted_by_slack;
        let close = self.stop.child_token();
        let (request_successor, successor_requested) = oneshot::channel();
        let serving = connection.serve(request_successor, close.clone());
        let count = self.count.clone();
        self.connections.spawn(async move {
            serving.await;
            // Not waited for, since a stopping pod must not hang on a database that is away.
            tokio::spawn(async move { count.add(-1).await });
        });
        tokio::select! {
            _ = successor_requested => None,
            () = self.wait_for_recount(counted_by_slack, held_before) => Some(close),
            () = self.wait_for_readiness(false) => {
                tracing::warn!("closing the socket to Slack until the database is back");
                close.cancel();
                None
            }
        }
    }

    /// Never returns unless there are strays.
    async fn wait_for_recount(&self, counted_by_slack: i64, held_before: Option<i64>) {
        if !self.count.has_strays(counted_by_slack, held_before).await {
            std::future::pending::<()>().await;
        }
        tokio::time::sleep(RECOUNT_AFTER).await;
    }

    async fn wait_for_readiness(&self, wanted: bool) {
        while (self.is_ready)() != wanted {
            tokio::time::sleep(READINESS_POLL_INTERVAL).await;
        }
    }
}

fn set_connected(is_connected: bool) {
    metrics::gauge!("tilbot_socket_connected").set(u8::from(is_connected));
}
