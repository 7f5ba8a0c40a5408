//! A shared note's copy in a tech channel: how the outbox knows it, and taking it back.

use super::{Note, NoteId, Writing, store};
use crate::{
    db::Write,
    error::Result,
    home,
    outbox::{self, Key, Subject},
    slack::{File, markup::Markdown},
    workspace::{Ctx, people},
};

/// The kind of outbox key of a copy's first message. The note's id follows it.
pub const KEY_KIND: &str = "share";
/// The kind of [`main_subject`].
pub const MAIN_SUBJECT: &str = "note";
/// The kind of [`pages_subject`].
pub const PAGES_SUBJECT: &str = "note-pages";

/// The note whose copy begins with the message of this key, if it is such a message.
pub fn note_of(key: &Key) -> Option<NoteId> {
    if key.kind() != KEY_KIND {
        return None;
    }
    key.to_string().split(':').nth(1)?.parse().ok()
}

/// The subject of the first message and of the files, which stay through edits.
pub fn main_subject(id: NoteId) -> Subject {
    Subject::new(MAIN_SUBJECT, id)
}

/// The subject of the messages that continue a long note, which an edit replaces.
pub fn pages_subject(id: NoteId) -> Subject {
    Subject::new(PAGES_SUBJECT, id)
}

/// The writes that delete a note's copy from Slack, with its pages and files.
pub fn retract(id: NoteId) -> [Write; 2] {
    outbox::retract(&[main_subject(id), pages_subject(id)])
}

/// Makes a note private again, and puts back what was left out of it. The `consequences` are
/// committed only together with that.
pub async fn unshare(ctx: &Ctx, note: &Note, mut consequences: Vec<Write>) -> Result<()> {
    consequences.extend(retract(note.id));
    let mut whole = None;
    if note.left_out().is_some() {
        let (body, files) = note.whole();
        whole = Some(with_parts(ctx, note, body, files).await?);
    }
    store::unshare(ctx, note, whole.as_ref(), consequences).await?;
    home::refresh(ctx, &note.author);
    Ok(())
}

/// The note after quotes or files were left out or put back. Its title, excerpt and tags are
/// derived again, since they may have come from those.
pub async fn with_parts(
    ctx: &Ctx,
    note: &Note,
    body: Markdown,
    files: Vec<File>,
) -> Result<Writing> {
    let is_unchanged = body == note.body && files == note.files.0;
    let (whole_body, _) = note.whole();
    let names = people::names(ctx, &whole_body.mentions()).await?;
    let writing = Writing::new(body, files, names.clone());
    if is_unchanged {
        return Ok(Writing {
            title: note.title.clone(),
            tags: note.tags.0.clone(),
            ..writing
        });
    }
    Ok(writing.replacing(note, &names))
}
