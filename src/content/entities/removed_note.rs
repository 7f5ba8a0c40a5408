//! The table `removed_notes`.

use sea_orm::entity::prelude::*;

use crate::content::notes::NoteId;

/// Notes whose shared copy an admin removed, which cannot be shared again. A row outlives its note,
/// because importing the note again gives it the same id.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "removed_notes")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub note: NoteId,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
