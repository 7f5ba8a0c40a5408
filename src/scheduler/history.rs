//! What became of each occurrence.

use chrono::TimeDelta;
use sea_orm::FromQueryResult;
use serde::Serialize;

pub use super::store::history::{latest, of, oldest_overdue, prune};
use super::{RunId, ScheduleId, Status};
use crate::clock::Time;

/// How long an ended run is kept.
pub const KEPT_FOR: TimeDelta = TimeDelta::days(90);
/// The same for a maintenance job, whose history no admin sees.
pub(super) const MAINTENANCE_KEPT_FOR: TimeDelta = TimeDelta::days(2);

#[derive(Clone, Debug, Serialize, FromQueryResult)]
pub struct Occurrence {
    pub id: RunId,
    #[serde(skip)]
    pub schedule: ScheduleId,
    pub scheduled_for: Time,
    pub status: Status,
    /// Started by Run now.
    pub manual: bool,
    pub claimed_at: Time,
    pub started_at: Option<Time>,
    pub finished_at: Option<Time>,
    pub region: Option<String>,
    pub error: Option<String>,
    /// How many messages it made, and where they are now. The rest expired or were taken back.
    pub messages: i64,
    pub delivered: i64,
    pub waiting: i64,
    pub parked: i64,
}
