//! What one person's search covers, and the people whom it names.

use sea_orm::sea_query::{ExprTrait, Func, Query};

use super::texts::has_remark;
use crate::{
    content::{
        entities::{bookmark, post, tech_channel},
        visibility::{Viewer, channel_is_open},
    },
    db::prelude::*,
    error::Result,
    ids::{ChannelId, UserId},
    workspace::entities::person,
};

/// More than anyone means by one name.
const MAX_NAMESAKES: u64 = 100;

/// A tech channel whose content may be shown.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, DerivePartialModel)]
#[sea_orm(entity = "tech_channel::Entity")]
pub struct Channel {
    #[sea_orm(from_col = "channel")]
    pub id: ChannelId,
    pub name: String,
}

/// A bookmark that has a remark and points to a post.
#[derive(FromQueryResult)]
pub struct RemarkedPost {
    pub bookmark: i64,
    /// `None` if its owner may not see the post.
    pub post: Option<i64>,
    /// The shared note that the post is a copy of.
    pub note: Option<i64>,
}

/// Every open channel, and the viewer's remarked posts.
pub async fn channels_and_remarks(
    db: &Conn,
    viewer: &Viewer,
) -> Result<(Vec<Channel>, Vec<RemarkedPost>)> {
    let channels =
        tech_channel::Entity::find().filter(channel_is_open(col(tech_channel::Column::Channel)));
    let is_its_post = col(post::Column::Id).eq(col(bookmark::Column::Post));
    let mut remarked = Query::select();
    remarked
        .expr_as(col(bookmark::Column::Id), "bookmark")
        .expr_as(col(post::Column::Id), "post")
        .expr_as(col(post::Column::Note), "note")
        .from(bookmark::Entity)
        .left_join(post::Entity, is_its_post.and(viewer.may_read_post()))
        .and_where(bookmark::Column::Owner.eq(viewer.person()))
        .and_where(has_remark())
        .and_where(bookmark::Column::Post.is_not_null());
    db.fetch_both(
        "read what a search covers",
        channels.read_partial(),
        remarked.read_as(),
    )
    .await
}

/// Those whose id, name or first name this is, in any case.
pub async fn people_named(db: &Conn, name: &str) -> Result<Vec<UserId>> {
    let start = format!("{} ", name.to_lowercase());
    let padded_name = concat(Func::lower(col(person::Column::Name)), literal(" "));
    let start_of_name = Func::cust("substr").args([
        padded_name,
        literal(1),
        Func::char_length(Expr::from(start.as_str())).into(),
    ]);
    let is_named = Expr::from(start_of_name).eq(start);
    let mut named = select(person::Column::Id, is_named.or(person::Column::Id.eq(name)));
    named.limit(MAX_NAMESAKES);
    db.fetch_all("look a person up by name", named.read_tuple())
        .await
}
