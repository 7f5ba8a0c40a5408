//! A draft's buttons: start, finish, discard and restore.

use slack_morphism::SlackTriggerId;

use super::{Note, NoteId, State, Writing, store, thread, views};
use crate::{
    db::Sql,
    error::Result,
    home,
    ids::UserId,
    ingress::{Ack, Click},
    outbox::{self, Key, Message, Recipient, Sent, SentHook, Subject},
    refusal,
    slack::Content,
    sql, t,
    workspace::{Ctx, Person},
};

/// The kind of key of the message that starts a draft's thread.
pub const OPENER: &str = "draft";

/// A draft is known by its thread, so it exists once its opener is in Slack.
pub const ON_OPENER_SENT: SentHook = SentHook {
    record: |sent| {
        Some(store::open_draft(
            author(sent)?,
            &sent.at.channel,
            &sent.at.ts,
            Some(&sent.key),
            sql!(":now"),
        ))
    },
    afterwards: |ctx, sent| {
        author(sent)
            .into_iter()
            .for_each(|author| home::refresh(ctx, author))
    },
};

fn author(sent: &Sent) -> Option<&UserId> {
    if let Recipient::Person(author) = &sent.to {
        Some(author)
    } else {
        None
    }
}

pub async fn open(ctx: &Ctx, person: &Person, trigger: &SlackTriggerId) -> Result<()> {
    let key = Key::new(OPENER, NoteId::of(&person.id, trigger));
    let opener = Message::post(key, &person.id, views::opener(person.locale));
    outbox::send_at_once(
        ctx,
        opener
            .about(&cards_of(&person.id))
            .unless_erased_since(person.as_of),
    )
    .await
}

/// Having a subject keeps a card's outbox row, so that it can be updated however old the draft is.
pub(super) fn cards_of(author: &UserId) -> Subject {
    Subject::new("cards", author)
}

pub async fn write(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    open(&ctx, &person, &click.trigger)
        .await
        .map(|()| Ack::Done)
}

pub async fn done(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    finish(&ctx, &person, &click).await.map(|_| Ack::Done)
}

/// The reminder's button. The thread is out of sight there, so it says what happened.
pub async fn keep(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let title = finish(&ctx, &person, &click).await?;
    Ok(Ack::words(t!(person.locale, "draft-kept", title = title)))
}

/// Returns the note's title.
async fn finish(ctx: &Ctx, person: &Person, click: &Click) -> Result<String> {
    let draft = clicked_draft(ctx, person, click).await?;
    if draft.state == State::Done {
        return Ok(draft.title);
    }
    let (body, files, sources) = thread::read_now(ctx, &draft).await?;
    let writing = Writing::read(ctx, body, files).await?;
    store::finish(
        ctx,
        &draft,
        &writing,
        sources,
        update_card(&draft, views::saved(person.locale, draft.id, &writing)),
    )
    .await?;
    home::refresh(ctx, &person.id);
    Ok(writing.title)
}

pub async fn discard(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let draft = clicked_draft(&ctx, &person, &click).await?;
    if draft.state == State::Done {
        return Err(refusal!("draft-already-finished"));
    }
    let card = update_card(
        &draft,
        Content::words(&t!(person.locale, "draft-discarded")),
    );
    store::erase(&ctx, &draft, card).await?;
    home::refresh(&ctx, &person.id);
    Ok(Ack::Done)
}

pub async fn restore(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let draft = clicked_draft(&ctx, &person, &click).await?;
    ctx.db
        .run(store::restore(draft.id, &person.id, sql!("TRUE")))
        .await?;
    home::refresh(&ctx, &person.id);
    Ok(Ack::Done)
}

pub(super) fn update_card(note: &Note, content: Content) -> Vec<Sql> {
    let Some(card) = &note.card else {
        return Vec::new();
    };
    let update = outbox::enqueue_legacy([Message::update(card, &note.author, content.clone())]);
    [outbox::reword(card, content)]
        .into_iter()
        .chain(update)
        .collect()
}

/// An opener's buttons carry no id, since the draft had none when it was written: its place in the
/// DM says which.
async fn clicked_draft(ctx: &Ctx, person: &Person, click: &Click) -> Result<Note> {
    let opener = click
        .message
        .as_ref()
        .filter(|message| click.value.is_empty() && message.channel.0.starts_with('D'));
    let id = opener.map_or_else(
        || click.parse(),
        |opener| Ok(NoteId::of_thread(&person.id, &opener.ts)),
    )?;
    let mut draft = store::find_own(&ctx.db, &person.id, id).await?;
    // The opener can be on screen before its pod has heard back from Slack.
    if let (None, Some(opener)) = (&draft, opener) {
        ctx.db
            .run(store::open_draft(
                &person.id,
                &opener.channel,
                &opener.ts,
                None,
                sql!("$1", person.as_of),
            ))
            .await?;
        draft = store::find_own(&ctx.db, &person.id, id).await?;
    }
    draft
        .filter(|draft| draft.state != State::Deleted)
        .ok_or_else(|| refusal!("note-not-yours"))
}
