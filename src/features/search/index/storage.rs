//! An index that this process writes, on the disk if it can be. Everything here blocks.

use std::path::Path;

use super::{
    Checkpoint,
    folder::{Root, Slot},
};
use crate::{
    config::Config,
    search::{IndexError, Snapshot, Writer},
};

pub struct Storage {
    /// Declared first, so that it stops writing before the slot is let go.
    pub writer: Writer,
    slot: Option<Slot>,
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
                slot: None,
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
        Ok(Self {
            writer,
            slot: Some(slot),
        })
    }

    pub fn folder(&self) -> Option<&Path> {
        self.slot.as_ref().map(|slot| slot.path.as_path())
    }

    pub fn snapshot(&self) -> Snapshot {
        self.writer.reader().snapshot()
    }

    /// Checks the files, and rewrites those that hold the terms of deleted texts.
    pub fn verify_and_purge(&self) -> Result<(), IndexError> {
        self.writer.reader().verify()?;
        self.writer.purge()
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
