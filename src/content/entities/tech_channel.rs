//! The table `tech_channels`.

use sea_orm::entity::prelude::*;

use crate::{
    clock::Time,
    ids::{ChannelId, Ts},
};

/// What Slack last said about the channels that are, or lately were, tech channels.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "tech_channels")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub channel: ChannelId,
    pub name: String,
    pub checked_at: Time,
    /// Null while it is public, ours alone and a tech channel.
    pub closed_at: Option<Time>,
    /// Nothing older is stored: 90 days before it was added.
    pub since: Time,
    /// When its history was last read whole.
    pub read_at: Option<Time>,
    /// How far back the reading that is under way has come.
    pub read_back_to: Option<Ts>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
