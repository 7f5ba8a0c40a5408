//! The table `posts`.

use sea_orm::entity::prelude::*;

use crate::{
    clock::Time,
    content::{
        notes::NoteId,
        posts::{PostId, State},
    },
    db::Json,
    ids::{ChannelId, Ts, UserId},
    slack::markup::Markdown,
};

/// The tech channels' messages, without thread replies.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "posts")]
pub struct Model {
    /// A hash of its first channel id and its ts. It stays when the channel's id changes.
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: PostId,
    pub channel: ChannelId,
    pub ts: Ts,
    /// Only a live post has an author and text.
    pub state: State,
    /// The ts of its last edit, which orders events.
    pub version: Ts,
    pub posted_at: Time,
    pub stored_at: Time,
    /// When an event last said that its reactions or replies have changed.
    pub stale_at: Option<Time>,
    pub author: Option<UserId>,
    /// The note that this is a copy of. Its text stays in `notes` alone, so the text columns here are empty.
    pub note: Option<NoteId>,
    /// False for chatter.
    pub counts: bool,
    pub reactions: i64,
    pub replies: i64,
    /// False while the title and excerpt show mentions by id.
    pub named: bool,
    pub title: String,
    pub excerpt: String,
    pub tags: Json<Vec<String>>,
    /// It comes after the columns of a list, so that SQLite reads those without walking over it.
    pub body: Markdown,
    /// One on each line, for search.
    pub file_names: String,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
