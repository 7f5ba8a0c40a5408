//! What a note is.

use std::fmt::Display;

use sea_orm::{DerivePartialModel, DeriveValueType};
use serde::{Deserialize, Serialize};

use super::{left_out::LeftOut, sources::Sources};
use crate::{
    clock::Time,
    content::entities::note::Entity,
    db::{self, Json},
    ids::{ChannelId, Ts, UserId},
    outbox::Key,
    slack::{File, markup::Markdown},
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
    Serialize,
    Deserialize,
    derive_more::Display,
    derive_more::FromStr,
    DeriveValueType,
)]
pub struct NoteId(i64);

impl From<NoteId> for i64 {
    fn from(id: NoteId) -> Self {
        id.0
    }
}

impl NoteId {
    /// The same author and origin always give the same id, so nothing is saved twice.
    pub fn of(author: &UserId, origin: impl Display) -> Self {
        Self(db::id_from(format_args!("{author} {origin}")))
    }

    /// The id of the note that is written in the thread under `root`.
    pub fn of_thread(author: &UserId, root: &Ts) -> Self {
        Self::of(author, format_args!("thread {root}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, DeriveValueType)]
#[strum(serialize_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum State {
    /// Still being written in its thread.
    Draft,
    /// A draft that the weekly cleanup removed. Its author can restore it.
    Trashed,
    Done,
    /// An empty row, which keeps a late event from bringing the note back.
    Deleted,
}

/// A note with its text. The [entity](crate::content::entities::note::Model) explains each column.
#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "Entity")]
pub struct Note {
    pub id: NoteId,
    pub author: UserId,
    pub state: State,
    pub revision: i64,
    pub finished_at: Option<Time>,
    pub updated_at: Option<Time>,
    pub title: String,
    pub tags: Json<Vec<String>>,
    pub dm: Option<ChannelId>,
    pub thread_ts: Option<Ts>,
    pub card: Option<Key>,
    pub share: Option<Key>,
    pub share_channel: Option<ChannelId>,
    pub share_ts: Option<Ts>,
    pub files: Json<Vec<File>>,
    pub body: Markdown,
    sources: Option<Json<Sources>>,
    left_out: Option<Json<LeftOut>>,
}

impl Note {
    /// Its text and files with what was left out of sharing, for its author's eyes only.
    pub fn whole(&self) -> (Markdown, Vec<File>) {
        let mut body = self.body.clone();
        let mut files = self.files.0.clone();
        if let Some(left_out) = self.left_out() {
            left_out.put_back(&mut body, &mut files);
        }
        (body, files)
    }

    /// The DM and the first message of the thread that it was written in, if it was.
    pub fn thread(&self) -> Option<(&ChannelId, &Ts)> {
        self.dm.as_ref().zip(self.thread_ts.as_ref())
    }

    pub fn sources(&self) -> Option<&Sources> {
        self.sources.as_ref().map(|Json(sources)| sources)
    }

    /// What its author kept out of the shared copy. Nobody else may see it.
    pub fn left_out(&self) -> Option<&LeftOut> {
        self.left_out.as_ref().map(|Json(left_out)| left_out)
    }
}

/// A finished note as lists show it.
#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "Entity")]
pub struct Listed {
    pub id: NoteId,
    pub title: String,
    pub excerpt: String,
    pub tags: Json<Vec<String>>,
    pub finished_at: Time,
    pub share_channel: Option<ChannelId>,
}
