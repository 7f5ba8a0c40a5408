//! A command reads the index that a pod on the same machine keeps, instead of building another.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use tokio::task::spawn_blocking;

use super::{Checkpoint, folder::Root};
use crate::{
    error::Result,
    features::search::store::{self, Status},
    search::{Reader, Snapshot},
    workspace::Ctx,
};

const POLL_EVERY: Duration = Duration::from_millis(50);
/// A pod whose index stands still for this long is taken to be stuck.
const LONGEST_STANDSTILL: Duration = Duration::from_secs(10);

/// Another process's index, once it has every change up to `wanted`. `None` if no process keeps
/// one, or none gets there.
pub async fn borrow(ctx: &Ctx, wanted: &Status) -> Result<Option<Snapshot>> {
    let Ok(root) = Root::of(&ctx.config) else {
        return Ok(None);
    };
    let mut watched: Vec<Watched> = root.busy_slots().into_iter().map(Watched::new).collect();
    while !watched.is_empty() {
        for slot in &mut watched {
            if let Some(snapshot) = slot.look().await?
                && is_current(ctx, &snapshot, wanted).await?
            {
                return Ok(Some(snapshot));
            }
        }
        tokio::time::sleep(POLL_EVERY).await;
        let busy = root.busy_slots();
        watched.retain(|slot| busy.contains(&slot.path) && !slot.is_stuck());
    }
    Ok(None)
}

async fn is_current(ctx: &Ctx, snapshot: &Snapshot, wanted: &Status) -> Result<bool> {
    let Some(checkpoint) = Checkpoint::of(snapshot).filter(|found| found.has_reached(wanted))
    else {
        return Ok(false);
    };
    let status = store::status(&ctx.db, Some(&checkpoint.position)).await?;
    Ok(checkpoint.can_follow(&status))
}

struct Watched {
    path: PathBuf,
    reader: Option<Reader>,
    /// The checkpoint and the number of documents at the last look.
    progress: (String, u64),
    moved_at: Instant,
}

impl Watched {
    fn new(path: PathBuf) -> Self {
        Self {
            path,
            reader: None,
            progress: Default::default(),
            moved_at: Instant::now(),
        }
    }

    /// The last commit. `None` while there is none to read, as during a rebuild.
    async fn look(&mut self) -> Result<Option<Snapshot>> {
        let path = self.path.clone();
        let reader = self.reader.take();
        self.reader = spawn_blocking(move || reload_or_open(reader, &path)).await?;
        let Some(snapshot) = self.reader.as_ref().map(Reader::snapshot) else {
            return Ok(None);
        };
        let progress = (snapshot.payload().to_owned(), snapshot.documents());
        if progress != self.progress {
            self.progress = progress;
            self.moved_at = Instant::now();
        }
        Ok(Some(snapshot))
    }

    fn is_stuck(&self) -> bool {
        self.moved_at.elapsed() > LONGEST_STANDSTILL
    }
}

fn reload_or_open(reader: Option<Reader>, path: &Path) -> Option<Reader> {
    let reloaded = reader.filter(|reader| reader.reload().is_ok());
    reloaded.or_else(|| Reader::open(path).ok())
}
