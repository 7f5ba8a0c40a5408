//! The table `audiences`.

use sea_orm::entity::prelude::*;

use crate::{features::drops::DropId, ids::UserId};

/// Until the opening, an admin's amendments. From then on, also everyone who shared.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "audiences")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub drop_id: DropId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub person: UserId,
    pub included: bool,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
