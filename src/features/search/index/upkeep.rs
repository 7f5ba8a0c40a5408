//! What a pod does for its index in the background.

use std::{sync::Arc, time::Duration};

use tokio::task::spawn_blocking;

use super::{Index, folder::Root};
use crate::{error::Result, workspace::Ctx};

/// So that a search seldom has to catch up, and a command that reads this index waits little.
const FOLLOW_EVERY: Duration = Duration::from_secs(1);
/// The pause after a failure, which a full disk or an absent database would repeat.
const RETRY_AFTER: Duration = Duration::from_secs(3);

impl Index {
    /// Runs until the pod stops. A long build or purge holds up neither of the other loops.
    pub async fn keep_current(self: Arc<Self>, ctx: Ctx) {
        let loops = async {
            tokio::join!(
                repeat("update the search index", || self.catch_up(&ctx)),
                repeat("purge the search index", || self.purge_if_due(&ctx)),
                self.keep_measuring()
            )
        };
        ctx.stopping.run_until_cancelled(loops).await;
    }

    async fn keep_measuring(&self) {
        loop {
            metrics::gauge!("tilbot_search_ready").set(u8::from(!self.is_building()));
            metrics::gauge!("tilbot_search_documents").set(self.documents() as f64);
            tokio::time::sleep(FOLLOW_EVERY / 4).await;
        }
    }

    /// Takes deleted texts' terms off the disk and checks the files: every hour, and at once after
    /// an erasure. Searches and commits go on meanwhile.
    pub(super) async fn purge_if_due(&self, ctx: &Ctx) -> Result<()> {
        let Some(view) = self.view() else {
            return Ok(());
        };
        let Some(purge) = view.checkpoint.due_purge(ctx.now()) else {
            return Ok(());
        };
        let storage = view.storage.clone();
        let purged = spawn_blocking(move || storage.verify_and_purge()).await?;
        if let Err(error) = &purged
            && (error.needs_rebuild() || view.checkpoint.holds_erased_terms())
        {
            // Deleting the whole index needs no room on the disk.
            self.discard(error);
            return Ok(());
        }
        drop(view);
        let removed = remove_idle_copies(ctx.clone()).await;
        if let Some(follower) = self.follower.lock().await.as_mut() {
            follower.record_purge(ctx, purge).await?;
        }
        purged?;
        removed
    }
}

/// Deletes the indexes on this machine that no process is keeping, and so none would purge.
pub async fn remove_idle_copies(ctx: Ctx) -> Result<()> {
    let Ok(root) = Root::of(&ctx.config) else {
        return Ok(());
    };
    Ok(spawn_blocking(move || root.remove_idle_slots()).await??)
}

/// Does `work` every second, and logs only the first failure of a series.
pub async fn repeat<F: Future<Output = Result<()>>>(what: &str, work: impl Fn() -> F) {
    let mut was_failing = false;
    loop {
        let outcome = work().await;
        if let Err(error) = &outcome
            && !was_failing
        {
            tracing::warn!(%error, "could not {what}");
        }
        was_failing = outcome.is_err();
        let pause = if was_failing {
            RETRY_AFTER
        } else {
            FOLLOW_EVERY
        };
        tokio::time::sleep(pause).await;
    }
}
