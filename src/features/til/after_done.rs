//! A finished note whose thread changes. It does not follow by itself, since a message can also
//! vanish for reasons that are not its author's: the bot says so, and offers to.

use super::{Note, NoteId, action, editor, left_out, left_out::LeftOut, store, thread};
pub use crate::content::notes::sources::{Source, Sources};
use crate::{
    db::Json,
    error::Result,
    ids::{ChannelId, Ts},
    ingress::{Ack, Click},
    outbox::{self, Key},
    refusal,
    slack::{Content, Message, blocks, markup::Markdown, time_of},
    sql, t,
    workspace::{Ctx, Person, Role, people},
};

/// What the note took from this message, if it is one of its sources.
fn source(note: &Note, message: &Message) -> Option<Source> {
    if let Some(sources) = note.sources() {
        return sources
            .messages
            .iter()
            .find(|source| source.ts == message.ts)
            .cloned();
    }
    let finished_at = note
        .finished_at
        .filter(|finished_at| time_of(&message.ts) <= Some(*finished_at))?;
    let files = message.files.iter().map(|file| file.id.clone()).collect();
    Some(Source {
        ts: message.ts.clone(),
        version: crate::slack::ts_at(finished_at),
        files,
    })
}

/// For an event about a message in a finished note's thread, which may only say that a link has
/// unfurled.
pub(super) async fn edited(
    ctx: &Ctx,
    person: &Person,
    id: NoteId,
    message: &Message,
) -> Result<()> {
    let Some(note) = store::find_own(&ctx.db, &person.id, id).await? else {
        return Ok(());
    };
    let Some(source) = source(&note, message) else {
        return Ok(());
    };
    let lost_files = source
        .files
        .iter()
        .filter(|id| thread::attachments(message).all(|file| file.id != **id))
        .count();
    if message.version().0 <= source.version.0 && lost_files == 0 {
        return Ok(());
    }
    offer(
        ctx,
        person,
        &note,
        format!("{}:{}:{lost_files}", message.ts, message.version()),
    )
    .await
}

/// For a deleted message that was in no draft. Its event does not say which thread it was in.
pub(super) async fn deleted(ctx: &Ctx, dm: &ChannelId, ts: &Ts) -> Result<()> {
    let made_from_it = sql!(
        "dm = $1 AND thread_ts <= $2 AND state = 'done' AND coalesce(sources LIKE $3, finished_at >= $4)
         ORDER BY thread_ts DESC LIMIT 5",
        dm,
        ts,
        format!("%\"ts\":\"{ts}\"%"),
        time_of(ts)
    );
    for note in store::select(&ctx.db, made_from_it).await? {
        let known = people::known(ctx, std::slice::from_ref(&note.author))
            .await?
            .remove(&note.author);
        let author = known.unwrap_or_else(|| people::stand_in(ctx, &note.author, Role::Guest));
        offer(ctx, &author, &note, ts.to_string()).await?;
    }
    Ok(())
}

async fn offer(ctx: &Ctx, author: &Person, note: &Note, cause: String) -> Result<()> {
    let Some((dm, root)) = note.dm.as_ref().zip(note.thread_ts.as_ref()) else {
        return Ok(());
    };
    let words = t!(
        author.locale,
        if note.share.is_some() {
            "thread-changed-shared"
        } else {
            "thread-changed"
        }
    );
    let button = blocks::button(
        &t!(author.locale, "thread-follow"),
        action::FOLLOW_THREAD,
        note.id,
    );
    let content = Content::new(&words, vec![blocks::section_with(&words, button)]);
    let key = Key::new("changed", format_args!("{}:{cause}", note.id));
    let offer = outbox::Message::post(key, &author.id, content)
        .in_dm(dm)
        .in_thread(root);
    outbox::send(
        ctx,
        [offer.unless_erased_since(note.finished_at.unwrap_or(author.as_of))],
    )
    .await
}

/// The offer's button. The thread never overwrites what was done in the editor: such a note only
/// loses its deleted files, and opens for editing.
pub async fn follow(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let note = store::own_finished(&ctx.db, &person.id, click.parse()?).await?;
    let mut messages = thread::messages(&ctx, &note).await?.unwrap_or_default();
    messages.retain(|message| source(&note, message).is_some());
    if messages.iter().any(|message| message.unreadable) {
        return Err(refusal!("draft-unreadable"));
    }
    let rewritten = note
        .sources()
        .map_or(note.updated_at.is_some(), |sources| sources.rewritten);
    let mut body = Markdown::join(messages.iter().map(Message::markdown));
    let mut files = thread::files_in(&messages);

    // A shared note gains no quote or file that its readers do not have already.
    let quoted = left_out::forwards(&note.body)
        .into_iter()
        .map(|forward| forward.place);
    let shown: Vec<String> = quoted
        .chain(note.files.0.iter().map(|file| file.id.0.clone()))
        .collect();
    let is_left_out = |id: &str| note.share.is_some() && !shown.iter().any(|shown| shown == id);
    let mut left_out = LeftOut::take(&mut body, &mut files, is_left_out);
    if rewritten {
        body = note.body.clone();
        left_out.quotes = note
            .left_out()
            .iter()
            .flat_map(|earlier| earlier.quotes.clone())
            .collect();
    }
    if body.is_empty() && files.is_empty() {
        return Ok(Ack::Open(editor::delete_form(person.locale, &note)));
    }

    let sources = Sources {
        rewritten,
        ..Sources::of(&messages)
    };
    let columns = sql!(
        "sources = $1, left_out = $2",
        Json(sources),
        left_out.if_any().map(Json)
    );
    editor::apply(&ctx, &person, &note, body, files, columns).await?;
    if rewritten {
        let note = store::own_finished(&ctx.db, &person.id, note.id).await?;
        return editor::edit_form(person.locale, &note).map(Ack::Open);
    }
    Ok(Ack::words(t!(person.locale, "thread-followed")))
}
