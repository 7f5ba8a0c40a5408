//! The table `digest_cursors`.

use sea_orm::entity::prelude::*;

use crate::{clock::Time, ids::ChannelId};

/// Up to when each channel's posts have been offered to a digest.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "digest_cursors")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub channel: ChannelId,
    pub until: Time,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
