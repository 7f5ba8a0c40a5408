//! The table `notes`.

use sea_orm::entity::prelude::*;

use crate::{
    clock::Time,
    content::notes::{NoteId, State, left_out::LeftOut, sources::Sources},
    db::Json,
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
    pub state: State,
    /// Counts every change, so that two requests cannot both act on what they read.
    pub revision: i64,
    pub created_at: Time,
    pub finished_at: Option<Time>,
    pub updated_at: Option<Time>,
    /// When it was trashed or deleted.
    pub dropped_at: Option<Time>,
    pub title: String,
    pub excerpt: String,
    pub tags: Json<Vec<String>>,
    /// With `thread_ts`, the thread that it is written in. A note from `/til TEXT` has none.
    pub dm: Option<ChannelId>,
    pub thread_ts: Option<Ts>,
    /// The outbox key of the message in that thread that holds its buttons.
    pub card: Option<Key>,
    /// The outbox key of the last reminder that named it.
    pub reminder: Option<Key>,
    pub reminded_at: Option<Time>,
    /// The time of deletion that the reminder stated. Without one, the cleanup spares the draft.
    pub delete_at: Option<Time>,
    /// The outbox key of its shared copy.
    pub share: Option<Key>,
    pub share_channel: Option<ChannelId>,
    /// Set once Slack has the copy.
    pub share_ts: Option<Ts>,
    pub shared_at: Option<Time>,
    pub files: Json<Vec<File>>,
    /// Markdown. It comes last, so that SQLite reads a list's columns without walking over it.
    pub body: Markdown,
    /// Which versions of its thread's messages a finished note was made from, without their text.
    /// Notes from tilbot 0.1.0 have none.
    pub sources: Option<Json<Sources>>,
    /// The quotes and files that the author left out when sharing. They are not in `body` and
    /// `files`, which others read.
    pub left_out: Option<Json<LeftOut>>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
