//! The table `erasures`.

use sea_orm::entity::prelude::*;

use crate::{clock::Time, ids::UserId};

/// People whose data was erased. What they posted before then is never read in again.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "erasures")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub person: UserId,
    pub at: Time,
    /// While an erasure is under way nothing is written for its person, and `at` follows its
    /// progress.
    pub under_way: bool,
    /// Whether Redis and the SQLite files are known to have been cleared since.
    pub scrubbed: bool,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
