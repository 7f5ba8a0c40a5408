//! The table `continuity`.

use sea_orm::entity::prelude::*;

use crate::clock::Time;

/// One row. Nothing is claimed while the view `lineage` has another id than this.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "continuity")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub single: bool,
    pub lineage_id: String,
    /// The last recovery, and the last one after which commits may have been missing.
    pub recovered_at: Time,
    pub lost_at: Time,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
