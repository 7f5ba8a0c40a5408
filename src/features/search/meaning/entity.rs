//! A row for each text that can be found by meaning. Triggers add, reset and delete the rows.

use sea_orm::entity::prelude::*;

use crate::clock::Time;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "search_vectors")]
pub struct Model {
    /// `note`, `post` or `bookmark`.
    #[sea_orm(primary_key, auto_increment = false)]
    pub kind: String,
    #[sea_orm(primary_key, auto_increment = false)]
    pub item: i64,
    /// When the text was written or edited.
    pub at: Time,
    /// Names the version of the text that is being embedded. An edit clears it.
    pub claim: Option<i64>,
    pub leased_until: Time,
    pub attempts: i64,
    /// `None` while the text waits.
    pub embedding: Option<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
