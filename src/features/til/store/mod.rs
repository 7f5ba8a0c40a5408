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
