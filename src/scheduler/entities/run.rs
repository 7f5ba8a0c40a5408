//! The table `runs`.

use sea_orm::entity::prelude::*;

use crate::{
    clock::Time,
    scheduler::{RunId, ScheduleId, Status},
};

/// An occurrence that a pod has claimed, or one that Run now asked for.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "runs")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: RunId,
    pub schedule: ScheduleId,
    pub scheduled_for: Time,
    /// Empty for an occurrence; for Run now, what asked for it.
    pub request: String,
    pub status: Status,
    pub claimed_at: Time,
    /// When it may be started: after its backoff, or once its lease has run out.
    pub due_at: Time,
    /// The fencing token: each start counts it up.
    pub attempt: i64,
    pub failures: i64,
    pub started_at: Option<Time>,
    pub finished_at: Option<Time>,
    pub region: Option<String>,
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
