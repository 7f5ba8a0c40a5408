//! The table `set_aside`.

use sea_orm::entity::prelude::*;

use crate::clock::Time;

/// Items on which background work has begun and not finished, or has given up. Ids only, never
/// anyone's text.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "set_aside")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub work: String,
    #[sea_orm(primary_key, auto_increment = false)]
    pub item: String,
    /// Since the item was last set aside.
    pub attempts: i64,
    pub tried_at: Time,
    pub set_aside_at: Option<Time>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
