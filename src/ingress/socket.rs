//! Socket Mode: keeps one connection to Slack open for as long as the pod can serve.

mod census;

use std::{sync::Arc, time::Duration};

use secrecy::SecretString;
use tokio::{sync::oneshot, task::JoinSet, time::Instant};
use tokio_util::sync::CancellationToken;

use super::{Router, socket_link::Link};
use crate::{slack::SlackError, workspace::Ctx};

const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const LONGEST_BACKOFF: Duration = Duration::from_secs(15);
/// A connection that ends sooner counts as a failed attempt.
const SETTLED_AFTER: Duration = Duration::from_secs(10);
/// Slack only counts in a `hello`, so it takes a new socket to learn whether strays are still
/// there.
const RECOUNT_AFTER: Duration = Duration::from_secs(300);
const LOOK_AT_READINESS: Duration = Duration::from_millis(250);

/// Serves until `stop`, then acknowledges what is in hand.
///
/// Slack spreads requests over all open connections and reads no probe. So a pod that is not `able`
/// closes its own, which leaves the requests to the pods that are.
pub async fn serve(
    ctx: Ctx,
    router: Arc<Router>,
    app_token: SecretString,
    able: impl Fn() -> bool,
    stop: CancellationToken,
) {
    let connected = metrics::gauge!("tilbot_socket_connected");
    metrics::gauge!("tilbot_socket_strays").set(0);
    let until_able_is = async |wanted| {
        while able() != wanted {
            tokio::time::sleep(LOOK_AT_READINESS).await;
        }
    };
    // Holds an old connection too, while Slack finishes with it.
    let mut links = JoinSet::new();
    let keep_connected = async {
        let mut backoff = Duration::ZERO;
        // A socket that is only being replaced for a new count serves until its successor is there.
        let mut recounted: Option<CancellationToken> = None;
        loop {
            connected.set(0);
            while links.try_join_next().is_some() {}
            tokio::time::sleep(backoff.mul_f64(rand::random_range(0.5..1.0))).await;
            backoff = (backoff * 2).clamp(FIRST_BACKOFF, LONGEST_BACKOFF);
            until_able_is(true).await;
            let held = census::count(&ctx, 1).await;
            let opening = Link::open(&ctx, &router, &app_token).await;
            if let Some(old) = recounted.take() {
                old.cancel();
            }
            let link = match opening {
                Ok(link) => link,
                Err(error) => {
                    tracing::warn!(%error, "could not open a socket to Slack");
                    census::count(&ctx, -1).await;
                    if let Some(SlackError::RateLimited(wait)) = error.cause() {
                        tokio::time::sleep(*wait).await;
                    }
                    continue;
                }
            };
            connected.set(1);
            tracing::info!("the socket to Slack is open");
            let (opened, close, (ask_for_next, next_wanted)) =
                (Instant::now(), stop.child_token(), oneshot::channel());
            let (pod, counted) = (ctx.clone(), link.counted);
            let serving = link.serve(ask_for_next, close.clone());
            links.spawn(async move {
                serving.await;
                // Not waited for, since a stopping pod must not hang on a database that is away.
                tokio::spawn(async move { census::count(&pod, -1).await });
            });
            let time_to_recount = async {
                if !census::compare(&ctx, counted, held).await {
                    std::future::pending::<()>().await;
                }
                tokio::time::sleep(RECOUNT_AFTER).await;
            };
            tokio::select! {
                _ = next_wanted => {}
                () = time_to_recount => recounted = Some(close),
                () = until_able_is(false) => {
                    tracing::warn!("closing the socket to Slack until the database is back");
                    close.cancel();
                }
            }
            if opened.elapsed() > SETTLED_AFTER {
                backoff = Duration::ZERO;
            }
        }
    };
    stop.run_until_cancelled(keep_connected).await;
    while links.join_next().await.is_some() {}
    connected.set(0);
}
