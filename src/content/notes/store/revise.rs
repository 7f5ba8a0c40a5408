//! Changing a note.
//!
//! Each function commits its `consequences`, such as messages, only together with the change. None
//! applies to a note that has changed since it was read.

use sea_orm::UpdateMany;

use super::{next_revision, quotations, text_columns};
use crate::{
    content::{
        entities::{
            draft_part,
            note::{ActiveModel, Column, Entity},
        },
        notes::{Note, NoteId, State, Writing, left_out::LeftOut, sources::Sources},
    },
    db::prelude::*,
    error::Result,
    ids::ChannelId,
    outbox::{self, Key},
    refusal,
    slack::markup::Markdown,
    workspace::Ctx,
};

/// New contents for a finished note.
pub struct Edit {
    pub writing: Writing,
    pub sources: Option<Sources>,
    pub left_out: Option<LeftOut>,
}

/// A note as it is about to be shared.
pub struct Share {
    /// The outbox key of the copy's first message.
    pub key: Key,
    pub channel: ChannelId,
    /// The note without what is left out.
    pub writing: Writing,
    pub left_out: Option<LeftOut>,
}

/// Turns a draft into a note. Returns false, and does nothing, if the draft has changed since it
/// was read.
pub async fn finish(
    ctx: &Ctx,
    draft: &Note,
    writing: &Writing,
    sources: Sources,
    consequences: Vec<Write>,
) -> Result<bool> {
    let columns = ActiveModel {
        state: Set(State::Done),
        sources: Set(Some(Json(sources))),
        dropped_at: Set(None),
        delete_at: Set(None),
        ..text_columns(writing)
    };
    let finish = revision_with(columns)
        .col_expr(Column::FinishedAt, now())
        .filter(is_any(Column::State, [State::Draft, State::Trashed]));
    let commit = Commit::new(if_unchanged(draft, finish))
        .if_changed_all(consequences)
        .if_changed(delete_draft_parts(draft.id));
    outbox::commit(ctx, "finish a draft", commit).await
}

pub async fn edit(ctx: &Ctx, note: &Note, edit: Edit, mut consequences: Vec<Write>) -> Result<()> {
    consequences.push(quotations::cancel_parked(note.id));
    let columns = ActiveModel {
        sources: Set(edit.sources.map(Json)),
        left_out: Set(edit.left_out.map(Json)),
        ..text_columns(&edit.writing)
    };
    let update = revision_with(columns).col_expr(Column::UpdatedAt, now());
    let change = fenced(note, update);
    commit_or_refuse(ctx, "edit a note", change, consequences).await
}

pub async fn share(ctx: &Ctx, note: &Note, share: Share, consequences: Vec<Write>) -> Result<()> {
    let columns = ActiveModel {
        share: Set(Some(share.key)),
        share_channel: Set(Some(share.channel)),
        left_out: Set(share.left_out.map(Json)),
        ..text_columns(&share.writing)
    };
    let update = revision_with(columns).col_expr(Column::SharedAt, now());
    let change = fenced(note, update);
    commit_or_refuse(ctx, "share a note", change, consequences).await
}

/// `whole` is the note's text with what was left out, if anything was.
pub async fn unshare(
    ctx: &Ctx,
    note: &Note,
    whole: Option<&Writing>,
    consequences: Vec<Write>,
) -> Result<()> {
    let text = whole.map(text_columns).unwrap_or_default();
    let change = fenced(note, revision_with(made_private(text)));
    commit_or_refuse(ctx, "unshare a note", change, consequences).await
}

/// Deletes a note or discards a draft.
pub async fn delete(ctx: &Ctx, note: &Note, mut consequences: Vec<Write>) -> Result<()> {
    consequences.push(delete_draft_parts(note.id));
    consequences.push(quotations::cancel_parked(note.id));
    let change = if_unchanged(note, empty());
    commit_or_refuse(ctx, "delete a note", change, consequences).await
}

/// The update that leaves only the empty row of a [deleted](State::Deleted) note. The caller must
/// add which notes.
pub fn empty() -> UpdateMany<Entity> {
    let columns = ActiveModel {
        state: Set(State::Deleted),
        title: Set(String::new()),
        excerpt: Set(String::new()),
        tags: Set(Json::default()),
        files: Set(Json::default()),
        body: Set(Markdown::default()),
        sources: Set(None),
        ..Default::default()
    };
    revision_with(made_private(columns)).col_expr(Column::DroppedAt, now())
}

fn made_private(columns: ActiveModel) -> ActiveModel {
    ActiveModel {
        share: Set(None),
        share_channel: Set(None),
        share_ts: Set(None),
        shared_at: Set(None),
        left_out: Set(None),
        ..columns
    }
}

fn revision_with(columns: ActiveModel) -> UpdateMany<Entity> {
    Entity::update_many()
        .set(columns)
        .col_expr(Column::Revision, next_revision())
}

fn if_unchanged(note: &Note, update: UpdateMany<Entity>) -> Write {
    update
        .filter(Column::Id.eq(note.id))
        .filter(Column::Revision.eq(note.revision))
        .into()
}

/// Applies only if the note is as it was read, and its author is not being erased.
fn fenced(note: &Note, update: UpdateMany<Entity>) -> Write {
    if_unchanged(note, update).unless_erased_since(&note.author, now())
}

async fn commit_or_refuse(
    ctx: &Ctx,
    doing: &'static str,
    change: Write,
    consequences: Vec<Write>,
) -> Result<()> {
    let commit = Commit::new(change).if_changed_all(consequences);
    if outbox::commit(ctx, doing, commit).await? {
        Ok(())
    } else {
        Err(refusal!("note-changed-meanwhile"))
    }
}

/// A note that is finished or deleted keeps no copy of its thread.
pub fn delete_draft_parts(id: NoteId) -> Write {
    draft_part::Entity::delete_many()
        .filter(draft_part::Column::Note.eq(id))
        .into()
}
