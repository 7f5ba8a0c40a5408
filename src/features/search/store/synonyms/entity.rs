//! The table `search_synonyms`.

use sea_orm::entity::prelude::*;

use crate::clock::Time;

/// At most one row.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "search_synonyms")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub single: bool,
    /// Grows with each change, and so tells a pod whether its parsed copy is current.
    pub changed_at: Time,
    pub content: String,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
