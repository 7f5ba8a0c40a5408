//! The few fields that we read from Slack's objects. slack-morphism's models fail a whole page of history over
//! another app's numeric metadata, and lack `is_ext_shared` and the tombstone subtype.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use slack_morphism::{SlackBotId, SlackChannelId, SlackFileId, SlackTeamId, SlackTs, SlackUserId};

use super::markup::{Forwards, Markdown};
use crate::clock::Time;

#[derive(Clone, Debug, Deserialize)]
pub struct Message {
    pub ts: SlackTs,
    pub thread_ts: Option<SlackTs>,
    pub user: Option<SlackUserId>,
    pub bot_id: Option<SlackBotId>,
    pub subtype: Option<String>,
    pub edited: Option<Edited>,
    #[serde(default)]
    pub text: String,
    #[serde(default)]
    pub blocks: Vec<Value>,
    /// Previews of links, but also forwarded messages and pasted tables.
    #[serde(default)]
    pub attachments: Vec<Value>,
    #[serde(default)]
    pub files: Vec<File>,
    #[serde(default)]
    pub reactions: Vec<Reaction>,
    #[serde(default)]
    pub reply_count: i64,
    #[serde(default)]
    pub metadata: Value,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Edited {
    pub ts: SlackTs,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Reaction {
    pub name: String,
    #[serde(default)]
    pub count: i64,
    #[serde(default)]
    pub users: Vec<SlackUserId>,
}

/// A deleted or hidden file has an id and nothing else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub id: SlackFileId,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub size: u64,
    pub url_private_download: Option<String>,
    pub permalink: Option<String>,
}

impl Message {
    /// Who typed it, unless a bot did or it is a notice such as a join.
    pub fn human_author(&self) -> Option<&SlackUserId> {
        let typed = matches!(self.subtype.as_deref(), None | Some("file_share" | "thread_broadcast" | "me_message"));
        self.user.as_ref().filter(|user| typed && self.bot_id.is_none() && user.0 != "USLACKBOT")
    }

    /// The first message of its thread, which is itself when it is no reply.
    pub fn root(&self) -> &SlackTs {
        self.thread_ts.as_ref().unwrap_or(&self.ts)
    }

    /// When its text last changed.
    pub fn version(&self) -> &SlackTs {
        self.edited.as_ref().map_or(&self.ts, |edited| &edited.ts)
    }

    pub fn markdown(&self) -> Markdown {
        self.with_attachments(Forwards::Quoted)
    }

    /// For other people's eyes: what it forwards may be from a private conversation, so only the link is kept.
    pub fn public_markdown(&self) -> Markdown {
        self.with_attachments(Forwards::Linked)
    }

    fn with_attachments(&self, forwards: Forwards) -> Markdown {
        let typed = Markdown::from_message(&self.text, &self.blocks);
        match Markdown::from_attachments(&self.blocks, &self.attachments, forwards) {
            attached if attached.is_empty() => typed,
            attached => Markdown::join([typed, attached]),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Channel {
    pub id: SlackChannelId,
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
    pub id: SlackUserId,
    pub team_id: Option<SlackTeamId>,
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
    pub teams: Vec<SlackTeamId>,
}

impl User {
    pub fn display_name(&self) -> &str {
        let chosen = [&self.profile.display_name, &self.profile.real_name];
        chosen.into_iter().flatten().find(|name| !name.is_empty()).unwrap_or(&self.name)
    }
}

/// The instant in a message's id.
pub fn time_of(ts: &SlackTs) -> Option<Time> {
    let (seconds, fraction) = ts.0.split_once('.').unwrap_or((&ts.0, ""));
    let micros: u32 = format!("{fraction:0<6.6}").parse().ok()?;
    Time::from_timestamp(seconds.parse().ok()?, micros * 1000)
}

pub fn ts_at(time: Time) -> SlackTs {
    SlackTs(format!("{}.{:06}", time.timestamp(), time.timestamp_subsec_micros()))
}
