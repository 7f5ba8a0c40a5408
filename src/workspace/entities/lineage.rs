//! The view `lineage`.

use sea_orm::entity::prelude::*;

/// One row, which describes the server that answers.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "lineage")]
pub struct Model {
    /// Changes when a standby is promoted or a dump is restored.
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: String,
    /// Whether a commit waits for every connected standby.
    pub is_synchronous: bool,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
