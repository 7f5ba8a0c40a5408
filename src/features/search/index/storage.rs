//! An index that this process writes, on the disk if it can be. Everything here blocks.

use std::{fs::File, os::unix::fs::MetadataExt, path::Path};

use super::{
    Checkpoint,
    folder::{Root, Slot},
};
use crate::{
    config::Config,
    search::{Change, IndexError, Snapshot, Writer},
};

pub struct Storage {
    /// Declared first, so that it stops writing before the slot is let go.
    writer: Writer,
    /// `None` for an index in memory.
    place: Option<Place>,
}

struct Place {
    slot: Slot,
    /// The slot's folder, kept open so that its inode number is not given to another.
    folder: File,
}

impl Place {
    /// If the root is deleted, the lock goes with it, and another process may make a folder of the
    /// same name. Writing there would mix two indexes.
    fn check(&self) -> Result<(), IndexError> {
        if self.slot.path.metadata()?.ino() != self.folder.metadata()?.ino() {
            return Err(IndexError::Damaged("its folder was replaced".into()));
        }
        Ok(())
    }
}

/// What to do with an index that is found in the slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    Keep,
    Replace,
}

impl Storage {
    /// Without a usable folder the index is kept in memory, so that search works in any case.
    pub fn open(config: &Config, existing: Existing) -> Result<Self, IndexError> {
        Self::on_disk(config, existing).or_else(|error| {
            tracing::warn!(
                %error,
                "keeping the search index in memory; set TILBOT_INDEX_DIR to a writable folder"
            );
            Ok(Self {
                writer: Writer::in_memory()?,
                place: None,
            })
        })
    }

    fn on_disk(config: &Config, existing: Existing) -> anyhow::Result<Self> {
        let slot = Root::of(config)?.claim()?;
        let kept = match existing {
            Existing::Keep => usable_writer(&slot.path),
            Existing::Replace => None,
        };
        let writer = match kept {
            Some(writer) => writer,
            None => Writer::create(&slot.path)?,
        };
        let folder = File::open(&slot.path)?;
        Ok(Self {
            writer,
            place: Some(Place { slot, folder }),
        })
    }

    pub fn folder(&self) -> Option<&Path> {
        self.place.as_ref().map(|place| place.slot.path.as_path())
    }

    pub fn snapshot(&self) -> Snapshot {
        self.writer.reader().snapshot()
    }

    /// One commit, which is searchable on return.
    pub fn apply(&self, changes: &[Change], payload: &str) -> Result<(), IndexError> {
        self.in_own_folder(|| self.writer.apply(changes, payload))
    }

    /// Checks the files, and rewrites those that hold the terms of deleted texts.
    pub fn verify_and_purge(&self) -> Result<(), IndexError> {
        self.in_own_folder(|| {
            self.writer.reader().verify()?;
            self.writer.purge()
        })
    }

    fn in_own_folder(
        &self,
        write: impl FnOnce() -> Result<(), IndexError>,
    ) -> Result<(), IndexError> {
        let check = || self.place.as_ref().map_or(Ok(()), Place::check);
        check()?;
        let outcome = write();
        check().and(outcome)
    }
}

fn usable_writer(folder: &Path) -> Option<Writer> {
    match Writer::open(folder) {
        Ok(writer) => Checkpoint::of(&writer.reader().snapshot()).map(|_| writer),
        Err(IndexError::Missing) => None,
        Err(error) => {
            tracing::warn!(%error, "rebuilding the search index");
            None
        }
    }
}
