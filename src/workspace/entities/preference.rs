//! The table `preferences`.

use sea_orm::entity::prelude::*;

use crate::ids::UserId;

/// People who chose nothing have no row.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "preferences")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub person: UserId,
    pub reminders: bool,
    pub hall_of_fame: bool,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
