//! The trail of every admin change, export and look at coupon codes.

use chrono::TimeDelta;
use sea_orm::sea_query::ExprTrait;

use super::entities::audit_line::{ActiveModel, Column, Entity};
use crate::{clock::Time, db::prelude::*, error::Result, ids::UserId};

pub const KEPT_FOR: TimeDelta = TimeDelta::days(730);

/// Who did something, and through which door.
#[derive(Clone, Debug, PartialEq, Eq, strum::Display)]
pub enum Actor {
    #[strum(to_string = "slack:{0}")]
    Slack(UserId),
    /// With the name of the system's user.
    #[strum(to_string = "cli:{0}")]
    CommandLine(String),
    #[strum(to_string = "api")]
    Api,
    /// The bot itself, unasked.
    #[strum(to_string = "tilbot")]
    Bot,
}

#[derive(DerivePartialModel, serde::Serialize)]
#[sea_orm(entity = "Entity")]
pub struct Entry {
    pub at: Time,
    pub actor: String,
    pub action: String,
    pub detail: String,
}

impl Actor {
    /// The line to commit together with the change. `detail` names things, and never holds a note
    /// or a code.
    pub fn did(&self, action: &'static str, detail: impl AsRef<str>) -> Write {
        let line = ActiveModel {
            actor: Set(self.to_string()),
            action: Set(action.to_owned()),
            detail: Set(detail.as_ref().to_owned()),
            ..Default::default()
        };
        Insert::one(line).set(Column::At, now()).into()
    }
}

/// Newest first.
pub async fn latest(db: &Conn, limit: i64) -> Result<Vec<Entry>> {
    let newest = Entity::find()
        .order_by_desc(Column::Id)
        .limit(limit.unsigned_abs());
    db.fetch_all("read the audit trail", newest.read_partial())
        .await
}

pub fn prune() -> Write {
    Entity::delete_many()
        .filter(col(Column::At).lt(ago(KEPT_FOR)))
        .into()
}
