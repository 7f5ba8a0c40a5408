//! A finished note whose thread changes.
//!
//! The note does not follow by itself, since a message can also vanish for reasons that are not its
//! author's. The bot says what happened, and offers to update the note.

use std::fmt::Display;

use super::{edit_form, editor, store, thread, views};
use crate::{
    content::notes::{
        self, Note, NoteId,
        left_out::{self, LeftOut},
        sources::{self, Source, Sources},
    },
    error::Result,
    ids::{ChannelId, FileId, Ts},
    ingress::{Ack, Click},
    outbox::{self, Key},
    refusal,
    slack::{File, Message, markup::Markdown, time_of, ts_at},
    t,
    workspace::{Ctx, Person, Role, people},
};

/// For an event about a message in a finished note's thread. It may only say that a link has
/// unfurled, which is no change.
pub async fn on_edited(ctx: &Ctx, author: &Person, id: NoteId, message: &Message) -> Result<()> {
    let Some(note) = notes::store::find_own(&ctx.db, &author.id, id).await? else {
        return Ok(());
    };
    let Some(source) = find_source(&note, message) else {
        return Ok(());
    };
    let is_lost = |id: &&FileId| sources::attachments(message).all(|file| file.id != **id);
    let lost_files = source.files.iter().filter(is_lost).count();
    if *message.version() <= source.version && lost_files == 0 {
        return Ok(());
    }
    let change = format!("{}:{}:{lost_files}", message.ts, message.version());
    offer_to_follow(ctx, author, &note, change).await
}

/// For a deleted message that was in no draft.
pub async fn on_deleted(ctx: &Ctx, dm: &ChannelId, ts: &Ts) -> Result<()> {
    for note in store::drafts::notes_made_from(&ctx.db, dm, ts).await? {
        let mut known = people::known(ctx, std::slice::from_ref(&note.author)).await?;
        let author = known
            .remove(&note.author)
            .unwrap_or_else(|| people::stand_in(ctx, &note.author, Role::Guest));
        offer_to_follow(ctx, &author, &note, ts).await?;
    }
    Ok(())
}

/// What the note took from this message, if it is one of its sources.
fn find_source(note: &Note, message: &Message) -> Option<Source> {
    if let Some(sources) = note.sources() {
        let mut sources = sources.messages.iter();
        return sources.find(|source| source.ts == message.ts).cloned();
    }
    // A note from tilbot 0.1.0 records no sources. It has whatever was there when it was finished.
    let finished_at = note.finished_at?;
    let was_there = time_of(&message.ts) <= Some(finished_at);
    was_there.then(|| Source {
        ts: message.ts.clone(),
        version: ts_at(finished_at),
        files: message.files.iter().map(|file| file.id.clone()).collect(),
    })
}

/// Sends one offer for each `change`, however often its event comes.
async fn offer_to_follow(
    ctx: &Ctx,
    author: &Person,
    note: &Note,
    change: impl Display,
) -> Result<()> {
    let Some((dm, root)) = note.thread() else {
        return Ok(());
    };
    let key = Key::new("changed", format_args!("{}:{change}", note.id));
    let offer = outbox::Message::post(key, &author.id, views::thread_changed(author.locale, note))
        .in_dm(dm)
        .in_thread(root)
        .unless_erased_since(note.finished_at.unwrap_or(author.as_of));
    outbox::send(ctx, [offer]).await
}

/// The offer's button. The thread never overwrites what was done in the editor: such a note only
/// loses its deleted files, and opens for editing.
pub async fn follow_thread(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let note = notes::store::own_finished(&ctx.db, &person.id, click.parse()?).await?;
    let messages = thread::read_messages(&ctx, &note).await?;
    let mut messages = messages.unwrap_or_default();
    messages.retain(|message| find_source(&note, message).is_some());
    if messages.iter().any(|message| message.unreadable) {
        return Err(refusal!("draft-unreadable"));
    }

    let mut body = Markdown::join(messages.iter().map(Message::markdown));
    let mut files = thread::files_in(&messages);
    let mut left_out = leave_out_unshared(&note, &mut body, &mut files);
    let rewritten = match note.sources() {
        Some(sources) => sources.rewritten,
        None => note.updated_at.is_some(),
    };
    if rewritten {
        body = note.body.clone();
        left_out.quotes = note.left_out().cloned().unwrap_or_default().quotes;
    }
    if body.is_empty() && files.is_empty() {
        return Ok(Ack::Open(edit_form::delete_form(person.locale, &note)));
    }

    let edit = notes::store::Edit {
        writing: editor::prepare(&ctx, &note, body, files).await?,
        sources: Some(Sources {
            rewritten,
            ..Sources::of(&messages)
        }),
        left_out: left_out.if_any(),
    };
    editor::apply(&ctx, &person, &note, edit).await?;
    if rewritten {
        let note = notes::store::own_finished(&ctx.db, &person.id, note.id).await?;
        return Ok(Ack::Open(edit_form::form(person.locale, &note)?));
    }
    Ok(Ack::words(t!(person.locale, "thread-followed")))
}

/// Takes out each quote and file that a shared note's readers do not have already.
fn leave_out_unshared(note: &Note, body: &mut Markdown, files: &mut Vec<File>) -> LeftOut {
    let quotes = left_out::forwards(&note.body);
    let is_shown = |id: &str| {
        quotes.iter().any(|forward| forward.place == id)
            || note.files.0.iter().any(|file| file.id.0 == id)
    };
    LeftOut::take(body, files, |id| note.share.is_some() && !is_shown(id))
}
