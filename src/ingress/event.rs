//! The events that we subscribe to. They come late, twice, out of order or never.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    ids::{ChannelId, Ts, UserId},
    slack::{Message, User, lenient::Unreadable},
};

pub enum Event {
    HomeOpened(UserId),
    Message {
        channel: ChannelId,
        in_dm: bool,
        change: MessageChange,
    },
    Reaction {
        added: bool,
        user: UserId,
        name: String,
        channel: ChannelId,
        ts: Ts,
        at: Ts,
    },
    UserChanged(Box<User>),
    /// Archived, deleted, renamed, shared, left or the reverse. Ask Slack what it is now.
    ChannelChanged(ChannelId),
    ChannelIdChanged {
        old: ChannelId,
        new: ChannelId,
    },
}

pub enum MessageChange {
    Posted(Box<Message>),
    /// Also when a link unfurls or a thread grows, with the text unchanged.
    Edited(Box<Message>),
    Deleted(Ts),
}

impl Event {
    /// What the app's manifest subscribes to.
    pub const SUBSCRIPTIONS: [&str; 14] = [
        "app_home_opened",
        "channel_archive",
        "channel_deleted",
        "channel_id_changed",
        "channel_left",
        "channel_rename",
        "channel_shared",
        "channel_unarchive",
        "channel_unshared",
        "message.channels",
        "message.im",
        "reaction_added",
        "reaction_removed",
        "user_change",
    ];

    /// `None` for an event that is of no interest.
    pub(super) fn read(event: &Value) -> Result<Option<Self>, Unreadable> {
        Ok(Some(match event["type"].as_str().unwrap_or_default() {
            "app_home_opened" if event["tab"] != "messages" => {
                Self::HomeOpened(field(event, "/user")?)
            }
            "message" => Self::Message {
                channel: field(event, "/channel")?,
                in_dm: event["channel_type"] == "im",
                change: MessageChange::read(event)?,
            },
            kind @ ("reaction_added" | "reaction_removed")
                if event["item"]["type"] == "message" =>
            {
                Self::Reaction {
                    added: kind == "reaction_added",
                    user: field(event, "/user")?,
                    name: field(event, "/reaction")?,
                    channel: field(event, "/item/channel")?,
                    ts: field(event, "/item/ts")?,
                    at: field(event, "/event_ts")?,
                }
            }
            "user_change" => Self::UserChanged(field(event, "/user")?),
            "channel_id_changed" => Self::ChannelIdChanged {
                old: field(event, "/old_channel_id")?,
                new: field(event, "/new_channel_id")?,
            },
            "channel_rename" => Self::ChannelChanged(field(event, "/channel/id")?),
            kind if kind.starts_with("channel_") && Self::SUBSCRIPTIONS.contains(&kind) => {
                Self::ChannelChanged(field(event, "/channel")?)
            }
            _ => return Ok(None),
        }))
    }
}

impl MessageChange {
    fn read(event: &Value) -> Result<Self, Unreadable> {
        Ok(match event["subtype"].as_str() {
            Some("message_deleted") => Self::Deleted(field(event, "/deleted_ts")?),
            // Deleting the first message of a thread leaves a tombstone in its place.
            Some("message_changed") if event["message"]["subtype"] == "tombstone" => {
                Self::Deleted(field(event, "/message/ts")?)
            }
            Some("message_changed" | "message_replied") => Self::Edited(field(event, "/message")?),
            _ => Self::Posted(field(event, "")?),
        })
    }
}

/// `pointer` is a JSON pointer into the event.
fn field<T: DeserializeOwned>(event: &Value, pointer: &str) -> Result<T, Unreadable> {
    let read = event
        .pointer(pointer)
        .and_then(|value| T::deserialize(value).ok());
    read.ok_or_else(|| Unreadable {
        path: format!("event{}", pointer.replace('/', ".")),
    })
}
