//! Naming the things that are searched, in SQL, in the feed and in the index.

use sea_orm::DeriveValueType;
use serde::{Deserialize, Serialize};

use crate::search::Key;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    DeriveValueType,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[sea_orm(value_type = "String")]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Note,
    Post,
    Bookmark,
}

/// A row of `notes`, `posts` or `bookmarks`. It prints as `note 17`.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    derive_more::Display,
)]
#[display("{kind} {id}")]
pub struct Item {
    pub kind: Kind,
    pub id: i64,
}

/// The kinds of document in the index.
const NOTE: u8 = 0;
const POST: u8 = 1;
const BOOKMARK: u8 = 2;
const REMARKED_POST: u8 = 3;

impl Item {
    pub(super) fn new(kind: Kind, id: i64) -> Self {
        Self { kind, id }
    }

    /// The document with the item's own text.
    pub(super) fn key(self) -> Key {
        let kind = match self.kind {
            Kind::Note => NOTE,
            Kind::Post => POST,
            Kind::Bookmark => BOOKMARK,
        };
        Key { kind, id: self.id }
    }

    /// A bookmark's second document: its remark together with the text of the post that it points
    /// to, so that a word of each finds it.
    pub(super) fn key_with_post(self) -> Option<Key> {
        (self.kind == Kind::Bookmark).then_some(Key {
            kind: REMARKED_POST,
            id: self.id,
        })
    }

    pub(super) fn of_key(key: Key) -> Self {
        let kind = match key.kind {
            NOTE => Kind::Note,
            POST => Kind::Post,
            _ => Kind::Bookmark,
        };
        Self::new(kind, key.id)
    }
}
