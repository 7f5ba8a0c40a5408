//! Reading notes. Every write of a note's text is in this module's `add` and `revise`.
//!
//! Another store that needs notes by a condition of its own reads them with
//! `note::Entity::find().filter(…).read_partial::<Note>()`.

mod add;
pub mod quotations;
mod revise;

pub use add::{Imported, NewNotes, import};
use chrono::TimeDelta;
pub use revise::{Edit, Share, delete, delete_draft_parts, edit, empty, finish, share, unshare};
use sea_orm::sea_query::ExprTrait;

use super::{Note, NoteId, State, Writing};
use crate::{
    content::entities::{
        note::{ActiveModel, Column, Entity},
        removed_note,
    },
    db::prelude::*,
    error::Result,
    ids::{ChannelId, Ts, UserId},
    refusal,
};

/// How long a draft that the cleanup removed can be restored.
pub const TRASH_KEPT_FOR: TimeDelta = TimeDelta::days(30);

/// The author's note in any state, unless its time in the trash is over.
pub async fn find_own(db: &Conn, author: &UserId, id: NoteId) -> Result<Option<Note>> {
    let expired =
        is(Column::State, State::Trashed).and(col(Column::DroppedAt).lt(ago(TRASH_KEPT_FOR)));
    let own = Entity::find_by_id(id)
        .filter(Column::Author.eq(author))
        .filter(expired.not());
    db.fetch_optional("read a note", own.read_partial()).await
}

/// Someone else's note is refused in the same words as one that does not exist.
pub async fn own_finished(db: &Conn, author: &UserId, id: NoteId) -> Result<Note> {
    find_own(db, author, id)
        .await?
        .filter(|note| note.state == State::Done)
        .ok_or_else(|| refusal!("note-not-yours"))
}

/// The note whose shared copy is this message.
pub async fn find_shared_at(db: &Conn, channel: &ChannelId, ts: &Ts) -> Result<Option<Note>> {
    let shared = Entity::find()
        .filter(Column::ShareChannel.eq(channel))
        .filter(Column::ShareTs.eq(ts));
    db.fetch_optional("find a shared note", shared.read_partial())
        .await
}

/// Records that an admin removed the note's shared copy, so that it is never shared again.
pub fn mark_removed(id: NoteId) -> Write {
    let removed = removed_note::ActiveModel { note: Set(id) };
    Insert::one(removed).or_ignore().into()
}

/// Whether [`mark_removed`] was committed for it. Editing or importing it again does not undo that.
pub async fn was_removed(db: &Conn, id: NoteId) -> Result<bool> {
    let removed = exists(removed_note::Entity, removed_note::Column::Note.eq(id));
    db.fetch_one("check whether a note was removed", scalar(removed))
        .await
}

/// A model with just the columns that hold a note's text.
fn text_columns(writing: &Writing) -> ActiveModel {
    ActiveModel {
        title: Set(writing.title.clone()),
        excerpt: Set(writing.excerpt.clone()),
        tags: Set(Json(writing.tags.clone())),
        files: Set(Json(writing.files.clone())),
        body: Set(writing.body.clone()),
        ..Default::default()
    }
}

/// The value of `revision` in every update that changes a note's state or contents.
pub fn next_revision() -> Expr {
    col(Column::Revision).add(literal(1))
}
