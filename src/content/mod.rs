//! What the features share: notes, posts and bookmarks, and the one rule of who may see them.

pub mod bookmarks;
pub mod entities;
pub mod notes;
pub mod posts;
pub mod visibility;

use chrono::TimeDelta;

/// How long the empty row of a deleted post or bookmark stays. Slack stops sending an event again
/// far sooner.
const TOMBSTONES_KEPT_FOR: TimeDelta = TimeDelta::days(7);
