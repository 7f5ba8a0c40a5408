//! The table `notes`.

use sea_orm::entity::prelude::*;

use crate::{
    clock::Time,
    db::Json,
    features::til::{NoteId, State},
    ids::{ChannelId, Ts, UserId},
    outbox::Key,
    slack::{File, markup::Markdown},
};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "notes")]
pub struct Model {
    /// A hash of the author and of where the note came from, so that a request delivered twice
    /// makes one note.
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: NoteId,
    pub author: UserId,
    /// draft, trashed (by the cleanup), done, or deleted: an empty row that keeps late events from
    /// bringing it back.
    pub state: State,
    pub revision: i64,
    pub created_at: Time,
    pub finished_at: Option<Time>,
    pub updated_at: Option<Time>,
    pub dropped_at: Option<Time>,
    pub title: String,
    pub excerpt: String,
    pub tags: Json<Vec<String>>,
    /// The draft's thread, and the outbox key of the message there that holds its buttons.
    pub dm: Option<ChannelId>,
    pub thread_ts: Option<Ts>,
    pub card: Option<Key>,
    /// The outbox key of the last reminder that named it, and the time of deletion which that
    /// stated.
    pub reminder: Option<Key>,
    pub reminded_at: Option<Time>,
    pub delete_at: Option<Time>,
    pub share: Option<Key>,
    pub share_channel: Option<ChannelId>,
    pub share_ts: Option<Ts>,
    pub shared_at: Option<Time>,
    pub files: Json<Vec<File>>,
    /// Markdown. It comes last, so that SQLite reads a list's columns without walking over it.
    pub body: Markdown,
    /// Which versions of its thread's messages a finished note was made from, without their text.
    pub sources: Option<String>,
    /// The quotes and files that the author left out when sharing. They are not in `body` and
    /// `files`, which others read.
    pub left_out: Option<String>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
