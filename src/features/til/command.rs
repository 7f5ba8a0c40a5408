//! The `/til` command.

use std::sync::Arc;

use super::{drafts, views};
use crate::{
    content::notes::{NoteId, Writing, store::NewNotes, views::offer_to_save},
    error::Result,
    home,
    ingress::{Ack, Click, Command},
    slack::{Content, blocks, markup::Markdown},
    t,
    workspace::{Ctx, Person},
};

/// `/til TEXT` saves a note. `/til` alone starts a draft.
pub async fn write(
    ctx: Ctx,
    person: Person,
    command: Command,
    new_notes: Arc<NewNotes>,
) -> Result<Ack> {
    if command.text.trim().is_empty() {
        drafts::send_opener(&ctx, &person, &command.trigger).await?;
        return Ok(Ack::words(t!(person.locale, "draft-opened-elsewhere")));
    }
    let id = NoteId::of(&person.id, &command.trigger);
    let saved = save(&ctx, &new_notes, &person, id, &command.text).await?;
    Ok(Ack::Tell(saved))
}

pub async fn help(_: Ctx, person: Person, command: Command) -> Result<Ack> {
    let mut help = vec![blocks::section(&t!(person.locale, "til-help"))];
    help.extend(offer_to_save(&person, &command));
    let summary = t!(person.locale, "til-help-summary");
    Ok(Ack::Tell(Content::new(&summary, help)))
}

/// The button of [`offer_to_save`], whose value is the text.
pub async fn save_offered(
    ctx: Ctx,
    person: Person,
    click: Click,
    new_notes: Arc<NewNotes>,
) -> Result<Ack> {
    // The id comes from the offer rather than the click, so that a double click saves one note.
    let offer = match &click.message {
        Some(message) => &message.ts,
        None => &click.at,
    };
    let id = NoteId::of(&person.id, format_args!("offer {offer} {}", click.value));
    let saved = save(&ctx, &new_notes, &person, id, &click.value).await?;
    Ok(Ack::Replace(saved))
}

/// Returns the confirmation to show.
async fn save(
    ctx: &Ctx,
    new_notes: &NewNotes,
    person: &Person,
    id: NoteId,
    mrkdwn: &str,
) -> Result<Content> {
    let writing = Writing::read(ctx, Markdown::from_mrkdwn(mrkdwn.trim()), Vec::new()).await?;
    new_notes.add(ctx, id, person, &writing).await?;
    home::refresh_unhurried(ctx, &person.id);
    Ok(views::saved(person.locale, id, &writing))
}
