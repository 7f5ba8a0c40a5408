//! A finished note's menu: edit, unshare and delete.

use super::{drafts, edit_form, share, views};
use crate::{
    content::notes::{
        self, Note, NoteId, Writing, shared_copy, sources::Sources, store::Edit, views::MenuItem,
    },
    error::Result,
    home,
    ingress::{Ack, Click, Submission},
    refusal,
    slack::{Content, File, markup::Markdown},
    t,
    workspace::{Ctx, Person, people},
};

pub async fn menu(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let (item, id) = parse_choice(&click.value).ok_or_else(|| refusal!("error-stale"))?;
    let note = notes::store::own_finished(&ctx.db, &person.id, id).await?;
    match item {
        MenuItem::Edit => Ok(Ack::Open(edit_form::form(person.locale, &note)?)),
        MenuItem::Unshare => {
            shared_copy::unshare(&ctx, &note, Vec::new()).await?;
            Ok(Ack::Done)
        }
        MenuItem::Delete => Ok(Ack::Open(edit_form::delete_form(person.locale, &note))),
    }
}

fn parse_choice(value: &str) -> Option<(MenuItem, NoteId)> {
    let (item, id) = value.split_once(' ')?;
    Some((item.parse().ok()?, id.parse().ok()?))
}

pub async fn save(ctx: Ctx, person: Person, submission: Submission) -> Result<Ack> {
    let modal = &submission.modal;
    let id = edit_form::note_of(&modal.metadata).ok_or_else(|| refusal!("error-stale"))?;
    let note = notes::store::own_finished(&ctx.db, &person.id, id).await?;
    let body = edit_form::edited_body(&modal.form, &note.body);
    if body == note.body {
        return Ok(Ack::Done);
    }
    if modal.metadata != edit_form::metadata(&note) {
        return Err(refusal!("note-changed-meanwhile"));
    }
    let edit = Edit {
        writing: prepare(&ctx, &note, body, note.files.0.clone()).await?,
        sources: note.sources().map(|sources| Sources {
            rewritten: true,
            ..sources.clone()
        }),
        left_out: note.left_out().cloned(),
    };
    apply(&ctx, &person, &note, edit).await?;
    Ok(Ack::Done)
}

/// Checks that a note may get this text and these files, and derives the rest from them.
pub async fn prepare(ctx: &Ctx, note: &Note, body: Markdown, files: Vec<File>) -> Result<Writing> {
    if let Some(channel) = &note.share_channel {
        share::refuse_if_external(ctx, channel).await?;
    }
    let mentioned_before = note.body.mentions();
    let (writing, old_names) = tokio::try_join!(
        Writing::read(ctx, body, files),
        people::names(ctx, &mentioned_before)
    )?;
    Ok(writing.replacing(note, &old_names))
}

/// Gives a note, its shared copy and its card new contents.
pub async fn apply(ctx: &Ctx, author: &Person, note: &Note, edit: Edit) -> Result<()> {
    let mut updates = share::update_copy(ctx, author, note, &edit.writing);
    let card = views::saved(author.locale, note.id, &edit.writing);
    updates.extend(drafts::update_card(note, card));
    notes::store::edit(ctx, note, edit, updates).await?;
    home::refresh(ctx, &author.id);
    Ok(())
}

pub async fn delete(ctx: Ctx, person: Person, submission: Submission) -> Result<Ack> {
    let note = notes::store::own_finished(&ctx.db, &person.id, submission.modal.parse()?).await?;
    let mut updates = Vec::from(shared_copy::retract(note.id));
    let card = Content::words(&t!(person.locale, "note-deleted"));
    updates.extend(drafts::update_card(&note, card));
    notes::store::delete(&ctx, &note, updates).await?;
    home::refresh(&ctx, &person.id);
    Ok(Ack::Done)
}
