//! Moving posts to their channel's new id. They keep their own ids, which digests and bookmarks
//! hold.

use sea_orm::{
    Order,
    sea_query::{ExprTrait, Query},
};

use crate::{
    content::entities::post::{Column, Entity},
    db::prelude::*,
    ids::ChannelId,
};

/// Moves a batch. A message that has already arrived under the new id is a twin of the old post,
/// and is deleted first.
pub fn to_channel(old: &ChannelId, new: &ChannelId) -> [Write; 2] {
    [delete_twins(old, new), move_untwinned(old, new)]
}

fn delete_twins(old: &ChannelId, new: &ChannelId) -> Write {
    let old_posts = select(Column::Ts, Column::Channel.eq(old));
    let is_twin = Column::Channel
        .eq(new)
        .and(col(Column::Ts).in_subquery(old_posts));
    Entity::delete_many()
        .filter(in_batch(Column::Id, is_twin))
        .into()
}

fn move_untwinned(old: &ChannelId, new: &ChannelId) -> Write {
    const TWIN: &str = "twin";
    let mut twin = Query::select();
    twin.expr(literal(1))
        .from_as(Entity, TWIN)
        .and_where(col_of(TWIN, Column::Channel).eq(new))
        .and_where(col_of(TWIN, Column::Ts).eq(col(Column::Ts)));
    let mut batch = select(
        Column::Id,
        Column::Channel.eq(old).and(Expr::not_exists(twin)),
    );
    // Newest first, since the next digest wants those.
    batch
        .order_by_expr(col(Column::Ts), Order::Desc)
        .limit(BATCH_SIZE);
    Entity::update_many()
        .col_expr(Column::Channel, new.into())
        .filter(Column::Channel.eq(old))
        .filter(col(Column::Id).in_subquery(batch))
        .into()
}
