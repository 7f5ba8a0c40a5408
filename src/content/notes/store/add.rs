//! Adding finished notes.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use sea_orm::{ActiveValue::NotSet, sea_query::Query};

use super::{next_revision, text_columns};
use crate::{
    clock::Time,
    content::{
        entities::note::{ActiveModel, Column},
        notes::{NoteId, State, Writing},
    },
    db::{Group, prelude::*},
    error::Result,
    workspace::{Ctx, Person},
};

/// The group commit of `/til TEXT`: notes that arrive together share one insert.
#[derive(Default)]
pub struct NewNotes(Group<NewNote>);

struct NewNote {
    id: NoteId,
    row: ActiveModel,
    /// Set when the insert skipped some note of the group, which may be this one.
    maybe_skipped: Arc<AtomicBool>,
}

impl NewNotes {
    /// Does nothing when a note with this id is already there.
    pub async fn add(
        &self,
        ctx: &Ctx,
        id: NoteId,
        author: &Person,
        writing: &Writing,
    ) -> Result<()> {
        let maybe_skipped = Arc::<AtomicBool>::default();
        let row = ActiveModel {
            id: Set(id),
            author: Set(author.id.clone()),
            // When the request began, for the erasure fence. The database's time is stored instead.
            created_at: Set(author.as_of),
            ..text_columns(writing)
        };
        let note = NewNote {
            id,
            row,
            maybe_skipped: maybe_skipped.clone(),
        };
        self.0
            .join(note, |notes| insert_group(&ctx.db, notes))
            .await?;
        if maybe_skipped.load(Ordering::Relaxed) {
            author.refuse_if_erased(ctx).await?;
        }
        Ok(())
    }
}

async fn insert_group(db: &Conn, mut notes: Vec<NewNote>) -> Result<()> {
    // In one order, so that two pods with the same notes cannot deadlock.
    notes.sort_by_key(|note| note.id);
    let (rows, flags): (Vec<_>, Vec<_>) = notes
        .into_iter()
        .map(|note| (note.row, note.maybe_skipped))
        .unzip();
    let insert = Insert::many(rows)
        .set(Column::State, literal(State::Done))
        .set(Column::CreatedAt, now())
        .set(Column::FinishedAt, now())
        .or_ignore();
    let fenced =
        Write::from(insert).unless_erased_since(given(Column::Author), given(Column::CreatedAt));

    let added = db.execute("save a note", fenced).await?;
    let some_skipped = added < flags.len() as u64;
    for maybe_skipped in flags {
        maybe_skipped.store(some_skipped, Ordering::Relaxed);
    }
    Ok(())
}

/// A note from a file.
pub struct Imported {
    pub id: NoteId,
    pub finished_at: Time,
    pub updated_at: Option<Time>,
    pub writing: Writing,
}

/// Adds up to a few hundred notes, skipping those that are there and not deleted. Returns how many
/// it added.
pub async fn import(ctx: &Ctx, author: &Person, notes: &[Imported]) -> Result<usize> {
    if notes.is_empty() {
        return Ok(0);
    }
    let rows = notes.iter().map(|note| ActiveModel {
        id: Set(note.id),
        created_at: Set(note.finished_at),
        finished_at: Set(Some(note.finished_at)),
        updated_at: Set(note.updated_at),
        files: NotSet,
        ..text_columns(&note.writing)
    });
    // As a subquery, the fence is checked once rather than for every row.
    let mut not_erased = Query::select();
    not_erased.expr(ctx.db.not_erased_since(&author.id, author.as_of));
    let insert = Insert::many(rows)
        .set(Column::Author, &author.id)
        .set(Column::State, literal(State::Done))
        .only_if(Expr::from(not_erased))
        .on_conflict(&revive_deleted());

    let added = ctx.db.execute("import notes", insert).await?;
    if added == 0 {
        author.refuse_if_erased(ctx).await?;
    }
    Ok(added as usize)
}

/// Fills the empty row that a deleted note left behind.
fn revive_deleted() -> OnConflict {
    OnConflict::column(Column::Id)
        .update_columns([
            Column::State,
            Column::Title,
            Column::Excerpt,
            Column::Tags,
            Column::Body,
        ])
        .value(Column::DroppedAt, Expr::null())
        .value(Column::LeftOut, Expr::null())
        .value(Column::Revision, next_revision())
        .action_and_where(is(Column::State, State::Deleted))
        .to_owned()
}
