//! Erasing a person's notes, and pruning what is past its time. Each write is repeated until it
//! changes no row.

use chrono::TimeDelta;
use sea_orm::sea_query::{ExprTrait, SelectStatement, UnionType};

use super::is_unfinished;
use crate::{
    content::{
        TOMBSTONES_KEPT_FOR,
        entities::{
            draft_part,
            note::{Column, Entity},
        },
        notes::{
            State, shared_copy,
            store::{TRASH_KEPT_FOR, empty},
        },
    },
    db::prelude::*,
    ids::UserId,
    outbox::{self, Subject},
};

/// Smaller than other batches, since a note can be large.
const NOTES_IN_A_BATCH: u64 = 500;
const PARTS_IN_A_BATCH: u64 = 1000;

/// Their shared copies are deleted from Slack too. The notes go last, since they lead to the rest.
pub fn erase_author(author: &UserId) -> Vec<Write> {
    let mut writes = Vec::from(outbox::retract_in_batches(copy_subjects(author)));
    writes.push(delete_parts_of(author));
    writes.push(delete_notes_of(author));
    writes
}

/// The outbox subjects of every copy that the author may have shared.
fn copy_subjects(author: &UserId) -> SelectStatement {
    let of_kind = |kind| {
        Entity::find()
            .select_only()
            .expr(Subject::expr(kind, col(Column::Id)))
            .filter(Column::Author.eq(author))
            .into_query()
    };
    let mut subjects = of_kind(shared_copy::MAIN_SUBJECT);
    subjects.union(UnionType::All, of_kind(shared_copy::PAGES_SUBJECT));
    subjects
}

/// Goes by their DM, which also finds the deletions that belong to no note.
fn delete_parts_of(author: &UserId) -> Write {
    let key = [draft_part::Column::Dm, draft_part::Column::Ts];
    let dms = select(Column::Dm, Column::Author.eq(author));
    let batch = draft_part::Entity::find()
        .select_only()
        .columns(key)
        .filter(draft_part::Column::Dm.in_subquery(dms))
        .limit(PARTS_IN_A_BATCH);
    draft_part::Entity::delete_many()
        .filter(Expr::tuple(key.map(col)).in_subquery(batch.into_query()))
        .into()
}

fn delete_notes_of(author: &UserId) -> Write {
    let mut batch = select(Column::Id, Column::Author.eq(author));
    batch.limit(NOTES_IN_A_BATCH);
    Entity::delete_many()
        .filter(Column::Id.in_subquery(batch))
        .into()
}

pub fn prune() -> [Write; 3] {
    let expired_trash = empty().filter(dropped(State::Trashed, TRASH_KEPT_FOR));
    let tombstones = Entity::delete_many().filter(dropped(State::Deleted, TOMBSTONES_KEPT_FOR));
    [expired_trash.into(), tombstones.into(), prune_parts()]
}

/// The notes that have been in `state` for longer than `age`.
fn dropped(state: State, age: TimeDelta) -> Condition {
    Condition::all()
        .add(is_unfinished())
        .add(is(Column::State, state))
        .add(col(Column::DroppedAt).lt(ago(age)))
}

/// A part stays as long as its draft, and a deletion without a draft as long as a tombstone.
fn prune_parts() -> Write {
    let its_draft = Condition::all()
        .add(col(Column::Id).eq(col(draft_part::Column::Note)))
        .add(is_any(Column::State, [State::Draft, State::Trashed]));
    let is_obsolete = if_else(
        draft_part::Column::Note.is_null(),
        col(draft_part::Column::GoneAt).lt(ago(TOMBSTONES_KEPT_FOR)),
        exists(Entity, its_draft).not(),
    );
    draft_part::Entity::delete_many().filter(is_obsolete).into()
}
