//! The statements of this feature. A note's text is read and written by
//! [`content::notes::store`](crate::content::notes::store).

pub mod activity;
pub mod drafts;
pub mod maintenance;
pub mod parts;
pub mod reminders;
pub mod shares;
pub mod today;

use sea_orm::sea_query::ExprTrait;

use crate::{
    content::{entities::note::Column, notes::State},
    db::prelude::*,
};

/// Lets a statement on everyone's notes use the index `notes_unfinished`.
fn is_unfinished() -> Expr {
    opt_in_index_key(Column::State).ne(literal(State::Done))
}

pub use crate::content::notes::store::{Imported, import}; // SHIM

// SHIM
pub async fn select(
    db: &Conn,
    rest: crate::db::Sql,
) -> crate::error::Result<Vec<crate::content::notes::Note>> {
    db.all(crate::sql!("SELECT * FROM notes WHERE $1", rest))
        .await
}

// SHIM
impl crate::db::Row for crate::content::notes::Note {
    fn from_row(row: &sea_orm::QueryResult) -> anyhow::Result<Self> {
        Ok(sea_orm::FromQueryResult::from_query_result(row, "")?)
    }
}
