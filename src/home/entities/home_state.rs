//! The table `home_states`.

use sea_orm::entity::prelude::*;

use crate::ids::UserId;

/// Used only while the pods have no Redis in common.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "home_states")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub person: UserId,
    pub place: String,
    pub clicked_at: i64,
    pub version: i64,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
