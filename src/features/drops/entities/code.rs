//! The table `codes`.

use sea_orm::entity::prelude::*;

use crate::features::drops::DropId;

/// A slot is the drop's id times 1,000,000, plus the code's place from 0 in the order of giving
/// out.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "codes")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub code: String,
    pub slot: Option<i64>,
    /// Set in place of the slot when the code may have been given out in a time that a failover or
    /// a restored backup has lost.
    pub withheld_from: Option<DropId>,
    /// The slot that a withheld code goes back to if its drop is resumed.
    pub kept_slot: Option<i64>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
