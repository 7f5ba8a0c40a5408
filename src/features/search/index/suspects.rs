//! Finding the item that keeps killing the process, without a cost in SQL for each batch.
//!
//! The batch in hand is noted in a file of the slot. If processes die twice in a row with that file
//! there, its items are *suspects*, and go through [`set_aside`](crate::workspace::set_aside) one
//! by one.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::features::search::Item;

const FILE_NAME: &str = "in-hand.json";
/// One death is more likely a `kill -9` than an item's doing.
const DEATHS_BEFORE_SUSPICION: u32 = 2;

#[derive(Default, Serialize, Deserialize)]
struct InHand {
    deaths: u32,
    items: BTreeSet<Item>,
}

/// Errors are ignored throughout: on a full disk, indexing matters more than this note.
pub struct Suspects {
    file: Option<PathBuf>,
    known: InHand,
    is_noted: bool,
}

impl Suspects {
    pub fn load(folder: Option<&Path>) -> Self {
        let file = folder.map(|folder| folder.join(FILE_NAME));
        let bytes = file.as_ref().and_then(|file| fs::read(file).ok());
        let left: Option<InHand> = bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let is_noted = left.is_some();
        let mut known = left.unwrap_or_default();
        known.deaths += u32::from(is_noted);
        if known.deaths < DEATHS_BEFORE_SUSPICION {
            known.items.clear();
        }
        Self {
            file,
            known,
            is_noted,
        }
    }

    pub fn contains(&self, item: &Item) -> bool {
        self.known.items.contains(item)
    }

    pub fn begin(&mut self, batch: &[Item]) {
        let Some(file) = &self.file else {
            return;
        };
        let in_hand = InHand {
            deaths: self.known.deaths,
            items: self.known.items.iter().chain(batch).copied().collect(),
        };
        // Removed first, because ext4 flushes a file that is written over.
        fs::remove_file(file).ok();
        fs::write(file, serde_json::to_vec(&in_hand).expect("it has no map")).ok();
        self.is_noted = true;
    }

    /// Says that the process has survived what was in hand.
    pub fn clear(&mut self) {
        self.known = InHand::default();
        if let Some(file) = self.file.as_ref().filter(|_| self.is_noted) {
            fs::remove_file(file).ok();
        }
        self.is_noted = false;
    }
}
