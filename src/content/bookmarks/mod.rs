//! Bookmarks: the messages that a person has saved for themselves.

pub mod views;

use super::posts::Place;
use crate::{db, ids::UserId};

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
pub struct BookmarkId(pub(crate) i64);
crate::column!(BookmarkId wraps i64);

impl BookmarkId {
    pub(crate) fn of(owner: &UserId, place: &Place) -> Self {
        Self(db::id_from(format_args!(
            "{owner} {} {}",
            place.channel, place.ts
        )))
    }
}
