//! The table `pace`.

use sea_orm::entity::prelude::*;

use crate::clock::Time;

/// Slack's budgets, which all pods share.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "pace")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub budget: String,
    pub next_at: Time,
    pub blocked_until: Time,
    pub granted: i64,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
