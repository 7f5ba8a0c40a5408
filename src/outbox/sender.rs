//! Each pod's loop over the outbox.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::sync::Semaphore;

use super::{
    Budget, Message, Shared, claim, deliver,
    outcome::{self, Outcome},
    pace,
};
use crate::{error::Result, workspace::Ctx};

const MOST_IN_FLIGHT: usize = 64;
/// How often to ask for budget while messages wait for it.
const BACKLOG_POLL: Duration = Duration::from_millis(150);

/// Sends until the pod stops. It sleeps until [`wake`](super::wake) is called, which the pod's tick
/// does.
pub async fn run(ctx: Ctx) {
    let shared = ctx.part::<Shared>();
    let slots = Arc::new(Semaphore::new(MOST_IN_FLIGHT));
    let suspect_slot = Arc::new(Semaphore::new(1));
    while !ctx.stopping.is_cancelled() {
        let batch = claim::next_batch(
            &ctx,
            slots.available_permits(),
            suspect_slot.available_permits(),
        )
        .await;
        let batch = batch
            .inspect_err(|error| tracing::warn!(%error, "could not read the outbox"))
            .ok();
        if batch.is_some() {
            *shared.turned_at.lock() = Some(Instant::now());
        }
        let backlog = batch.as_ref().is_some_and(|batch| batch.more);
        for claim in batch.into_iter().flat_map(|batch| batch.claims) {
            let (pod, slot) = (ctx.clone(), slots.clone().try_acquire_owned());
            let suspect_slot = claim
                .is_suspect
                .then(|| suspect_slot.clone().try_acquire_owned());
            ctx.spawn("record a send", async move {
                let recorded = deliver::step(&pod, claim).await;
                drop((slot, suspect_slot));
                super::wake(&pod);
                recorded
            });
        }
        tokio::select! {
            () = ctx.signals.outbox.notified() => {}
            () = tokio::time::sleep(BACKLOG_POLL), if backlog => {}
            () = ctx.stopping.cancelled() => {}
        }
    }
}

/// [`send`](super::send) for a post that a person is watching for. It saves the loop's round trips
/// if it can.
pub async fn send_at_once(ctx: &Ctx, post: Message) -> Result<()> {
    let (claim, granted) = tokio::join!(
        claim::from_the_start(ctx, post.clone()),
        pace::take(ctx, Budget::Post, 1)
    );
    let Some(claim) = claim? else {
        return super::send(ctx, [post]).await;
    };
    let pod = ctx.clone();
    let deliver = async move {
        match granted {
            Ok(1..) => deliver::step(&pod, claim).await?,
            _ => outcome::record(&pod, &claim, Outcome::NoBudget).await?,
        }
        super::wake(&pod);
        Ok(())
    };
    // Like any other send, it is no part of the request.
    tracing::info_span!(parent: None, "send").in_scope(|| ctx.spawn("send at once", deliver));
    Ok(())
}
