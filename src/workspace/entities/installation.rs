//! The table `installation`.

use sea_orm::entity::prelude::*;

use crate::ids::{BotId, TeamId, UserId};

/// One row. The Slack columns let a pod start while Slack is away.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "installation")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub single: bool,
    pub id: i64,
    pub settings_revision: i64,
    pub people_revision: i64,
    pub team: TeamId,
    pub enterprise: Option<TeamId>,
    pub bot_user: UserId,
    pub bot: Option<BotId>,
    pub url: String,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
