//! The table `digests`.

use sea_orm::entity::prelude::*;

use super::super::DigestId;
use crate::{clock::Time, outbox::Key};

/// A digest keeps no text. It is drawn from its posts, so deleting a post also takes it out of the
/// digest.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "digests")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: DigestId,
    /// The outbox key of its first message.
    pub message: Key,
    pub starts_at: Time,
    pub ends_at: Time,
    /// Counts its refreshes, so that an older one never overwrites a newer.
    pub revision: i64,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
