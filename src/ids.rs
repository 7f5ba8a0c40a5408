//! Slack's ids.
//!
//! slack-morphism has types for these, but Rust lets only their own crate make them sea-orm
//! columns. Ours convert to the SDK's with `.into()` where a request is built.

use sea_orm::{DbErr, DeriveValueType, TryFromU64, Value};
use serde::{Deserialize, Serialize};

macro_rules! slack_id {
    ($(#[$doc:meta])* $name:ident, $in_sdk:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[derive(DeriveValueType, derive_more::Display, derive_more::From, derive_more::FromStr)]
        #[from(String, &str, &String)]
        pub struct $name(pub String);

        impl From<&$name> for Value {
            fn from(id: &$name) -> Self {
                id.0.as_str().into()
            }
        }

        impl From<&$name> for slack_morphism::$in_sdk {
            fn from(id: &$name) -> Self {
                Self(id.0.clone())
            }
        }

        impl From<$name> for slack_morphism::$in_sdk {
            fn from(id: $name) -> Self {
                Self(id.0)
            }
        }

        impl From<slack_morphism::$in_sdk> for $name {
            fn from(id: slack_morphism::$in_sdk) -> Self {
                Self(id.0)
            }
        }

        /// sea-orm asks this of every primary key, though it only calls it for counted ones.
        impl TryFromU64 for $name {
            fn try_from_u64(_: u64) -> Result<Self, DbErr> {
                Err(DbErr::ConvertFromU64(stringify!($name)))
            }
        }
    };
}

slack_id!(UserId, SlackUserId);
slack_id!(
    /// A channel or a DM.
    ChannelId,
    SlackChannelId
);
slack_id!(
    /// A workspace or an organisation.
    TeamId,
    SlackTeamId
);
slack_id!(BotId, SlackBotId);
slack_id!(FileId, SlackFileId);
slack_id!(
    /// A message's id within its conversation, which is also when it was posted: `1799000000.000100`.
    Ts,
    SlackTs
);
