//! What admins choose. It lives in SQL, so that two regions cannot disagree.

mod retention;
mod store;

use std::collections::BTreeSet;

use chrono::NaiveDate;
pub use retention::Retention;
pub use store::{announce_change, is_tech_channel, revision, stored_texts};

use crate::{
    clock::Zone,
    config::parse_ids,
    error::Result,
    i18n::Locale,
    ids::{ChannelId, UserId},
    refusal,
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
    /// A setting's value, spelled as [`Settings::set`] takes it.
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
}
