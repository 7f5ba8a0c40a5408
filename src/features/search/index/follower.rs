//! Building an index from the tables, and then following the change feed.

use std::{
    collections::BTreeSet,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::RwLock;
use strum::VariantArray;
use tokio::task::spawn_blocking;

use super::{
    Checkpoint, View,
    batch::{Batch, Cause},
    checkpoint::Purge,
    is_damage,
    storage::{Existing, Storage},
    suspects::Suspects,
};
use crate::{
    error::Result,
    features::search::{
        Item, Kind,
        store::{self, Status},
    },
    search::IndexError,
    workspace::Ctx,
};

const ITEMS_IN_BATCH: usize = 1024;

/// The one writer of a process's index.
pub struct Follower {
    storage: Arc<Storage>,
    checkpoint: Checkpoint,
    suspects: Suspects,
    /// Where searches find the index.
    view: Arc<RwLock<Option<View>>>,
    /// The index has every change that was committed before this moment.
    pub current_as_of: Option<Instant>,
}

pub enum Outcome {
    Current,
    /// The pod is stopping.
    Interrupted,
    /// Only a rebuild helps, for this reason.
    Obsolete(&'static str),
}

impl Follower {
    pub async fn open(
        ctx: &Ctx,
        existing: Existing,
        view: Arc<RwLock<Option<View>>>,
    ) -> Result<Self> {
        let config = ctx.config.clone();
        let storage = spawn_blocking(move || Storage::open(&config, existing)).await??;
        let checkpoint = match Checkpoint::of(&storage.snapshot()) {
            Some(checkpoint) => checkpoint,
            None => Checkpoint::start(&store::status(&ctx.db, None).await?),
        };
        Ok(Self {
            suspects: Suspects::load(storage.folder()),
            storage: Arc::new(storage),
            checkpoint,
            view,
            current_as_of: None,
        })
    }

    /// Lets go of the slot, once a purge that is under way has ended. Otherwise the next index
    /// would be built in another slot, and this one's terms would stay on the disk.
    pub async fn close(self) -> Result<()> {
        while Arc::strong_count(&self.storage) > 1 {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        // Dropping a writer waits for its threads.
        Ok(spawn_blocking(move || drop(self)).await?)
    }

    /// Indexes everything that was committed before this call.
    pub async fn catch_up(&mut self, ctx: &Ctx) -> Result<Outcome> {
        let began = Instant::now();
        let outcome = self.build_and_follow(ctx).await;
        // The engine takes a panic for damage, so an item may be the cause of that.
        if !outcome.as_ref().is_err_and(is_damage) {
            self.suspects.clear();
        }
        if let Ok(Outcome::Current) = outcome {
            self.current_as_of = Some(began);
        }
        outcome
    }

    async fn build_and_follow(&mut self, ctx: &Ctx) -> Result<Outcome> {
        loop {
            let status = store::status(&ctx.db, Some(&self.checkpoint.position)).await?;
            if !self.checkpoint.can_follow(&status) {
                return Ok(Outcome::Obsolete(
                    "it is too far behind, of another database, or from before a restore",
                ));
            }
            self.publish();
            let was_building = self.checkpoint.is_building();
            let outcome = if was_building {
                self.build(ctx).await
            } else {
                self.follow(ctx, &status).await
            };
            let has_missed_erasure = self.checkpoint.erased_at != status.erased_at;
            match outcome {
                Ok(Outcome::Current) if was_building => {}
                Err(error)
                    if has_missed_erasure
                        && matches!(error.cause(), Some(IndexError::DiskFull)) =>
                {
                    return Ok(Outcome::Obsolete(
                        "its disk is too full to purge an erased person",
                    ));
                }
                outcome => return outcome,
            }
        }
    }

    /// Reads each table in the order of its ids. A build that is interrupted goes on from its last
    /// commit.
    async fn build(&mut self, ctx: &Ctx) -> Result<Outcome> {
        while let Some(after) = self.checkpoint.built_up_to {
            if ctx.stopping.is_cancelled() {
                return Ok(Outcome::Interrupted);
            }
            let ids = store::ids_after(&ctx.db, after, ITEMS_IN_BATCH).await?;
            let items: Vec<Item> = ids.iter().map(|id| Item::new(after.kind, *id)).collect();
            let mut next = self.checkpoint.clone();
            next.built_up_to = match items.last() {
                Some(last) if items.len() == ITEMS_IN_BATCH => Some(*last),
                _ => start_of_next_table(after.kind),
            };
            self.index(ctx, &items, Cause::Build, next).await?;
        }
        let documents = self.storage.snapshot().documents();
        tracing::info!(documents, "built the search index");
        Ok(Outcome::Current)
    }

    async fn follow(&mut self, ctx: &Ctx, status: &Status) -> Result<Outcome> {
        let mut reached = self.checkpoint.clone();
        reached.position = reached.position.moved_to(&status.head);
        reached.erased_at = status.erased_at;
        let Some(mut unread) = self.checkpoint.position.unread(&status.head) else {
            // Nothing is committed for this. The next purge saves it.
            self.checkpoint = reached;
            self.publish();
            return Ok(Outcome::Current);
        };
        while !ctx.stopping.is_cancelled() {
            let changes = unread.next_page(&ctx.db, ITEMS_IN_BATCH).await?;
            // A newer version may record kinds that this one does not know.
            let named = changes
                .iter()
                .filter_map(|change| Some(Item::new(change.kind.parse().ok()?, change.item)));
            let items = with_their_bookmarks(ctx, named.collect()).await?;
            if changes.len() < ITEMS_IN_BATCH {
                self.index(ctx, &items, Cause::Change, reached).await?;
                return Ok(Outcome::Current);
            }
            self.index(ctx, &items, Cause::Change, self.checkpoint.clone())
                .await?;
        }
        Ok(Outcome::Interrupted)
    }

    pub async fn record_purge(&mut self, ctx: &Ctx, purge: Purge) -> Result<()> {
        // Remembered even if it cannot be saved, or a full disk would have it repeated at once.
        self.checkpoint.last_purge = purge;
        self.publish();
        self.index(ctx, &[], Cause::Change, self.checkpoint.clone())
            .await
    }

    /// Indexes the items, and with that moves to the checkpoint `next`.
    async fn index(
        &mut self,
        ctx: &Ctx,
        items: &[Item],
        cause: Cause,
        next: Checkpoint,
    ) -> Result<()> {
        let batch = Batch {
            ctx,
            storage: &self.storage,
            payload_meanwhile: self.checkpoint.to_payload(),
            payload_after: next.to_payload(),
        };
        batch.index(items, cause, &mut self.suspects).await?;
        self.checkpoint = next;
        self.publish();
        Ok(())
    }

    fn publish(&self) {
        *self.view.write() = Some(View {
            storage: self.storage.clone(),
            checkpoint: self.checkpoint.clone(),
        });
    }
}

fn start_of_next_table(kind: Kind) -> Option<Item> {
    let next = Kind::VARIANTS.iter().find(|next| **next > kind)?;
    Some(Item::new(*next, i64::MIN))
}

/// A remarked bookmark is indexed with its post's text, and so changes with that.
async fn with_their_bookmarks(ctx: &Ctx, changed: BTreeSet<Item>) -> Result<Vec<Item>> {
    let mut items = Vec::from_iter(changed);
    if items.iter().any(|item| item.kind != Kind::Bookmark) {
        items.extend(store::remarked_bookmarks_of(&ctx.db, &items).await?);
        items.sort();
        items.dedup();
    }
    Ok(items)
}
