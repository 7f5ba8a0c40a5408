//! The queries on the settings.

use chrono::NaiveDate;
use sea_orm::sea_query::{BinOper, ExprTrait, Query};

use super::{Key, Settings};
use crate::{
    db::prelude::*,
    error::Result,
    workspace::entities::{
        day_off, installation,
        setting::{ActiveModel, Column, Entity},
    },
};

/// A stored setting beside the revision. While none is stored, one row has the revision alone.
#[derive(FromQueryResult)]
struct SettingRow {
    settings_revision: i64,
    key: Option<String>,
    value: Option<String>,
}

impl Settings {
    /// Reads in one statement, so that the revision matches the settings and the days off.
    pub async fn load(db: &Conn) -> Result<Self> {
        let mut stored = Query::select();
        stored
            .column(installation::Column::SettingsRevision)
            .columns([Column::Key, Column::Value])
            .from(installation::Entity)
            .left_join(Entity, literal(true));
        let (rows, days_off): (Vec<SettingRow>, Vec<day_off::Model>) = db
            .fetch_both(
                "read the settings",
                stored.read_as::<SettingRow>(),
                day_off::Entity::find(),
            )
            .await?;

        let mut settings = Self::default();
        for row in rows {
            settings.revision = row.settings_revision;
            if let Some((key, value)) = row.key.zip(row.value) {
                settings.apply_stored(&key, &value);
            }
        }
        for row in days_off {
            settings.days_off.extend(row.day.parse::<NaiveDate>());
        }
        Ok(settings)
    }

    /// What this pod cannot read keeps its default, so that a newer pod's settings never stop it.
    fn apply_stored(&mut self, key: &str, value: &str) {
        let Ok(key) = key.parse() else {
            return;
        };
        if let Err(error) = self.set(key, value) {
            tracing::error!(%key, %error, "ignored");
        }
    }

    /// Stores the values that these settings have for `keys`.
    pub fn store(&self, keys: &[Key]) -> Write {
        let rows = keys.iter().map(|key| ActiveModel {
            key: Set(key.to_string()),
            value: Set(self.get(*key)),
        });
        Insert::many(rows)
            .on_conflict(OnConflict::column(Column::Key).update_column(Column::Value))
            .into()
    }
}

/// Every stored key and value as text, including those that [`Settings::load`] ignores.
pub async fn stored_texts(db: &Conn) -> Result<Vec<(String, String)>> {
    let rows = db.fetch_all("read the settings", Entity::find()).await?;
    Ok(rows.into_iter().map(|row| (row.key, row.value)).collect())
}

/// Makes every pod reload. Run it first in a transaction that changes settings or days off: it also
/// locks them.
pub fn announce_change() -> Write {
    let revision = installation::Column::SettingsRevision;
    installation::Entity::update_many()
        .col_expr(revision, col(revision).add(1))
        .into()
}

/// The stored [`Settings::revision`].
pub fn revision() -> Expr {
    lookup(installation::Column::SettingsRevision, Condition::all())
}

/// Whether the `tech-channels` setting lists a channel. It reads the stored setting rather than a
/// pod's copy, so that a change takes effect at once.
pub fn is_tech_channel(channel: impl Into<Expr>) -> Expr {
    let list = concat(concat(literal(","), col(Column::Value)), literal(","));
    let pattern = concat(concat(literal("%,"), channel), literal(",%"));
    let is_the_setting = is(Column::Key, Key::TechChannels.to_string());
    exists(
        Entity,
        is_the_setting.and(list.binary(BinOper::Like, pattern)),
    )
}
