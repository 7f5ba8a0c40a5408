//! Starting a draft, and its buttons: finish, discard and restore.
//!
//! A draft is a thread in its author's DM. The *card* is the bot's message there that holds the
//! buttons. When the bot starts the thread itself, the card is its first message, the *opener*.

use slack_morphism::SlackTriggerId;

use super::{
    store::{self, drafts::NewDraft},
    thread, views,
};
use crate::{
    content::notes::{self, Note, NoteId, State, Writing},
    db::Write,
    error::Result,
    home,
    ids::UserId,
    ingress::{Ack, Click},
    outbox::{self, Key, Message, Recipient, Sent, SentHook, Subject},
    refusal,
    slack::Content,
    t,
    workspace::{Ctx, Person},
};

pub const OPENER_KEY_KIND: &str = "draft";
/// How often Done reads a thread that keeps changing before it gives up.
const MAX_READINGS: usize = 4;

/// A draft is known by its thread, so it is stored once its opener is in Slack.
pub const ON_OPENER_SENT: SentHook = SentHook {
    record: record_draft,
    afterwards: show_draft,
};

fn record_draft(opener: &Sent) -> Option<Write> {
    Some(store::drafts::insert(NewDraft {
        author: recipient(opener)?,
        dm: &opener.at.channel,
        root: &opener.at.ts,
        card: Some(opener.key.clone()),
        asked_at: None,
    }))
}

fn show_draft(ctx: &Ctx, opener: &Sent) {
    if let Some(author) = recipient(opener) {
        home::refresh(ctx, author);
    }
}

fn recipient(opener: &Sent) -> Option<&UserId> {
    match &opener.to {
        Recipient::Person(author) => Some(author),
        Recipient::Channel(_) => None,
    }
}

pub async fn send_opener(ctx: &Ctx, person: &Person, trigger: &SlackTriggerId) -> Result<()> {
    let key = Key::new(OPENER_KEY_KIND, NoteId::of(&person.id, trigger));
    let opener = Message::post(key, &person.id, views::opener(person.locale))
        .about(&cards_subject(&person.id))
        .unless_erased_since(person.as_of);
    outbox::send(ctx, [opener]).await
}

/// The outbox keeps a message that has a subject, so a card can be updated however old it is.
pub fn cards_subject(author: &UserId) -> Subject {
    Subject::new("cards", author)
}

/// The writes that give a note's card new content. None for a note without a card.
pub fn update_card(note: &Note, content: Content) -> Vec<Write> {
    let Some(card) = &note.card else {
        return Vec::new();
    };
    vec![
        outbox::reword(card, content.clone()),
        outbox::enqueue([Message::update(card, &note.author, content)]),
    ]
}

pub async fn write(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    send_opener(&ctx, &person, &click.trigger).await?;
    Ok(Ack::Done)
}

pub async fn done(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    finish(&ctx, &person, &click).await?;
    Ok(Ack::Done)
}

/// The reminder's button. The thread is out of sight there, so the answer says what happened.
pub async fn keep(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let title = finish(&ctx, &person, &click).await?;
    Ok(Ack::words(t!(person.locale, "draft-kept", title = title)))
}

/// Returns the note's title. The thread is read again if a message was edited or deleted meanwhile.
async fn finish(ctx: &Ctx, person: &Person, click: &Click) -> Result<String> {
    for _ in 0..MAX_READINGS {
        let draft = clicked_draft(ctx, person, click).await?;
        if draft.state == State::Done {
            return Ok(draft.title);
        }
        let written = thread::read_contents(ctx, &draft).await?;
        let writing = Writing::read(ctx, written.body, written.files).await?;
        let card = update_card(&draft, views::saved(person.locale, draft.id, &writing));
        if notes::store::finish(ctx, &draft, &writing, written.sources, card).await? {
            home::refresh(ctx, &person.id);
            return Ok(writing.title);
        }
    }
    Err(refusal!("note-changed-meanwhile"))
}

pub async fn discard(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let draft = clicked_draft(&ctx, &person, &click).await?;
    if draft.state == State::Done {
        return Err(refusal!("draft-already-finished"));
    }
    let discarded = Content::words(&t!(person.locale, "draft-discarded"));
    notes::store::delete(&ctx, &draft, update_card(&draft, discarded)).await?;
    home::refresh(&ctx, &person.id);
    Ok(Ack::Done)
}

pub async fn restore(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let draft = clicked_draft(&ctx, &person, &click).await?;
    let restore = store::drafts::restore(draft.id, &person.id);
    ctx.db.execute("restore a draft", restore).await?;
    home::refresh(&ctx, &person.id);
    Ok(Ack::Done)
}

/// The draft whose button was clicked, which may be trashed or finished by now.
async fn clicked_draft(ctx: &Ctx, person: &Person, click: &Click) -> Result<Note> {
    // An opener's buttons carry no id, since the id comes from the opener's own place in the DM.
    let opener = click
        .message
        .as_ref()
        .filter(|message| click.value.is_empty() && message.channel.0.starts_with('D'));
    let id = match opener {
        Some(opener) => NoteId::of_thread(&person.id, &opener.ts),
        None => click.parse()?,
    };
    let mut draft = notes::store::find_own(&ctx.db, &person.id, id).await?;

    // An opener can be on screen before the pod that sent it has stored its draft.
    if draft.is_none()
        && let Some(opener) = opener
    {
        let insert = store::drafts::insert(NewDraft {
            author: &person.id,
            dm: &opener.channel,
            root: &opener.ts,
            card: None,
            asked_at: Some(person.as_of),
        });
        ctx.db.execute("start a draft", insert).await?;
        draft = notes::store::find_own(&ctx.db, &person.id, id).await?;
    }
    draft
        .filter(|draft| draft.state != State::Deleted)
        .ok_or_else(|| refusal!("note-not-yours"))
}
