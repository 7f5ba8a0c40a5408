//! A process's search index, which nobody has to operate.
//!
//! A [`follower`] builds it and keeps it up with the change feed, and saves a [`checkpoint`] with
//! each commit. Before a search, one statement tells whether the checkpoint is at the feed's end.
//! If not, the search catches up first, so its answer does not depend on the pod.
//!
//! The index is disposable. When it is missing, damaged, too far behind or of another database, it
//! is built again.

mod batch;
mod borrowing;
mod checkpoint;
mod folder;
mod follower;
mod storage;
mod suspects;
mod upkeep;

use std::{
    fmt::Display,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

pub use folder::{busy_slots, check_folder};
use parking_lot::RwLock;
use tokio::sync::Mutex;
pub use upkeep::{remove_idle_copies, repeat};

use self::{
    checkpoint::Checkpoint,
    follower::{Follower, Outcome},
    storage::{Existing, Storage},
};
use super::store::{self, Status};
use crate::{
    error::{Error, Result},
    refusal,
    search::{IndexError, Snapshot},
    workspace::Ctx,
};

/// How long a person waits for a pod's index. It leaves time to answer within Slack's 3 seconds.
const PATIENCE: Duration = Duration::from_secs(2);

/// Which kind of process keeps the index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keeper {
    Pod,
    Command,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    /// It has every change that was acknowledged before the search.
    Current,
    /// It has only some of the items yet.
    Building,
    /// It lacks recent changes: there were very many, or its disk is full.
    Behind,
}

/// The index for one search.
pub struct Current {
    pub snapshot: Snapshot,
    pub freshness: Freshness,
    pub status: Status,
}

/// What searches see of the follower's work. The storage has at least what the checkpoint says.
#[derive(Clone)]
struct View {
    storage: Arc<Storage>,
    checkpoint: Checkpoint,
}

pub struct Index {
    keeper: Keeper,
    /// `None` until it is first needed.
    follower: Arc<Mutex<Option<Follower>>>,
    view: Arc<RwLock<Option<View>>>,
    needs_rebuild: AtomicBool,
}

impl Index {
    pub fn new(keeper: Keeper) -> Self {
        Self {
            keeper,
            follower: Arc::default(),
            view: Arc::default(),
            needs_rebuild: AtomicBool::new(false),
        }
    }

    /// The index, as current as it can be made in the time that its keeper's searches may wait.
    pub async fn current(self: &Arc<Self>, ctx: &Ctx) -> Result<Current> {
        let (status, snapshot) = self.without_writing(ctx).await?;
        let (snapshot, freshness) = match snapshot {
            Some(snapshot) => (snapshot, Freshness::Current),
            None => self.catch_up_or_make_do(ctx).await?,
        };
        Ok(Current {
            snapshot,
            freshness,
            status,
        })
    }

    /// The index with every change up to now, however long that takes.
    pub async fn exact(self: &Arc<Self>, ctx: &Ctx) -> Result<Snapshot> {
        if let (_, Some(snapshot)) = self.without_writing(ctx).await? {
            return Ok(snapshot);
        }
        self.catch_up_and_purge(ctx).await?;
        Ok(self.view_or_refusal()?.storage.snapshot())
    }

    pub fn documents(&self) -> u64 {
        let view = self.view();
        view.map_or(0, |view| view.storage.snapshot().documents())
    }

    /// The folder that this process holds, once its index is open there.
    pub fn slot(&self) -> Option<PathBuf> {
        Some(self.view()?.storage.folder()?.to_owned())
    }

    pub fn is_building(&self) -> bool {
        self.view().is_none_or(|view| view.checkpoint.is_building())
    }

    /// Has the index built again before it is next used.
    pub fn discard(&self, reason: &dyn Display) {
        tracing::warn!(%reason, "rebuilding the search index");
        self.needs_rebuild.store(true, Ordering::SeqCst);
    }

    fn view(&self) -> Option<View> {
        let is_discarded = self.needs_rebuild.load(Ordering::SeqCst);
        self.view.read().clone().filter(|_| !is_discarded)
    }

    fn view_or_refusal(&self) -> Result<View> {
        self.view().ok_or_else(|| refusal!("search-building"))
    }

    /// The database's status, with an index that is current already: this process's own, or for a
    /// command that of a pod.
    async fn without_writing(&self, ctx: &Ctx) -> Result<(Status, Option<Snapshot>)> {
        let view = self.view();
        let position = view.as_ref().map(|view| &view.checkpoint.position);
        let status = store::status(&ctx.db, position).await?;
        let may_borrow =
            self.keeper == Keeper::Command && !self.needs_rebuild.load(Ordering::SeqCst);
        let snapshot = match view {
            Some(view) => {
                let checkpoint = view.checkpoint;
                let is_current = checkpoint.can_follow(&status) && checkpoint.has_reached(&status);
                is_current.then(|| view.storage.snapshot())
            }
            None if may_borrow => borrowing::borrow(ctx, &status).await?,
            None => None,
        };
        Ok((status, snapshot))
    }

    /// An index that cannot be made current still serves, because SQL decides what is shown.
    async fn catch_up_or_make_do(self: &Arc<Self>, ctx: &Ctx) -> Result<(Snapshot, Freshness)> {
        let outcome = match self.keeper {
            Keeper::Pod => tokio::time::timeout(PATIENCE, self.catch_up(ctx))
                .await
                .ok(),
            Keeper::Command => Some(self.catch_up_and_purge(ctx).await),
        };
        let is_current = match outcome {
            Some(Ok(())) => true,
            Some(Err(error)) if error.cause::<IndexError>().is_none() => return Err(error),
            Some(Err(_)) | None => false,
        };
        let view = self.view_or_refusal()?;
        let freshness = if view.checkpoint.is_building() {
            Freshness::Building
        } else if is_current {
            Freshness::Current
        } else {
            Freshness::Behind
        };
        Ok((view.storage.snapshot(), freshness))
    }

    /// For a command, which has no loop that would purge later.
    async fn catch_up_and_purge(self: &Arc<Self>, ctx: &Ctx) -> Result<()> {
        self.catch_up(ctx).await?;
        let purged = self.purge_if_due(ctx).await;
        if self.needs_rebuild.load(Ordering::SeqCst) {
            return self.catch_up(ctx).await;
        }
        purged
    }

    /// Indexes every change that was committed before this call.
    async fn catch_up(self: &Arc<Self>, ctx: &Ctx) -> Result<()> {
        let asked_at = Instant::now();
        let mut follower = self.follower.clone().lock_owned().await;
        // Those who waited for the lock together share one round.
        let current_as_of = follower.as_ref().and_then(|known| known.current_as_of);
        if current_as_of > Some(asked_at) && self.view().is_some() {
            return Ok(());
        }
        // In a task of its own, so that a caller who stops waiting does not let go of the lock
        // while a commit is under way.
        let index = self.clone();
        let ctx = ctx.clone();
        tokio::spawn(async move { index.follow_or_rebuild(&ctx, &mut follower).await }).await?
    }

    async fn follow_or_rebuild(&self, ctx: &Ctx, follower: &mut Option<Follower>) -> Result<()> {
        const ATTEMPTS: usize = 2;
        for _ in 0..ATTEMPTS {
            let follower = self.open(ctx, follower).await?;
            match follower.catch_up(ctx).await {
                Ok(Outcome::Current) => return Ok(()),
                Ok(Outcome::Interrupted) => return Err(Error::fault("the pod is stopping")),
                Ok(Outcome::Obsolete(reason)) => self.discard(&reason),
                Err(error) if is_damage(&error) => self.discard(&error),
                Err(error) => return Err(error),
            }
        }
        Err(Error::fault("a new search index failed as well"))
    }

    /// Opens the index when it is first needed, and an empty one after it was discarded.
    async fn open<'a>(
        &self,
        ctx: &Ctx,
        follower: &'a mut Option<Follower>,
    ) -> Result<&'a mut Follower> {
        let mut existing = Existing::Keep;
        if self.needs_rebuild.load(Ordering::SeqCst) {
            existing = Existing::Replace;
            *self.view.write() = None;
            if let Some(discarded) = follower.take() {
                discarded.close().await?;
            }
        }
        let opened = match follower.take() {
            Some(opened) => opened,
            None => Follower::open(ctx, existing, self.view.clone()).await?,
        };
        if existing == Existing::Replace {
            self.needs_rebuild.store(false, Ordering::SeqCst);
            // They are as obsolete as this one was.
            if let Err(error) = remove_idle_copies(ctx.clone()).await {
                tracing::warn!(%error, "could not remove an unused search index");
            }
        }
        Ok(follower.insert(opened))
    }
}

fn is_damage(error: &Error) -> bool {
    error.cause().is_some_and(IndexError::needs_rebuild)
}
