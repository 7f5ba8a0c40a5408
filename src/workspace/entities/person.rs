//! The table `people`.

use sea_orm::entity::prelude::*;

use crate::{
    clock::{Time, Zone},
    i18n::Locale,
    ids::UserId,
    workspace::Role,
};

/// What Slack last said about the people whom the bot has met.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "people")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: UserId,
    pub name: String,
    pub locale: Option<Locale>,
    pub zone: Option<Zone>,
    pub role: Role,
    pub active: bool,
    pub fetched_at: Time,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
