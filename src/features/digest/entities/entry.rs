//! The table `digest_entries`.

use sea_orm::entity::prelude::*;

use super::super::DigestId;
use crate::{content::posts::PostId, outbox::Key};

/// A post's line in a digest, as it was last drawn.
///
/// The primary key makes sure that no post is in two digests.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "digest_entries")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub post: PostId,
    pub digest: DigestId,
    pub position: i64,
    /// The outbox key of the message that lists it.
    pub message: Key,
    /// Whether that message shows it now.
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
