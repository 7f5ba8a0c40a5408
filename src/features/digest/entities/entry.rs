//! The table `digest_entries`.

use sea_orm::entity::prelude::*;

use crate::{features::posts::PostId, outbox::Key};

/// The key makes sure that no post is in two digests.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "digest_entries")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub post: PostId,
    pub digest: i64,
    pub position: i64,
    /// The outbox key of the message that lists it, and whether that message shows it now.
    pub message: Key,
    pub shown: bool,
    /// The post's revision when its message was last drawn.
    pub revision: String,
    /// False if the hall of fame, as last drawn, is known not to name the post's author.
    pub honoured: bool,
    /// The numbers that it was ranked by. Null in the digests of 0.1.0.
    pub reactions: Option<i64>,
    pub replies: Option<i64>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
