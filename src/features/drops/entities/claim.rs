//! The table `claims`.

use sea_orm::entity::prelude::*;

use crate::{clock::Time, features::drops::DropId};

/// No foreign keys: checking them would cost a rush more than the inserts do.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "claims")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub slot: i64,
    pub drop_id: DropId,
    /// Null once the person is erased.
    pub claimant: Option<String>,
    pub won_at: Time,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
