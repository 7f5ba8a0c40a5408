//! The table `posts`.

use sea_orm::entity::prelude::*;

use crate::{
    clock::Time,
    content::posts::{PostId, State},
    db::Json,
    features::til::NoteId,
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
    /// live; or, with no author and no text, missing (from history), deleted (by an event) or
    /// removed (by an admin).
    pub state: State,
    /// The ts of its last edit, which orders events.
    pub version: Ts,
    pub posted_at: Time,
    pub stored_at: Time,
    /// When an event last said that its reactions or replies have changed.
    pub stale_at: Option<Time>,
    pub author: Option<UserId>,
    /// A shared TIL. Its text stays in `notes` alone, so the text columns here are empty.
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
    /// Markdown. It comes last, so that SQLite reads a list's columns without walking over it.
    pub body: Markdown,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
