//! What an index needs to know of the database, in one statement.

use sea_orm::sea_query::{ExprTrait, Query};
use serde::{Deserialize, Serialize};

use super::synonyms;
use crate::{
    clock::Time,
    db::{
        feed::{Head, Position},
        prelude::*,
    },
    error::Result,
    workspace::entities::{continuity, erasure, installation},
};

#[derive(Clone, Debug, FromQueryResult)]
pub struct Status {
    #[sea_orm(nested)]
    pub head: Head,
    #[sea_orm(nested)]
    pub epoch: Epoch,
    /// When the latest erasure finished, in milliseconds.
    pub erased_at: Option<i64>,
    pub synonyms_changed_at: Option<Time>,
}

/// One unbroken history of one database. An index of another epoch may hold what was never here.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, FromQueryResult)]
pub struct Epoch {
    /// `tilbot recover` changes it.
    installation: i64,
    /// A failover or a restored dump changes it.
    lineage: String,
    /// It grows when pods find that commits are missing.
    lost_at: i64,
}

pub async fn status(db: &Conn, position: Option<&Position>) -> Result<Status> {
    let mut lineage = Query::select();
    lineage.column("id").from("lineage");
    let mut last_erasure = Query::select();
    last_erasure
        .expr(col(erasure::Column::At).max())
        .from(erasure::Entity)
        .and_where(col(erasure::Column::UnderWay).not());

    let mut status = Head::select(db.engine(), position);
    status
        .expr_as(only_row(installation::Column::Id), "installation")
        .expr_as(lineage, "lineage")
        .expr_as(only_row(continuity::Column::LostAt), "lost_at")
        .expr_as(last_erasure, "erased_at")
        .expr_as(
            only_row(synonyms::entity::Column::ChangedAt),
            "synonyms_changed_at",
        );
    db.fetch_one("read the end of the change feed", status.read_as())
        .await
}

fn only_row(column: impl ColumnTrait) -> Expr {
    lookup(column, literal(true))
}
