//! Where a note's shared copy is.

use crate::{
    content::{
        entities::note::{Column, Entity},
        notes::NoteId,
    },
    db::prelude::*,
    ids::ChannelId,
    outbox::Key,
    slack::Posted,
};

/// Stores where the copy with this key landed, unless the note was unshared meanwhile.
pub fn record_place(id: NoteId, key: &Key, at: &Posted) -> Write {
    Entity::update_many()
        .col_expr(Column::ShareChannel, Expr::val(&at.channel))
        .col_expr(Column::ShareTs, Expr::val(&at.ts))
        .filter(Column::Id.eq(id))
        .filter(Column::Share.eq(key))
        .into()
}

/// Moves a batch of shared notes to their channel's new id.
pub fn move_channel(old: &ChannelId, new: &ChannelId) -> Write {
    Entity::update_many()
        .col_expr(Column::ShareChannel, Expr::val(new))
        .filter(in_batch(Column::Id, Column::ShareChannel.eq(old)))
        .into()
}
