//! The table `bookmarks`.

use sea_orm::entity::prelude::*;

use crate::{
    clock::Time,
    content::{bookmarks::BookmarkId, posts::PostId},
    db::Json,
    ids::{ChannelId, Ts, UserId},
    slack::markup::Markdown,
};

/// The messages that people have saved for themselves.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "bookmarks")]
pub struct Model {
    /// A hash of its owner, its first channel id and its ts.
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: BookmarkId,
    pub owner: UserId,
    pub channel: ChannelId,
    pub ts: Ts,
    pub thread_ts: Option<Ts>,
    pub saved_at: Time,
    /// When its owner last added or removed it, in microseconds, which orders reactions.
    pub decided_at: i64,
    /// A removed bookmark stays a while as an empty row, so that a late reaction cannot bring it
    /// back.
    pub removed_at: Option<Time>,
    pub remark: String,
    /// A tech channel's post, whose text stays in `posts` alone. Any other message is copied into
    /// the columns below.
    pub post: Option<PostId>,
    /// The original was deleted, or its author erased.
    pub gone: bool,
    pub author: Option<UserId>,
    /// The ts of the copy's last edit. Empty until there is a copy.
    pub version: Ts,
    pub title: String,
    pub excerpt: String,
    pub tags: Json<Vec<String>>,
    /// It comes last, so that SQLite reads a list's columns without walking over it.
    pub body: Markdown,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
