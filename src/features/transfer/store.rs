//! The statements of imports and exports. Imported notes are added by
//! [`content::notes::store`](crate::content::notes::store).

use sea_orm::{Select, sea_query::ExprTrait};

use crate::{
    clock::Time,
    content::{
        entities::note::{Column, Entity},
        notes::{Note, NoteId, State},
    },
    db::prelude::*,
    error::Result,
    ids::UserId,
};

const NOTES_IN_A_PAGE: u64 = 200;

/// Everyone who has a finished note.
pub async fn authors(db: &Conn) -> Result<Vec<UserId>> {
    let authors = finished().select_only().column(Column::Author).distinct();
    db.fetch_all("list the authors of notes", authors.read_tuple())
        .await
}

/// The author's next finished notes, oldest first. `after` is the last note of the page before.
pub async fn page_of_notes(
    db: &Conn,
    author: &UserId,
    after: Option<(Time, NoteId)>,
) -> Result<Vec<Note>> {
    let mut page = finished()
        .filter(Column::Author.eq(author))
        .order_by_asc(Column::FinishedAt)
        .order_by_asc(Column::Id)
        .limit(NOTES_IN_A_PAGE);
    if let Some((finished_at, id)) = after {
        let position = Expr::tuple([col(Column::FinishedAt), col(Column::Id)]);
        page = page.filter(position.gt(Expr::tuple([Expr::val(finished_at), Expr::val(id)])));
    }
    db.fetch_all("read notes to export", page.read_partial())
        .await
}

/// The author's finished notes that have one of these ids.
pub async fn notes_among(
    db: &Conn,
    author: &UserId,
    ids: impl IntoIterator<Item = NoteId>,
) -> Result<Vec<Note>> {
    let notes = finished()
        .filter(one_of(Column::Id, ids))
        .filter(Column::Author.eq(author));
    db.fetch_all("read exported notes", notes.read_partial())
        .await
}

fn finished() -> Select<Entity> {
    Entity::find().filter(is(Column::State, State::Done))
}

/// Commits the `writes` that defer a person's job, and tells whether it did. It does not if they
/// were erased since they asked. A later erasure finds the job and deletes it.
pub async fn start_job(db: &Db, person: &UserId, asked_at: Time, writes: &[Write]) -> Result<bool> {
    db.transaction("start an import or export", |tx| async move {
        let not_erased = scalar::<bool>(tx.not_erased_since(person, asked_at));
        if !tx.fetch_one("check for an erasure", not_erased).await? {
            return Ok(false);
        }
        for write in writes {
            tx.execute("start an import or export", write.clone())
                .await?;
        }
        Ok(true)
    })
    .await
}
