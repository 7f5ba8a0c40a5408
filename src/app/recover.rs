//! Makes a database safe to serve from, though it may have forgotten what was sent and won.
//!
//! Pods do this by themselves when they notice a failover or a restore. `tilbot recover` does it on
//! request.

use std::time::{Duration, Instant};

use serde::Serialize;

use crate::{
    clock::Time,
    db::Conn,
    error::{Error, Result},
    features::{digest, drops, til},
    outbox, scheduler, sql,
    workspace::{
        Ctx,
        audit::Actor,
        people,
        pods::{
            self,
            continuity::{self, Verdict},
        },
    },
};

/// How long the other pods have to reconnect and say that nothing is lost.
const LONGEST_WAIT_FOR_PODS: Duration = Duration::from_secs(10);
const ASK_AGAIN_AFTER: Duration = Duration::from_millis(200);

#[derive(Default, Serialize)]
pub struct Recovery {
    /// They were waiting, and are now sent only if their conversation lacks them.
    pub messages_in_doubt: u64,
    pub files_parked: u64,
    /// When Slack got the newest digest that the database had forgotten.
    pub forgotten_digest: Option<Time>,
    pub drops_to_review: Vec<drops::DropId>,
}

/// For a restored backup. All or nothing, and harmless to repeat before the pods start.
pub async fn recover(ctx: &Ctx, actor: &Actor) -> Result<Recovery> {
    if let Some(pod) = pods::live(&ctx.db).await?.first() {
        let region = &pod.region;
        return Err(Error::fault(format!(
            "a pod in {region} is serving from this database; stop every pod first"
        )));
    }
    let digest = digest::Forgotten::find(ctx).await?;
    let tx = ctx.db.begin().await?;
    continuity::lock(&tx).await?;
    let mut recovery = make_safe(
        &tx,
        Some(Loss {
            reason: "restored_from_backup",
            digest,
        }),
    )
    .await?;
    recovery.drops_to_review = drops::close_for_review(&tx, actor).await?;
    // Redis keys carry the id, so all that Redis remembers of the lost time is left behind.
    tx.run(sql!(
        "UPDATE installation SET id = $1",
        rand::random_range(0..i64::MAX)
    ))
    .await?;
    tx.run(actor.did("recover", "")).await?;
    tx.commit().await?;
    Ok(recovery)
}

/// Runs until the pod stops. No pod claims anything between a failover and the recovery that one of
/// them commits.
pub(super) async fn watch(ctx: Ctx) {
    let watching = async {
        loop {
            continuity::wait_for_break(&ctx).await;
            if let Err(error) = recover_while_serving(&ctx).await {
                tracing::error!(%error, "could not recover from a failover or restore; nothing is sent until that succeeds");
            }
        }
    };
    ctx.stopping.run_until_cancelled(watching).await;
}

async fn recover_while_serving(ctx: &Ctx) -> Result<()> {
    let digest = match verdict_of_all_pods(ctx).await? {
        Verdict::Unbroken => return Ok(()),
        Verdict::NothingLost => None,
        Verdict::AwaitingPods | Verdict::MayHaveLost => digest::Forgotten::find(ctx).await?,
    };
    let admins = people::admins(ctx).await?;
    let tx = ctx.db.begin().await?;
    continuity::lock(&tx).await?;
    let loss = match continuity::examine(ctx, &tx).await? {
        // Another pod was quicker.
        Verdict::Unbroken => return tx.commit().await,
        Verdict::NothingLost => None,
        Verdict::AwaitingPods | Verdict::MayHaveLost => Some(Loss {
            reason: "database_failed_over",
            digest,
        }),
    };
    let may_have_lost = loss.is_some();
    let intact_until = continuity::intact_until(&tx).await?;
    let mut recovery = make_safe(&tx, loss).await?;
    if may_have_lost {
        recovery.drops_to_review = drops::pause(&tx, intact_until, &admins).await?;
    }
    let detail = if may_have_lost {
        "commits may have been lost"
    } else {
        "replication was synchronous"
    };
    tx.run(Actor::Bot.did("recover", detail)).await?;
    tx.commit().await?;
    tracing::warn!(
        may_have_lost,
        messages_in_doubt = recovery.messages_in_doubt,
        files_parked = recovery.files_parked,
        drops_paused = recovery.drops_to_review.len(),
        "recovered from a failover or restore of the database"
    );
    outbox::wake(ctx);
    scheduler::wake(ctx);
    Ok(())
}

async fn verdict_of_all_pods(ctx: &Ctx) -> Result<Verdict> {
    let began = Instant::now();
    loop {
        let verdict = continuity::examine(ctx, &ctx.db).await?;
        if verdict != Verdict::AwaitingPods || began.elapsed() > LONGEST_WAIT_FOR_PODS {
            return Ok(verdict);
        }
        tokio::time::sleep(ASK_AGAIN_AFTER).await;
    }
}

/// Commits may be missing.
struct Loss {
    /// Why files are parked.
    reason: &'static str,
    digest: Option<digest::Forgotten>,
}

/// All of a recovery but the drops.
async fn make_safe(tx: &Conn, loss: Option<Loss>) -> Result<Recovery> {
    let mut recovery = Recovery::default();
    tx.run(continuity::restore(loss.is_some())).await?;
    // First, so that no job can queue a message behind the back of the steps below.
    tx.run(scheduler::interrupt_runs()).await?;
    if let Some(Loss { reason, digest }) = loss {
        recovery.files_parked = outbox::doubt::park_files(tx, reason).await?;
        recovery.forgotten_digest = digest.as_ref().map(|digest| digest.posted_at);
        let of_digest = digest.iter().flat_map(digest::Forgotten::acknowledge);
        for step in til::spare_after_restore().into_iter().chain(of_digest) {
            tx.run(step).await?;
        }
    }
    recovery.messages_in_doubt = outbox::doubt::look_before_sending(tx).await?;
    Ok(recovery)
}
