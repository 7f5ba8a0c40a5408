//! Every write of a note's text goes through here.

use chrono::TimeDelta;
use slack_morphism::{SlackChannelId, SlackTs, SlackUserId};

use super::{Note, NoteId, State, Writing};
use crate::{
    cells,
    clock::Time,
    db::{Conn, Group, Json, Sql},
    error::Result,
    outbox::{self, Key},
    refusal, sql,
    workspace::Ctx,
};

/// How long a draft that the cleanup removed can be restored.
pub const TRASH_KEPT_FOR: TimeDelta = TimeDelta::days(30);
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
     share = NULL, share_channel = NULL, share_ts = NULL, shared_at = NULL, revision = revision + 1";

/// `rest` follows `WHERE`.
pub async fn select(db: &Conn, rest: Sql) -> Result<Vec<Note>> {
    db.all(sql!(
        "SELECT id, author, state, revision, finished_at, updated_at, title, tags, dm, thread_ts, card, share,
             share_channel, share_ts, files, body
         FROM notes WHERE $1",
        rest
    ))
    .await
}

pub(super) async fn find_own(db: &Conn, author: &SlackUserId, id: NoteId) -> Result<Option<Note>> {
    let alive = sql!(
        "id = $1 AND author = $2 AND NOT (state = 'trashed' AND dropped_at < :now - $3)",
        id,
        author,
        TRASH_KEPT_FOR
    );
    Ok(select(db, alive).await?.pop())
}

/// Someone else's note is refused in the same words as one that does not exist.
pub async fn own_finished(db: &Conn, author: &SlackUserId, id: NoteId) -> Result<Note> {
    find_own(db, author, id).await?.filter(|note| note.state == State::Done).ok_or_else(|| refusal!("note-not-yours"))
}

fn text_columns(writing: &Writing) -> Sql {
    sql!("$1, $2, $3, $4, $5", writing.title, writing.excerpt, Json(&writing.tags), Json(&writing.files), writing.body)
}

struct Added {
    id: NoteId,
    cells: [Sql; 7],
}

/// Does nothing when a note with this id is already there.
pub(super) async fn add(ctx: &Ctx, id: NoteId, author: &SlackUserId, writing: &Writing) -> Result<()> {
    let Writing { title, excerpt, tags, files, body, .. } = writing;
    let cells = cells![id, author, title, excerpt, Json(tags), Json(files), body];
    let insert = async |mut notes: Vec<Added>| {
        // In one order, so that two pods with the same notes cannot deadlock.
        notes.sort_by_key(|note| note.id);
        let insert = sql!(
            "INSERT INTO notes (id, author, title, excerpt, tags, files, body, state, created_at, finished_at)
             SELECT *, 'done', :now, :now FROM $1 AS given WHERE TRUE ON CONFLICT DO NOTHING",
            Sql::table(notes.into_iter().map(|note| note.cells))
        );
        ctx.db.run(insert).await.map(drop)
    };
    ctx.part::<Group<Added>>().join(Added { id, cells }, insert).await
}

pub struct Imported {
    pub id: NoteId,
    pub finished_at: Time,
    pub updated_at: Option<Time>,
    pub writing: Writing,
}

/// Adds those of a few hundred notes that are not there, or were deleted, and tells how many that was.
pub async fn import(ctx: &Ctx, author: &SlackUserId, notes: &[Imported]) -> Result<usize> {
    if notes.is_empty() {
        return Ok(0);
    }
    let row = |Imported { id, finished_at, updated_at, writing }: &Imported| {
        let Writing { title, excerpt, tags, body, .. } = writing;
        cells![id, finished_at, updated_at, title, excerpt, Json(tags), body]
    };
    let insert = sql!(
        "INSERT INTO notes AS old (id, finished_at, updated_at, title, excerpt, tags, body, author, state, created_at)
         SELECT *, $2, 'done', column2 FROM $1 AS given WHERE TRUE
         ON CONFLICT (id) DO UPDATE SET state = 'done', dropped_at = NULL, revision = old.revision + 1,
             title = excluded.title, excerpt = excluded.excerpt, tags = excluded.tags, body = excluded.body
         WHERE old.state = 'deleted'",
        Sql::table(notes.iter().map(row)),
        author
    );
    Ok(ctx.db.run(insert).await? as usize)
}

/// Guarded by `:changed`.
pub(super) fn open_draft(author: &SlackUserId, dm: &SlackChannelId, root: &SlackTs, card: Option<&Key>) -> Sql {
    sql!(
        "INSERT INTO notes (id, author, state, created_at, dm, thread_ts, card)
         SELECT $1, $2, 'draft', :now, $3, $4, $5 WHERE :changed ON CONFLICT DO NOTHING",
        NoteId::of_thread(author, root),
        author,
        dm,
        root,
        card
    )
}

/// `condition` narrows which trashed draft comes back.
pub(super) fn restore(id: NoteId, author: &SlackUserId, condition: Sql) -> Sql {
    sql!(
        "UPDATE notes SET state = 'draft', dropped_at = NULL, delete_at = NULL, revision = revision + 1
         WHERE id = $1 AND author = $2 AND state = 'trashed' AND dropped_at >= :now - $3 AND $4",
        id,
        author,
        TRASH_KEPT_FOR,
        condition
    )
}

pub(super) async fn finish(ctx: &Ctx, draft: &Note, writing: &Writing, also: Option<Sql>) -> Result<bool> {
    let finish = sql!(
        "UPDATE notes SET (title, excerpt, tags, files, body) = ($2), state = 'done', finished_at = :now,
             dropped_at = NULL, delete_at = NULL, revision = revision + 1
         WHERE id = $1 AND state IN ('draft', 'trashed')",
        draft.id,
        text_columns(writing)
    );
    outbox::commit(ctx, finish, also.into_iter().chain([forget_parts(draft.id)])).await
}

pub(super) async fn rewrite(ctx: &Ctx, note: &Note, writing: &Writing, also: Vec<Sql>) -> Result<()> {
    let columns = sql!("(title, excerpt, tags, files, body) = ($1), updated_at = :now", text_columns(writing));
    change(ctx, note, columns, also).await
}

/// Deletes a note or discards a draft.
pub(super) async fn erase(ctx: &Ctx, note: &Note, mut also: Vec<Sql>) -> Result<()> {
    also.push(forget_parts(note.id));
    let erase = sql!("UPDATE notes SET $1 WHERE id = $2 AND revision = $3", sql!(EMPTIED), note.id, note.revision);
    current(outbox::commit(ctx, erase, also).await?)
}

/// Refused if the note has changed since it was read.
pub(super) async fn change(ctx: &Ctx, note: &Note, columns: Sql, also: Vec<Sql>) -> Result<()> {
    let update = sql!(
        "UPDATE notes SET $1, revision = revision + 1 WHERE id = $2 AND revision = $3",
        columns,
        note.id,
        note.revision
    );
    current(outbox::commit(ctx, update, also).await?)
}

fn current(changed: bool) -> Result<()> {
    if changed { Ok(()) } else { Err(refusal!("note-changed-meanwhile")) }
}

fn forget_parts(id: NoteId) -> Sql {
    sql!("DELETE FROM draft_parts WHERE note = $1 AND :changed", id)
}

/// Their shared copies are deleted from Slack too.
pub(super) fn erase_author(author: &SlackUserId) -> Vec<Sql> {
    let mut statements = Vec::from(super::share::take_back_all_of(author));
    statements.push(sql!("DELETE FROM draft_parts WHERE dm IN (SELECT dm FROM notes WHERE author = $1)", author));
    statements.push(sql!("DELETE FROM notes WHERE author = $1", author));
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
