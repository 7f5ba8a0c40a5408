//! Messages to a note's author that quote it: an export, a reminder, or the notice of its removal.
//!
//! A parked message keeps its text until an admin retries it. It is cancelled when the note is
//! edited or deleted, so that it does not keep what the author took back.

use sea_orm::sea_query::{BinOper, ExprTrait};

use crate::{
    content::{
        entities::note::{Column, Entity},
        notes::{NoteId, State},
    },
    db::prelude::*,
    outbox::{self, ParkedColumns},
};

/// The job that sends the reminders, and its schedule.
pub const REMINDER_JOB: &str = "til-reminder";
/// The schedule of a person's export has this name, followed by a colon and their id.
pub const EXPORT_SCHEDULE: &str = "export";
/// The kind of outbox key of a removal's notice. The note's id and a colon follow it.
pub const REMOVAL_KEY_KIND: &str = "removed";

/// Cancels the parked messages that quote this note.
pub(super) fn cancel_parked(id: NoteId) -> Write {
    outbox::cancel_parked_where(|message| {
        exists(Entity, Column::Id.eq(id).and(is_quoted_by(message)))
    })
}

/// Cancels the messages that were still on their way when their note changed, and have been parked
/// since.
pub fn prune() -> Write {
    outbox::cancel_parked_where(|message| {
        let was_deleted = is(Column::State, State::Deleted)
            .and(col(Column::DroppedAt).gte(message.queued_at.clone()));
        let was_edited = col(Column::UpdatedAt).gte(message.queued_at.clone());
        exists(
            Entity,
            was_deleted.or(was_edited).and(is_quoted_by(message)),
        )
    })
}

/// In a query on `notes`, whether the message may hold some of the note's text.
fn is_quoted_by(message: &ParkedColumns) -> Expr {
    let key_is_like = |pattern: Expr| message.key.clone().binary(BinOper::Like, pattern);

    let is_export = key_is_like(Expr::val(format!("run:{EXPORT_SCHEDULE}:%")))
        .and(col(Column::FinishedAt).lte(message.queued_at.clone()));
    // The pattern also matches the pages that continue a reminder in its thread.
    let is_reminder = key_is_like(Expr::val(format!("%run:{REMINDER_JOB}:%")))
        .and(Column::Reminder.is_not_null());
    let start_of_notice = concat(
        Expr::val(format!("{REMOVAL_KEY_KIND}:")),
        col(Column::Id).cast_as("TEXT"),
    );
    let is_notice = key_is_like(concat(start_of_notice, literal(":%")));

    col(Column::Author)
        .eq(message.recipient.clone())
        .and(is_export.or(is_reminder).or(is_notice))
}
