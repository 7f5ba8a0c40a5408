//! Bookmarks: the messages that a person has saved for themselves.
//!
//! A bookmark of a post points to it, and so shows what everyone may see of it. A bookmark of any
//! other message holds a copy that only its owner sees.

pub mod store;
pub mod views;

use super::{notes::Writing, posts::Place};
use crate::{
    clock::Time,
    db,
    ids::{Ts, UserId},
};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
    derive_more::Display,
    derive_more::FromStr,
    sea_orm::DeriveValueType,
)]
pub struct BookmarkId(i64);

impl BookmarkId {
    /// The id of a new bookmark. It keeps that id if its channel's id changes.
    fn of(owner: &UserId, place: &Place) -> Self {
        Self(db::id_from(format_args!(
            "{owner} {} {}",
            place.channel, place.ts
        )))
    }
}

impl From<BookmarkId> for i64 {
    fn from(id: BookmarkId) -> Self {
        id.0
    }
}

/// What a bookmark keeps of a message that is no post.
pub struct MessageCopy {
    pub author: Option<UserId>,
    pub posted_at: Time,
    /// Set for a reply.
    pub thread_ts: Option<Ts>,
    pub version: Ts,
    pub writing: Writing,
}
