//! The table `draft_parts`.

use sea_orm::entity::prelude::*;

use crate::{
    clock::Time,
    features::til::NoteId,
    ids::{ChannelId, Ts},
    slack::markup::Markdown,
};

/// A draft's messages as events told of them. A deletion can arrive first, and then has no note.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "draft_parts")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub dm: ChannelId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub ts: Ts,
    pub note: Option<NoteId>,
    pub version: Ts,
    pub gone_at: Option<Time>,
    pub excerpt: String,
    pub body: Markdown,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
