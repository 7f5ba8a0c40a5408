//! How far an index has come. It is saved with each commit, so the two cannot disagree.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::{
    clock::Time,
    db::feed::Position,
    features::search::{
        Item, Kind,
        documents::LAYOUT,
        store::{Epoch, Status},
    },
    search::Snapshot,
};

/// The terms of a deleted or edited text stay on the disk for at most this long.
const PURGE_EVERY: TimeDelta = TimeDelta::hours(1);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    layout: u32,
    epoch: Epoch,
    pub position: Position,
    /// While the index is being built, the last item that was read.
    pub built_up_to: Option<Item>,
    /// The latest erasure whose deletions the index has.
    pub erased_at: Option<i64>,
    pub last_purge: Purge,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Purge {
    at_millis: i64,
    /// The latest erasure that it covered.
    erased_at: Option<i64>,
}

impl Checkpoint {
    /// For an empty index. Whatever changes while it is being built comes after this position.
    pub fn start(status: &Status) -> Self {
        Self {
            layout: LAYOUT,
            epoch: status.epoch.clone(),
            position: Position::at(&status.head),
            built_up_to: Some(Item::new(Kind::Note, i64::MIN)),
            erased_at: status.erased_at,
            last_purge: Purge {
                at_millis: status.head.now.timestamp_millis(),
                erased_at: status.erased_at,
            },
        }
    }

    /// `None` if the index has none that this version can read.
    pub fn of(snapshot: &Snapshot) -> Option<Self> {
        let checkpoint: Self = serde_json::from_str(snapshot.payload()).ok()?;
        (checkpoint.layout == LAYOUT).then_some(checkpoint)
    }

    pub fn to_payload(&self) -> String {
        serde_json::to_string(self).expect("it has no map")
    }

    pub fn is_building(&self) -> bool {
        self.built_up_to.is_some()
    }

    /// Whether the feed leads on from here. `status` must have been read for this position.
    pub fn can_follow(&self, status: &Status) -> bool {
        self.epoch == status.epoch && !self.position.is_lost(&status.head)
    }

    /// Whether the index has every change that was committed before `status` was read, provided
    /// that it [can follow](Self::can_follow).
    pub fn has_reached(&self, status: &Status) -> bool {
        !self.is_building() && self.position.unread(&status.head).is_none()
    }

    pub fn holds_erased_terms(&self) -> bool {
        self.erased_at != self.last_purge.erased_at
    }

    /// The purge to do now, if one is due.
    pub fn due_purge(&self, now: Time) -> Option<Purge> {
        let at_millis = now.timestamp_millis();
        let is_time = at_millis - self.last_purge.at_millis >= PURGE_EVERY.num_milliseconds();
        (is_time || self.holds_erased_terms()).then_some(Purge {
            at_millis,
            erased_at: self.erased_at,
        })
    }
}
