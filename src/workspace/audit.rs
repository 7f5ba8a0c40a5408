//! The trail of every admin change, export and look at coupon codes.

use chrono::TimeDelta;
use slack_morphism::SlackUserId;

use crate::{
    clock::Time,
    db::{Conn, Sql},
    error::Result,
    record, sql,
};

pub const KEPT_FOR: TimeDelta = TimeDelta::days(730);

/// Who did something, and through which door.
#[derive(Clone, Debug, PartialEq, Eq, strum::Display)]
pub enum Actor {
    #[strum(to_string = "slack:{0}")]
    Slack(SlackUserId),
    /// With the name of the system's user.
    #[strum(to_string = "cli:{0}")]
    CommandLine(String),
    #[strum(to_string = "api")]
    Api,
    /// The bot itself, unasked.
    #[strum(to_string = "tilbot")]
    Bot,
}

record! {
    #[derive(serde::Serialize)]
    pub struct Entry {
        pub at: Time,
        pub actor: String,
        pub action: String,
        pub detail: String,
    }
}

impl Actor {
    /// The line to commit together with the change. `detail` names things, and never holds a note or a code.
    pub fn did(&self, action: &'static str, detail: impl AsRef<str>) -> Sql {
        sql!(
            "INSERT INTO audit (at, actor, action, detail) SELECT :now, $1, $2, $3 WHERE :changed",
            self.to_string(),
            action,
            detail.as_ref()
        )
    }
}

/// Newest first.
pub async fn latest(db: &Conn, limit: i64) -> Result<Vec<Entry>> {
    db.all(sql!("SELECT at, actor, action, detail FROM audit ORDER BY id DESC LIMIT $1", limit)).await
}

pub fn prune() -> Sql {
    sql!("DELETE FROM audit WHERE at < :now - $1", KEPT_FOR)
}
