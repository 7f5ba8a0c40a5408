//! Starting and restoring drafts, and finding the note of a thread.

use sea_orm::sea_query::ExprTrait;

use super::parts;
use crate::{
    clock::Time,
    content::{
        entities::note::{ActiveModel, Column, Entity},
        notes::{
            Note, NoteId, State,
            store::{TRASH_KEPT_FOR, next_revision},
        },
    },
    db::prelude::*,
    error::Result,
    ids::{ChannelId, Ts, UserId},
    outbox::Key,
    slack::time_of,
};

/// The most notes that one deleted message is traced to. There can be several only among notes that
/// record no sources.
const MAX_NOTES_TRACED: u64 = 5;

pub struct NewDraft<'a> {
    pub author: &'a UserId,
    pub dm: &'a ChannelId,
    pub root: &'a Ts,
    pub card: Option<Key>,
    /// The time of the message or click that starts it, or `None` for now. Nothing is stored for an
    /// author who was erased since.
    pub asked_at: Option<Time>,
}

/// Does nothing if the thread has a note already.
pub fn insert(draft: NewDraft) -> Write {
    let row = ActiveModel {
        id: Set(NoteId::of_thread(draft.author, draft.root)),
        author: Set(draft.author.clone()),
        state: Set(State::Draft),
        dm: Set(Some(draft.dm.clone())),
        thread_ts: Set(Some(draft.root.clone())),
        card: Set(draft.card),
        ..Default::default()
    };
    let insert = Insert::one(row).set(Column::CreatedAt, now()).or_ignore();
    let asked_at = draft.asked_at.map_or_else(now, Expr::val);
    Write::from(insert).unless_erased_since(draft.author, asked_at)
}

/// Takes a draft out of the trash, unless its time there is over.
pub fn restore(id: NoteId, author: &UserId) -> Write {
    Entity::update_many()
        .col_expr(Column::State, literal(State::Draft))
        .col_expr(Column::DroppedAt, Expr::null())
        .col_expr(Column::DeleteAt, Expr::null())
        .col_expr(Column::Revision, next_revision())
        .filter(Column::Id.eq(id))
        .filter(Column::Author.eq(author))
        .filter(is(Column::State, State::Trashed))
        .filter(col(Column::DroppedAt).gte(ago(TRASH_KEPT_FOR)))
        .into()
}

/// [`restore`], for a draft in which its author wrote after the reminder. An unknown time restores
/// nothing.
pub fn restore_if_reminded_before(id: NoteId, author: &UserId, written_at: Option<Time>) -> Write {
    restore(id, author).only_if(Column::RemindedAt.lt(written_at))
}

/// Counts an edit or deletion in a draft's thread as a revision, so that a Done which read the
/// thread before it reads again. Returns false if the draft is finished or discarded already.
pub async fn record_thread_change(db: &Conn, id: NoteId) -> Result<bool> {
    let revise = Entity::update_many()
        .col_expr(Column::Revision, next_revision())
        .filter(Column::Id.eq(id))
        .filter(is_any(Column::State, [State::Draft, State::Trashed]));
    Ok(db.execute("revise a draft", revise).await? > 0)
}

/// How far the note of a thread has come.
#[derive(FromQueryResult)]
pub struct Progress {
    pub state: State,
    /// When it was finished, trashed or discarded.
    pub closed_at: Option<Time>,
    /// The message whose words Home shows for the draft.
    pub first_part: Option<Ts>,
}

pub async fn progress(db: &Conn, id: NoteId) -> Result<Option<Progress>> {
    let closed_at = coalesce([col(Column::FinishedAt), col(Column::DroppedAt)]);
    let query = Entity::find_by_id(id)
        .select_only()
        .column(Column::State)
        .expr_as(closed_at, "closed_at")
        .expr_as(parts::first_ts(), "first_part");
    db.fetch_optional("read a draft's state", query.read_as())
        .await
}

/// The finished notes that were made from a message, for when its thread is not known. A note that
/// records no sources is counted if it was being written at the time.
pub async fn notes_made_from(db: &Conn, dm: &ChannelId, ts: &Ts) -> Result<Vec<Note>> {
    // Null for a note without sources.
    let names_it = Column::Sources.contains(format!(r#""ts":"{ts}""#));
    let finished_later = Column::FinishedAt.gte(time_of(ts));
    let notes = Entity::find()
        .filter(Column::Dm.eq(dm))
        .filter(Column::ThreadTs.lte(ts))
        .filter(is(Column::State, State::Done))
        .filter(coalesce([names_it, finished_later]))
        .order_by_desc(Column::ThreadTs)
        .limit(MAX_NOTES_TRACED);
    db.fetch_all("find a message's note", notes.read_partial())
        .await
}
