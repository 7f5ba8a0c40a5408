//! Every write of a note's text goes through here.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use chrono::TimeDelta;

use super::{Note, NoteId, Writing, after_done::Sources};
use crate::{
    cells,
    db::{Conn, Group, Json, Sql, erasure},
    error::Result,
    ids::{ChannelId, Ts, UserId},
    outbox::{self, Key},
    refusal, sql,
    workspace::{Ctx, Person},
};

pub use crate::content::notes::store::{Imported, TRASH_KEPT_FOR, find_own, import, own_finished}; // SHIM
/// Far longer than Slack sends an event again.
const TOMBSTONES_KEPT_FOR: TimeDelta = TimeDelta::days(7);

/// For a query on everyone's `notes`, as their index spells it.
pub(super) const UNFINISHED: &str = "state || '' <> 'done'";
/// A draft's first words, for a query on `notes`.
pub(super) const DRAFT_EXCERPT: &str = "coalesce((SELECT excerpt FROM draft_parts
     WHERE note = notes.id AND gone_at IS NULL AND excerpt <> '' ORDER BY ts LIMIT 1), '')";
/// For a query on `notes`.
pub(super) const REMINDERS_ON: &str =
    "NOT EXISTS (SELECT 1 FROM preferences WHERE person = notes.author AND NOT reminders)";

const EMPTIED: &str =
    "state = 'deleted', dropped_at = :now, title = '', excerpt = '', tags = '[]', files = '[]', body = '',
     sources = NULL, left_out = NULL, share = NULL, share_channel = NULL, share_ts = NULL, shared_at = NULL, revision = revision + 1";

/// `rest` follows `WHERE`.
pub async fn select(db: &Conn, rest: Sql) -> Result<Vec<Note>> {
    db.all(sql!(
        "SELECT id, author, state, revision, finished_at, updated_at, title, tags, dm, thread_ts, card, share,
             share_channel, share_ts, files, body, sources, left_out
         FROM notes WHERE $1",
        rest
    ))
    .await
}

// SHIM
impl crate::db::Row for Note {
    fn from_row(row: &sea_orm::QueryResult) -> anyhow::Result<Self> {
        Ok(sea_orm::FromQueryResult::from_query_result(row, "")?)
    }
}

/// For `SET`.
pub(super) fn text_columns(writing: &Writing) -> Sql {
    let Writing {
        title,
        excerpt,
        tags,
        files,
        body,
        ..
    } = writing;
    sql!(
        "(title, excerpt, tags, files, body) = ($1, $2, $3, $4, $5)",
        title,
        excerpt,
        Json(tags),
        Json(files),
        body
    )
}

struct Added {
    id: NoteId,
    cells: [Sql; 8],
    /// Set when some note of its group was not added.
    in_doubt: Arc<AtomicBool>,
}

/// Does nothing when a note with this id is already there.
pub(super) async fn add(ctx: &Ctx, id: NoteId, author: &Person, writing: &Writing) -> Result<()> {
    let Writing {
        title,
        excerpt,
        tags,
        files,
        body,
        ..
    } = writing;
    let cells = cells![
        id,
        author.id,
        title,
        excerpt,
        Json(tags),
        Json(files),
        body,
        author.as_of
    ];
    let insert = async |mut notes: Vec<Added>| {
        // In one order, so that two pods with the same notes cannot deadlock.
        notes.sort_by_key(|note| note.id);
        let (rows, doubts): (Vec<_>, Vec<_>) = notes
            .into_iter()
            .map(|note| (note.cells, note.in_doubt))
            .unzip();
        let insert = sql!(
            "INSERT INTO notes (id, author, title, excerpt, tags, files, body, state, created_at, finished_at)
             SELECT column1, column2, column3, column4, column5, column6, column7, 'done', :now, :now
             FROM $1 AS given WHERE $2 ON CONFLICT DO NOTHING",
            Sql::table(rows),
            erasure::none_since(sql!("column2"), sql!("column8"))
        );
        let some_skipped = ctx.db.run(insert).await? < doubts.len() as u64;
        doubts
            .iter()
            .for_each(|in_doubt| in_doubt.store(some_skipped, Ordering::Relaxed));
        Ok(())
    };
    let in_doubt = Arc::<AtomicBool>::default();
    ctx.part::<Group<Added>>()
        .join(
            Added {
                id,
                cells,
                in_doubt: in_doubt.clone(),
            },
            insert,
        )
        .await?;
    if in_doubt.load(Ordering::Relaxed) {
        author.refuse_if_erased(ctx).await
    } else {
        Ok(())
    }
}

/// `asked_at` is the time of the message or click that opens it. Guarded by `:changed`.
pub(super) fn open_draft(
    author: &UserId,
    dm: &ChannelId,
    root: &Ts,
    card: Option<&Key>,
    asked_at: Sql,
) -> Sql {
    sql!(
        "INSERT INTO notes (id, author, state, created_at, dm, thread_ts, card)
         SELECT $1, $2, 'draft', :now, $3, $4, $5 WHERE :changed AND $6 ON CONFLICT DO NOTHING",
        NoteId::of_thread(author, root),
        author,
        dm,
        root,
        card,
        erasure::none_since(author, asked_at)
    )
}

/// `condition` narrows which trashed draft comes back.
pub(super) fn restore(id: NoteId, author: &UserId, condition: Sql) -> Sql {
    sql!(
        "UPDATE notes SET state = 'draft', dropped_at = NULL, delete_at = NULL, revision = revision + 1
         WHERE id = $1 AND author = $2 AND state = 'trashed' AND dropped_at >= :now - $3 AND $4",
        id,
        author,
        TRASH_KEPT_FOR,
        condition
    )
}

pub(super) async fn finish(
    ctx: &Ctx,
    draft: &Note,
    writing: &Writing,
    sources: Sources,
    also: Vec<Sql>,
) -> Result<bool> {
    let finish = sql!(
        "UPDATE notes SET $2, sources = $3, state = 'done', finished_at = :now,
             dropped_at = NULL, delete_at = NULL, revision = revision + 1
         WHERE id = $1 AND state IN ('draft', 'trashed')",
        draft.id,
        text_columns(writing),
        Json(sources)
    );
    outbox::commit_legacy(
        ctx,
        finish,
        also.into_iter().chain([forget_parts(draft.id)]),
    )
    .await
}

/// Deletes a note or discards a draft.
pub(super) async fn erase(ctx: &Ctx, note: &Note, mut also: Vec<Sql>) -> Result<()> {
    also.push(forget_parts(note.id));
    let erase = sql!(
        "UPDATE notes SET $1 WHERE id = $2 AND revision = $3",
        sql!(EMPTIED),
        note.id,
        note.revision
    );
    current(outbox::commit_legacy(ctx, erase, also).await?)
}

/// Refused if the note has changed since it was read, or is about to be erased.
pub(super) async fn change(ctx: &Ctx, note: &Note, columns: Sql, also: Vec<Sql>) -> Result<()> {
    let update = sql!(
        "UPDATE notes SET $1, revision = revision + 1 WHERE id = $2 AND revision = $3 AND $4",
        columns,
        note.id,
        note.revision,
        erasure::none_since(&note.author, sql!(":now"))
    );
    current(outbox::commit_legacy(ctx, update, also).await?)
}

fn current(changed: bool) -> Result<()> {
    if changed {
        Ok(())
    } else {
        Err(refusal!("note-changed-meanwhile"))
    }
}

fn forget_parts(id: NoteId) -> Sql {
    sql!("DELETE FROM draft_parts WHERE note = $1 AND :changed", id)
}

/// Their shared copies are deleted from Slack too.
pub(super) fn erase_author(author: &UserId) -> Vec<Sql> {
    let mut statements = Vec::from(super::share::take_back_all_of(author));
    statements.push(sql!(
        "DELETE FROM draft_parts WHERE (dm, ts) IN (
             SELECT dm, ts FROM draft_parts WHERE dm IN (SELECT dm FROM notes WHERE author = $1) LIMIT 1000)",
        author
    ));
    // Fewer than in other batches: a note can be large, and its terms go with it.
    statements.push(sql!(
        "DELETE FROM notes WHERE id IN (SELECT id FROM notes WHERE author = $1 LIMIT 500)",
        author
    ));
    statements
}

pub(super) fn prune() -> [Sql; 3] {
    let unfinished = sql!(UNFINISHED);
    [
        sql!(
            "UPDATE notes SET $1 WHERE $2 AND state = 'trashed' AND dropped_at < :now - $3",
            sql!(EMPTIED),
            unfinished,
            TRASH_KEPT_FOR
        ),
        sql!(
            "DELETE FROM notes WHERE $1 AND state = 'deleted' AND dropped_at < :now - $2",
            unfinished,
            TOMBSTONES_KEPT_FOR
        ),
        sql!(
            "DELETE FROM draft_parts WHERE CASE WHEN note IS NULL THEN gone_at < :now - $1
                 ELSE NOT EXISTS (SELECT 1 FROM notes WHERE id = note AND state IN ('draft', 'trashed')) END",
            TOMBSTONES_KEPT_FOR
        ),
    ]
}
