//! What the features share: notes, posts and bookmarks, and the one rule of who may see them.

pub mod bookmarks;
pub mod entities;
pub mod notes;
pub mod posts;
pub mod visibility;

use chrono::TimeDelta;

/// How long the empty row of a deleted note, message, post or bookmark stays, so that a repeated
/// event cannot bring it back. Slack stops repeating an event far sooner.
pub const TOMBSTONES_KEPT_FOR: TimeDelta = TimeDelta::days(7);
