//! Each pod's loop over the outbox.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use futures::StreamExt;
use parking_lot::Mutex;
use tokio::sync::Semaphore;

use super::{
    Hooks, MessageId, ParkedHook, SentHook,
    claim::{self, Claim},
    deliver, reconcile,
    store::heads::{self, Head},
};
use crate::{
    error::{Error, Result, contain_panic},
    ids::ChannelId,
    slack,
    workspace::Ctx,
};

const MAX_IN_FLIGHT: usize = 64;
const READY_CLAIMS_AT_ONCE: usize = 4;
/// How often to ask for budget while messages wait for it.
const BACKLOG_POLL: Duration = Duration::from_millis(150);

/// The service that sends the outbox's messages. Each pod has one.
pub struct Sender {
    pub(super) ctx: Ctx,
    pub(super) on_sent: HashMap<&'static str, SentHook>,
    pub(super) on_parked: ParkedHook,
    slots: Arc<Semaphore>,
    suspect_slot: Arc<Semaphore>,
    last_progress: Mutex<Option<Instant>>,
}

impl Sender {
    /// Fails without a hook for parked messages, since nobody would hear of them.
    pub fn new(ctx: &Ctx, hooks: Hooks) -> Result<Arc<Self>> {
        let on_parked = hooks
            .parked
            .ok_or_else(|| Error::fault("no feature reports parked messages"))?;
        Ok(Arc::new(Self {
            ctx: ctx.clone(),
            on_sent: hooks.sent,
            on_parked,
            slots: Arc::new(Semaphore::new(MAX_IN_FLIGHT)),
            suspect_slot: Arc::new(Semaphore::new(1)),
            last_progress: Mutex::default(),
        }))
    }

    /// Sends until the pod stops.
    pub async fn run(self: Arc<Self>) {
        tokio::join!(self.run_rounds(), self.take_ready_posts());
    }

    /// Claims the posts that [`send`](super::send) points out, without waiting for a round.
    async fn take_ready_posts(self: &Arc<Self>) {
        let ctx = &self.ctx;
        let ids = futures::stream::unfold(ctx.signals.ready_posts.subscribe(), async |mut ids| {
            Some((ids.recv().await, ids))
        });
        let ids = ids.take_until(ctx.stopping.cancelled());
        ids.for_each_concurrent(READY_CLAIMS_AT_ONCE, async |id| {
            let heads: Vec<Head> = id
                .into_iter()
                .map(|id| Head::of_ready_post(MessageId(id)))
                .collect();
            // If nothing was claimed, wake a full round, which reads the outbox. The cause may be
            // a spent budget, a failure, or ids that were dropped.
            if !matches!(self.claim_and_start(&heads).await, Ok(1)) {
                super::wake(ctx);
            }
        })
        .await;
    }

    /// Between rounds it sleeps until [`wake`](super::wake) is called, which the pod's ticker does
    /// every second.
    async fn run_rounds(self: &Arc<Self>) {
        let ctx = &self.ctx;
        while !ctx.stopping.is_cancelled() {
            let has_backlog = match self.round().await {
                Ok(has_backlog) => {
                    *self.last_progress.lock() = Some(Instant::now());
                    has_backlog
                }
                Err(error) => {
                    tracing::warn!(%error, "could not read the outbox");
                    false
                }
            };
            tokio::select! {
                () = ctx.signals.outbox.notified() => {}
                () = tokio::time::sleep(BACKLOG_POLL), if has_backlog => {}
                () = ctx.stopping.cancelled() => {}
            }
        }
    }

    /// When a round last ended without a failure. Readiness goes by it.
    pub fn last_progress(&self) -> Option<Instant> {
        *self.last_progress.lock()
    }

    /// Takes Slack's event for a posted message. If the post is the bot's own, that settles a
    /// doubt, or gives away a late copy, sooner than reconciling would.
    pub async fn observe(&self, channel: &ChannelId, message: &slack::Message) -> Result<()> {
        reconcile::observe(self, channel, message).await
    }

    /// Claims what may go now, and starts on it. Tells whether due messages are left.
    ///
    /// The most urgent messages start after two round trips: one to read, and one to claim.
    async fn round(self: &Arc<Self>) -> Result<bool> {
        let ctx = &self.ctx;
        let due = claim::due_heads(ctx).await?;
        let claimed = self.claim_and_start(&due).await?;
        if due.iter().any(|head| head.is_obsolete) {
            heads::discard_obsolete(&ctx.db).await?;
        }
        Ok(claimed < due.len())
    }

    /// The one way in which messages are claimed. Returns how many were.
    async fn claim_and_start(self: &Arc<Self>, heads: &[Head]) -> Result<usize> {
        let ctx = &self.ctx;
        let mut claimed = 0;
        for candidates in claim::by_budget(heads, self.suspect_slot.available_permits()) {
            for claim in candidates
                .claim(ctx, self.slots.available_permits())
                .await?
            {
                self.start(claim);
                claimed += 1;
            }
        }
        Ok(claimed)
    }

    /// Carries out a claim in the background.
    fn start(self: &Arc<Self>, claim: Claim) {
        // Claims that are made at the same moment may pass the limit by a few, and go without a slot.
        let slot = self.slots.clone().try_acquire_owned();
        let suspect_slot = claim
            .is_suspect
            .then(|| self.suspect_slot.clone().try_acquire_owned());
        let span = tracing::info_span!("send", message_id = %claim.row.id, key = %claim.row.key);
        let sender = self.clone();
        let send = async move {
            let recorded = contain_panic(deliver::carry_out(&sender, claim)).await;
            drop(slot);
            drop(suspect_slot);
            // The next message of its lane may go now.
            super::wake(&sender.ctx);
            recorded
        };
        span.in_scope(|| self.ctx.spawn("record a send", send));
    }
}
