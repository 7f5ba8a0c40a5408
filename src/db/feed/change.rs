//! The table `search_changes`.

use sea_orm::entity::prelude::*;

use crate::clock::Time;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "search_changes")]
pub struct Model {
    /// Not unique on PostgreSQL. sea-orm needs a key, and nothing here relies on it.
    #[sea_orm(primary_key, auto_increment = false)]
    pub stamp: i64,
    pub kind: String,
    pub item: i64,
    pub at: Time,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
