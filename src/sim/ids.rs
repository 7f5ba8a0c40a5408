//! Identifiers, in the forms that Slack gives them.

use std::{borrow::Borrow, fmt, ops::Deref};

use chrono::{DateTime, Utc};
use serde::{Serialize, Serializer};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        pub struct $name(pub(super) String);

        impl Deref for $name {
            type Target = str;
            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl From<&str> for $name {
            fn from(id: &str) -> Self {
                Self(id.to_owned())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    };
}

id!(/** `U…` */ UserId);
id!(/** `C…`, or `D…` for a DM. */ ChannelId);
id!(/** `F…` */ FileId);

pub const TEAM_ID: &str = "T0LOCAL001";
pub const OTHER_TEAM_ID: &str = "T0OTHER001";
pub const APP_ID: &str = "A0TILBOT01";
pub const BOT_ID: &str = "B0TILBOT01";
pub const BOT_USER_ID: &str = "U0TILBOT01";

/// A Slack timestamp: microseconds since the epoch, and a message's id within its conversation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ts(pub(super) i64);

impl Ts {
    pub fn parse(text: &str) -> Option<Self> {
        let (seconds, fraction) = text.split_once('.').unwrap_or((text, ""));
        let micros: u32 = format!("{fraction:0<6}")
            .parse()
            .ok()
            .filter(|_| fraction.len() <= 6)?;
        Some(Self(
            seconds
                .parse::<i64>()
                .ok()?
                .checked_mul(1_000_000)?
                .checked_add(micros.into())?,
        ))
    }

    pub fn seconds(self) -> i64 {
        self.0 / 1_000_000
    }

    pub fn time(self) -> DateTime<Utc> {
        DateTime::from_timestamp_micros(self.0).unwrap_or_default()
    }
}

impl fmt::Display for Ts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:06}", self.seconds(), self.0 % 1_000_000)
    }
}

impl Serialize for Ts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A conversation's place in the workspace, which outlives a change of its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Slot(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct MessageRef {
    pub slot: Slot,
    pub ts: Ts,
}
