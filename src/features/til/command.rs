//! `/til`

use super::{NoteId, Writing, drafts, offer_to_save, store, views};
use crate::{
    error::Result,
    home,
    ingress::{Ack, Click, Command},
    slack::{Content, blocks, markup::Markdown},
    t,
    workspace::{Ctx, Person},
};

pub async fn write(ctx: Ctx, person: Person, command: Command) -> Result<Ack> {
    if command.text.trim().is_empty() {
        drafts::open(&ctx, &person, &command.trigger).await?;
        return Ok(Ack::words(t!(person.locale, "draft-opened-elsewhere")));
    }
    let id = NoteId::of(&person.id, &command.trigger);
    save(&ctx, &person, id, &command.text).await.map(Ack::Tell)
}

pub async fn help(_: Ctx, person: Person, command: Command) -> Result<Ack> {
    let mut help = vec![blocks::section(&t!(person.locale, "til-help"))];
    help.extend(offer_to_save(&person, &command));
    Ok(Ack::Tell(Content::new(
        &t!(person.locale, "til-help-summary"),
        help,
    )))
}

pub async fn save_offered(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    // By the offer rather than the click, so that a double click saves one note.
    let offer = click
        .message
        .as_ref()
        .map_or(&click.at, |message| &message.ts);
    let id = NoteId::of(&person.id, format_args!("offer {offer} {}", click.value));
    save(&ctx, &person, id, &click.value)
        .await
        .map(Ack::Replace)
}

async fn save(ctx: &Ctx, person: &Person, id: NoteId, mrkdwn: &str) -> Result<Content> {
    let writing = Writing::read(ctx, Markdown::from_mrkdwn(mrkdwn.trim()), Vec::new()).await?;
    store::add(ctx, id, person, &writing).await?;
    home::refresh_unhurried(ctx, &person.id);
    Ok(views::saved(person.locale, id, &writing))
}
