//! The table `draft_parts`.

use sea_orm::entity::prelude::*;

use crate::{
    clock::Time,
    content::notes::NoteId,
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
    /// When the message was last edited, or else posted.
    pub version: Ts,
    /// When we learnt that the message was deleted.
    pub gone_at: Option<Time>,
    pub excerpt: String,
    pub body: Markdown,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
