//! The few fields that we read from Slack's objects. slack-morphism's models fail a whole page of
//! history over another app's numeric metadata, and lack `is_ext_shared` and the tombstone subtype.

use serde::{Deserialize, Serialize};

use crate::{
    clock::Time,
    ids::{ChannelId, FileId, TeamId, Ts, UserId},
};

/// A deleted or hidden file has an id and nothing else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub id: FileId,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub size: u64,
    pub url_private_download: Option<String>,
    pub permalink: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Channel {
    pub id: ChannelId,
    #[serde(default)]
    pub name: String,
    #[serde(flatten)]
    pub flags: ChannelFlags,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ChannelFlags {
    pub is_private: bool,
    pub is_im: bool,
    pub is_mpim: bool,
    pub is_archived: bool,
    pub is_member: bool,
    pub is_ext_shared: bool,
    pub is_pending_ext_shared: bool,
}

impl Channel {
    pub fn is_public(&self) -> bool {
        !(self.flags.is_private || self.flags.is_im || self.flags.is_mpim)
    }

    /// Shared with another company, or about to be.
    pub fn is_external(&self) -> bool {
        self.flags.is_ext_shared || self.flags.is_pending_ext_shared
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct User {
    pub id: UserId,
    pub team_id: Option<TeamId>,
    pub tz: Option<String>,
    pub locale: Option<String>,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub profile: Profile,
    pub enterprise_user: Option<EnterpriseUser>,
    #[serde(flatten)]
    pub flags: UserFlags,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct UserFlags {
    pub deleted: bool,
    pub is_bot: bool,
    pub is_admin: bool,
    pub is_owner: bool,
    pub is_restricted: bool,
    pub is_ultra_restricted: bool,
    pub is_stranger: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Profile {
    pub display_name: Option<String>,
    pub real_name: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct EnterpriseUser {
    #[serde(default)]
    pub teams: Vec<TeamId>,
}

impl User {
    pub fn display_name(&self) -> &str {
        let chosen = [&self.profile.display_name, &self.profile.real_name];
        chosen
            .into_iter()
            .flatten()
            .find(|name| !name.is_empty())
            .unwrap_or(&self.name)
    }
}

/// How far Slack's clock may be from the database's, either way.
pub const CLOCK_MARGIN: chrono::TimeDelta = chrono::TimeDelta::minutes(15);

/// The instant in a message's id.
pub fn time_of(ts: &Ts) -> Option<Time> {
    let (seconds, fraction) = ts.0.split_once('.').unwrap_or((&ts.0, ""));
    let micros: u32 = format!("{fraction:0<6.6}").parse().ok()?;
    Time::from_timestamp(seconds.parse().ok()?, micros * 1000)
}

pub fn ts_at(time: Time) -> Ts {
    Ts(format!(
        "{}.{:06}",
        time.timestamp(),
        time.timestamp_subsec_micros()
    ))
}
