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
    outbox, scheduler,
    workspace::{
        Ctx, Identity, Person,
        audit::Actor,
        people,
        pods::{
            self,
            continuity::{self, Verdict},
        },
    },
};

/// How long the other pods have to reconnect and say that nothing is lost.
const MAX_WAIT_FOR_PODS: Duration = Duration::from_secs(10);
const POLL_INTERVAL: Duration = Duration::from_millis(200);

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
    let loss = Loss {
        reason: "restored_from_backup",
        digest: digest.as_ref(),
    };
    ctx.db
        .transaction("recover from a restore", |tx| async move {
            recover_from_restore(&tx, actor, loss).await
        })
        .await
}

async fn recover_from_restore(tx: &Conn, actor: &Actor, loss: Loss<'_>) -> Result<Recovery> {
    continuity::lock(tx).await?;
    let mut recovery = make_safe(tx, Some(loss)).await?;
    recovery.drops_to_review = drops::close_for_review(tx, actor).await?;
    // Redis still remembers the lost time, so its keys must not be used again.
    tx.execute("renew the installation", Identity::renew_installation_id())
        .await?;
    tx.execute("record the recovery", actor.did("recover", ""))
        .await?;
    Ok(recovery)
}

/// Runs until the pod stops. No pod claims anything between a failover and the recovery that one of
/// them commits.
pub(super) async fn watch(ctx: Ctx) {
    ctx.stopping
        .run_until_cancelled(recover_from_each_break(&ctx))
        .await;
}

async fn recover_from_each_break(ctx: &Ctx) {
    loop {
        continuity::wait_for_break(ctx).await;
        if let Err(error) = recover_while_serving(ctx).await {
            tracing::error!(
                %error,
                "could not recover from a failover or restore; nothing is sent until that succeeds"
            );
        }
    }
}

async fn recover_while_serving(ctx: &Ctx) -> Result<()> {
    // This asks Slack, so it is done before the transaction.
    let digest = match verdict_of_all_pods(ctx).await? {
        Verdict::Unbroken => return Ok(()),
        Verdict::NothingLost => None,
        Verdict::AwaitingPods | Verdict::MayHaveLost => digest::Forgotten::find(ctx).await?,
    };
    let loss = Loss {
        reason: "database_failed_over",
        digest: digest.as_ref(),
    };
    let admins = &people::admins(ctx).await?;
    let recovered = ctx
        .db
        .transaction("recover from a failover", |tx| async move {
            recover_from_failover(ctx, &tx, loss, admins).await
        })
        .await?;
    let Some((recovery, may_have_lost)) = recovered else {
        return Ok(());
    };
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

/// Returns what was done and whether commits may have been lost, or `None` if another pod was
/// quicker.
async fn recover_from_failover(
    ctx: &Ctx,
    tx: &Conn,
    possible_loss: Loss<'_>,
    admins: &[Person],
) -> Result<Option<(Recovery, bool)>> {
    continuity::lock(tx).await?;
    let may_have_lost = match continuity::examine(ctx, tx).await? {
        Verdict::Unbroken => return Ok(None),
        Verdict::NothingLost => false,
        Verdict::AwaitingPods | Verdict::MayHaveLost => true,
    };
    let intact_until = continuity::intact_until(tx).await?;
    let mut recovery = make_safe(tx, may_have_lost.then_some(possible_loss)).await?;
    let detail = if may_have_lost {
        recovery.drops_to_review = drops::pause(tx, intact_until, admins).await?;
        "commits may have been lost"
    } else {
        "replication was synchronous"
    };
    tx.execute("record the recovery", Actor::Bot.did("recover", detail))
        .await?;
    Ok(Some((recovery, may_have_lost)))
}

/// Gives the other pods a while to vouch that nothing is lost.
async fn verdict_of_all_pods(ctx: &Ctx) -> Result<Verdict> {
    let began = Instant::now();
    loop {
        let verdict = continuity::examine(ctx, &ctx.db).await?;
        if verdict != Verdict::AwaitingPods || began.elapsed() > MAX_WAIT_FOR_PODS {
            return Ok(verdict);
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

/// What is known when commits may be missing.
#[derive(Clone, Copy)]
struct Loss<'a> {
    /// Why files are parked.
    reason: &'static str,
    digest: Option<&'a digest::Forgotten>,
}

/// The steps that every recovery shares, which is all but those for drops.
async fn make_safe(tx: &Conn, loss: Option<Loss<'_>>) -> Result<Recovery> {
    let mut recovery = Recovery::default();
    tx.execute("restore continuity", continuity::restore(loss.is_some()))
        .await?;
    // Before the steps below, so that no job can queue a message that they would miss.
    tx.execute("interrupt the runs", scheduler::interrupt_runs())
        .await?;
    if let Some(loss) = loss {
        recovery.files_parked = outbox::recovery::park_files(tx, loss.reason).await?;
        for write in til::spare_after_restore() {
            tx.execute("keep the drafts", write).await?;
        }
        if let Some(digest) = loss.digest {
            recovery.forgotten_digest = Some(digest.posted_at);
            for write in digest.acknowledge() {
                tx.execute("record a forgotten digest", write).await?;
            }
        }
    }
    recovery.messages_in_doubt = outbox::recovery::reconcile_before_sending(tx).await?;
    Ok(recovery)
}
