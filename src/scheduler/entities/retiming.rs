//! The table `retimings`.

use sea_orm::entity::prelude::*;

use crate::{clock::Time, scheduler::ScheduleId};

/// Since a schedule's times last changed, the run at `served_at` counts as its occurrence
/// `served_for`, and the one at `carried_at` as its occurrence `carried_for`.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "retimings")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub schedule: ScheduleId,
    pub served_at: Option<Time>,
    pub served_for: Option<Time>,
    pub carried_at: Option<Time>,
    pub carried_for: Option<Time>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
