//! The table `schedules`.

use sea_orm::entity::prelude::*;

use crate::{
    clock::Time,
    scheduler::{ScheduleId, ScheduleName},
};

/// The kind and the plan are plain texts and numbers here, so that one corrupt row does not fail
/// the reading of those beside it. [`Schedule`](crate::scheduler::Schedule) parses them.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "schedules")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: ScheduleId,
    pub name: ScheduleName,
    pub kind: String,
    /// [`Job::NAME`](crate::scheduler::Job::NAME).
    pub job: String,
    /// The job, as JSON.
    pub payload: String,
    pub cron: Option<String>,
    pub once_at: Option<i64>,
    /// Null follows the workspace's zone.
    pub zone: Option<String>,
    pub on_days_off: String,
    /// In milliseconds.
    pub catch_up: i64,
    pub paused: bool,
    pub paused_until: Option<Time>,
    pub skip_at: Option<Time>,
    /// Null when paused, finished or broken.
    pub next_at: Option<Time>,
    pub broken: Option<String>,
    /// Counts every change, so that an edit never overwrites what it did not see.
    pub revision: i64,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
