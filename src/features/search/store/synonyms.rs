//! The company's own groups of terms.

pub(super) mod entity;

use sea_orm::sea_query::ExprTrait;

use self::entity::{ActiveModel, Column, Entity};
use crate::{db::prelude::*, error::Result};

pub async fn synonyms(db: &Conn) -> Result<String> {
    let stored = db
        .fetch_optional("read the company's terms", Entity::find())
        .await?;
    Ok(stored.map(|row| row.content).unwrap_or_default())
}

pub fn replace_synonyms(content: &str) -> Write {
    let row = ActiveModel {
        single: Set(true),
        content: Set(content.to_owned()),
        ..Default::default()
    };
    let later = greatest(
        excluded(Column::ChangedAt),
        col(Column::ChangedAt).add(1_i64),
    );
    let mut replace = OnConflict::column(Column::Single);
    replace
        .update_column(Column::Content)
        .value(Column::ChangedAt, later);
    Insert::one(row)
        .set(Column::ChangedAt, now())
        .on_conflict(&replace)
        .into()
}
