//! Which drafts were named in a reminder, and which of those the cleanup may trash.
//!
//! A reminder sets a draft's `delete_at`. To *spare* a draft clears that, so that it takes another
//! reminder to trash it.

use chrono::TimeDelta;
use sea_orm::{UpdateMany, sea_query::ExprTrait};

use super::{is_unfinished, parts};
use crate::{
    clock::Time,
    content::{
        entities::{
            draft_part,
            note::{ActiveModel, Column, Entity},
        },
        notes::{NoteId, State, store::next_revision},
    },
    db::prelude::*,
    error::Result,
    ids::{ChannelId, Ts, UserId},
    outbox::{self, Key},
    slack::ts_at,
    workspace::preferences,
};

#[derive(DerivePartialModel)]
#[sea_orm(entity = "Entity")]
pub struct Unfinished {
    pub id: NoteId,
    pub author: UserId,
    pub dm: ChannelId,
    pub thread_ts: Ts,
    #[sea_orm(from_expr = "parts::first_excerpt()")]
    pub excerpt: String,
}

/// The drafts of everyone who wants reminders, by author and then oldest first.
pub async fn unfinished(db: &Conn) -> Result<Vec<Unfinished>> {
    let drafts = Entity::find()
        .filter(is_unfinished())
        .filter(is(Column::State, State::Draft))
        .filter(preferences::wants_reminders(col(Column::Author)))
        .order_by_asc(Column::Author)
        .order_by_asc(Column::ThreadTs);
    db.fetch_all("read the unfinished drafts", drafts.read_partial())
        .await
}

/// Records on each draft the key of the message that names it, and what that message says.
pub async fn record(
    db: &Conn,
    named: Vec<(NoteId, Key)>,
    reminded_at: Time,
    delete_at: Option<Time>,
) -> Result<()> {
    let rows = named.into_iter().map(|(id, reminder)| ActiveModel {
        id: Set(id),
        reminder: Set(Some(reminder)),
        ..Default::default()
    });
    let update = UpdateRows::by([Column::Id], rows)
        .set(Column::RemindedAt, reminded_at)
        .set(Column::DeleteAt, delete_at)
        .only_if(is(Column::State, State::Draft));
    db.execute("record the reminders", update).await?;
    Ok(())
}

/// A draft whose announced time of deletion has come.
#[derive(DerivePartialModel)]
#[sea_orm(entity = "Entity")]
pub struct Warned {
    pub id: NoteId,
    pub author: UserId,
    pub dm: ChannelId,
    pub thread_ts: Ts,
    pub reminded_at: Time,
}

/// Only the drafts whose reminder was delivered at least `notice` ago.
pub async fn warned(db: &Conn, notice: TimeDelta) -> Result<Vec<Warned>> {
    let drafts = Entity::find()
        .filter(is_unfinished())
        .filter(is_warned(notice));
    db.fetch_all("read the drafts to clean up", drafts.read_partial())
        .await
}

fn is_warned(notice: TimeDelta) -> Condition {
    Condition::all()
        .add(is(Column::State, State::Draft))
        .add(col(Column::DeleteAt).lte(now()))
        .add(preferences::wants_reminders(col(Column::Author)))
        .add(outbox::was_sent_by(col(Column::Reminder), ago(notice)))
}

/// Whether the author was erased since the reminder. If not, an erasure now waits for `tx`.
pub async fn is_author_erased(tx: &Tx, draft: &Warned) -> Result<bool> {
    let not_erased = tx.not_erased_since(&draft.author, draft.reminded_at);
    tx.fetch_one("check for an erasure", scalar(not_erased.not()))
        .await
}

/// Tells whether it trashed the draft. It checks again whatever may have changed since [`warned`].
pub async fn trash(db: &Conn, draft: &Warned, notice: TimeDelta) -> Result<bool> {
    let deleted_since = draft_part::Column::GoneAt.gte(draft.reminded_at);
    let written_since = draft_part::Column::Version.gte(ts_at(draft.reminded_at));
    let changed_part = Condition::all()
        .add(draft_part::Column::Note.eq(draft.id))
        .add(deleted_since.or(written_since));
    let trash = Entity::update_many()
        .col_expr(Column::State, literal(State::Trashed))
        .col_expr(Column::DroppedAt, now())
        .col_expr(Column::Revision, next_revision())
        .filter(has_same_reminder(draft))
        .filter(is_warned(notice))
        .filter(exists(draft_part::Entity, changed_part).not());
    Ok(db.execute("trash a draft", trash).await? > 0)
}

/// Spares one draft, unless a newer reminder has named it meanwhile.
pub fn spare(draft: &Warned) -> Write {
    clear_deletion().filter(has_same_reminder(draft)).into()
}

pub fn spare_all_of(author: &UserId) -> Write {
    clear_deletion()
        .filter(Column::Author.eq(author))
        .filter(is(Column::State, State::Draft))
        .into()
}

pub fn spare_all() -> Write {
    clear_deletion()
        .filter(is_unfinished())
        .filter(Column::DeleteAt.is_not_null())
        .into()
}

fn clear_deletion() -> UpdateMany<Entity> {
    Entity::update_many().col_expr(Column::DeleteAt, Expr::null())
}

fn has_same_reminder(draft: &Warned) -> Condition {
    Condition::all()
        .add(Column::Id.eq(draft.id))
        .add(Column::RemindedAt.eq(draft.reminded_at))
}
