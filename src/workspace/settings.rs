//! What admins choose. It lives in SQL, so that two regions cannot disagree.

mod retention;

use std::collections::BTreeSet;

use chrono::NaiveDate;
pub use retention::Retention;

use crate::{
    clock::Zone,
    config::parse_ids,
    db::{Conn, Sql},
    error::Result,
    i18n::Locale,
    ids::{ChannelId, UserId},
    refusal, sql,
};

pub const MAX_TECH_CHANNELS: usize = 50;
const MAX_PACE: i64 = 100_000;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Key {
    Timezone,
    Locale,
    TechChannels,
    DigestChannel,
    Admins,
    Pace,
    PostRetention,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub zone: Zone,
    /// For channel posts. Each person gets their own Slack language.
    pub locale: Locale,
    pub tech_channels: Vec<ChannelId>,
    pub digest_channel: Option<ChannelId>,
    /// When not empty, these are the admins, in place of the workspace's own.
    pub admins: Vec<UserId>,
    /// How much of Slack's published rate limits to use, in percent.
    pub pace: i64,
    pub post_retention: Retention,
    pub days_off: BTreeSet<NaiveDate>,
    /// Counts every change. Zero means that nobody has set the bot up.
    pub revision: i64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            zone: "Asia/Seoul".parse().expect("a bundled zone"),
            locale: Locale::Ko,
            tech_channels: Vec::new(),
            digest_channel: None,
            admins: Vec::new(),
            pace: 100,
            post_retention: Retention::Forever,
            days_off: BTreeSet::new(),
            revision: 0,
        }
    }
}

impl Settings {
    pub async fn load(db: &Conn) -> Result<Self> {
        let everything = sql!(
            "SELECT key, value FROM settings
             UNION ALL SELECT 'day off', day FROM days_off
             UNION ALL SELECT 'revision', CAST(settings_revision AS TEXT) FROM installation"
        );
        let mut settings = Self::default();
        for (key, value) in db.all::<(String, String)>(everything).await? {
            match (key.as_str(), key.parse()) {
                ("day off", _) => settings.days_off.extend(value.parse::<NaiveDate>()),
                ("revision", _) => settings.revision = value.parse()?,
                (_, Ok(key)) => settings
                    .set(key, &value)
                    .unwrap_or_else(|error| tracing::error!(%key, %error, "ignored")),
                // A newer pod's setting.
                (_, Err(_)) => {}
            }
        }
        Ok(settings)
    }

    pub fn get(&self, key: Key) -> String {
        fn listed<T: ToString>(ids: impl IntoIterator<Item = T>) -> String {
            ids.into_iter()
                .map(|id| id.to_string())
                .collect::<Vec<_>>()
                .join(",")
        }
        match key {
            Key::Timezone => self.zone.to_string(),
            Key::Locale => self.locale.to_string(),
            Key::TechChannels => listed(&self.tech_channels),
            Key::DigestChannel => listed(&self.digest_channel),
            Key::Admins => listed(&self.admins),
            Key::Pace => self.pace.to_string(),
            Key::PostRetention => self.post_retention.to_string(),
        }
    }

    /// A refusal points at the field that is named like the key.
    pub fn set(&mut self, key: Key, value: &str) -> Result<()> {
        self.parse_into(key, value.trim())
            .map_err(|refusal| refusal.in_field(key.into()))
    }

    fn parse_into(&mut self, key: Key, value: &str) -> Result<()> {
        let channels = |most: usize| match parse_ids(value, "CG") {
            Ok(ids) if ids.len() > most => Err(refusal!("setting-too-many-channels", most = most)),
            parsed => parsed.map_err(|word| refusal!("setting-bad-channel", value = word)),
        };
        match key {
            Key::Timezone => {
                self.zone = value
                    .parse()
                    .map_err(|_| refusal!("setting-bad-zone", value = value))?
            }
            Key::Locale => {
                self.locale = value
                    .parse()
                    .map_err(|_| refusal!("setting-bad-locale", value = value))?
            }
            Key::TechChannels => self.tech_channels = channels(MAX_TECH_CHANNELS)?,
            Key::DigestChannel => self.digest_channel = channels(1)?.pop(),
            Key::Admins => {
                self.admins = parse_ids(value, "UW")
                    .map_err(|word| refusal!("setting-bad-member", value = word))?;
            }
            Key::PostRetention => self.post_retention = value.parse()?,
            Key::Pace => {
                let pace = value
                    .parse()
                    .ok()
                    .filter(|pace| (1..=MAX_PACE).contains(pace));
                self.pace = pace.ok_or_else(|| refusal!("setting-bad-pace", most = MAX_PACE))?;
            }
        }
        Ok(())
    }

    pub fn store(&self, keys: &[Key]) -> Sql {
        let rows = Sql::rows(
            keys.iter()
                .map(|key| sql!("($1, $2)", key.to_string(), self.get(*key))),
        );
        sql!(
            "INSERT INTO settings (key, value) $1 ON CONFLICT (key) DO UPDATE SET value = excluded.value",
            rows
        )
    }
}

/// Makes every pod reload. Run it first in a transaction that changes settings or days off: it also
/// locks them.
pub fn announce_change() -> Sql {
    sql!("UPDATE installation SET settings_revision = settings_revision + 1")
}
