//! What is indexed, and who asks for it.

use chrono::{DateTime, Utc};

/// Names a document. The index gives neither part a meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub kind: u8,
    pub id: i64,
}

/// A person's id.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PersonKey(pub String);

/// A channel's id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChannelKey(pub String);

/// Who finds a document besides its owner.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Audience {
    #[default]
    OwnerOnly,
    SharedIn(ChannelKey),
}

#[derive(Clone, Debug, Default)]
pub struct Document {
    pub key: Key,
    /// Finds it whatever its audience is. A post has no owner: its author finds it as others do.
    pub owner: Option<PersonKey>,
    pub audience: Audience,
    /// For `from:`.
    pub author: Option<PersonKey>,
    /// For `in:`.
    pub channel: Option<ChannelKey>,
    pub at: DateTime<Utc>,
    pub title: String,
    /// Without the `#`.
    pub tags: Vec<String>,
    pub body: String,
    /// Searched as the body is: a remark, the names of files.
    pub extra: String,
}

/// The person who searches.
#[derive(Clone, Debug)]
pub struct Viewer {
    pub person: PersonKey,
    pub channels: Channels,
    /// Documents to treat as if they were not there, whatever their audience.
    pub hidden: Vec<Key>,
}

/// The channels whose shared documents a viewer may see.
#[derive(Clone, Debug)]
pub enum Channels {
    All,
    Only(Vec<ChannelKey>),
}

/// A query's operators, with names resolved to ids and days to instants. An empty list allows
/// everything.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub kinds: Vec<u8>,
    pub authors: Vec<PersonKey>,
    pub channels: Vec<ChannelKey>,
    /// Inclusive.
    pub since: Option<DateTime<Utc>>,
    /// Exclusive.
    pub until: Option<DateTime<Utc>>,
}
