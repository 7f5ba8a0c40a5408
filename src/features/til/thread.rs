//! A draft's thread. Events keep a copy for Home; the thread itself is what counts.

use std::sync::Arc;

use chrono::TimeDelta;
use slack_morphism::{SlackChannelId, SlackTs, SlackUserId};

use super::{Note, NoteId, State, drafts, store, views};
use crate::{
    clock::Time,
    db::Sql,
    error::Result,
    features::transfer,
    home,
    ingress::{Event, MessageChange},
    outbox::{self, Key},
    record, refusal,
    slack::{
        self, Content, File, Message, Stretch,
        markup::{Markdown, Names},
        time_of,
    },
    sql, t,
    workspace::{Ctx, Role, people},
};

/// An edit can overtake its message, but not by more than this. Older messages start no draft.
const LONGEST_EVENT_DELAY: TimeDelta = TimeDelta::days(2);
const EXCERPT_CHARS: usize = 80;

record! {
    struct Known {
        state: State,
        closed_at: Option<Time>,
        first_part: Option<SlackTs>,
    }
}

pub async fn follow(ctx: Ctx, event: Arc<Event>) -> Result<()> {
    let Event::Message { channel, in_dm: true, change } = &*event else { return Ok(()) };
    match change {
        MessageChange::Posted(message) | MessageChange::Edited(message) => match message.human_author() {
            Some(_) if message.text.trim().is_empty() && transfer::zips_in(message).next().is_some() => Ok(()),
            Some(author) => written(&ctx, author, channel, message).await,
            None => Ok(()),
        },
        MessageChange::Deleted(ts) => deleted(&ctx, channel, ts).await,
    }
}

async fn written(ctx: &Ctx, author: &SlackUserId, dm: &SlackChannelId, message: &Message) -> Result<()> {
    let (root, id) = (message.root(), NoteId::of_thread(author, message.root()));
    let known = sql!(
        "SELECT state, coalesce(finished_at, dropped_at) AS closed_at,
             (SELECT min(ts) FROM draft_parts WHERE note = $1 AND gone_at IS NULL AND excerpt <> '') AS first_part
         FROM notes WHERE id = $1",
        id
    );
    let (person, known) = tokio::try_join!(people::find(ctx, author), ctx.db.first::<Known>(known))?;
    let posted_at = time_of(&message.ts).unwrap_or_else(|| ctx.now());
    let reply = |kind, content| outbox::Message::post(Key::new(kind, id), author, content).in_dm(dm).in_thread(root);
    let part = store_part(id, dm, message);
    let shows_on_home = match known {
        _ if person.role == Role::Outsider => false,
        None if ctx.now() - posted_at > LONGEST_EVENT_DELAY => false,
        None => {
            let draft = store::open_draft(author, dm, root, Some(&Key::new("card", id)));
            let card =
                outbox::enqueue([reply("card", views::card(person.locale, id)).about(&drafts::cards_of(author))]);
            outbox::commit(ctx, draft, card.into_iter().chain([part])).await?;
            true
        }
        Some(Known { state: State::Done | State::Deleted, closed_at, .. }) => {
            if closed_at.is_some_and(|closed_at| posted_at > closed_at) {
                outbox::send(ctx, [reply("closed", Content::words(&t!(person.locale, "draft-closed")))]).await?;
            }
            false
        }
        Some(Known { first_part, .. }) => {
            // The cleanup may have read the thread just before this was written.
            let restore = store::restore(id, author, sql!("reminded_at < $1", time_of(message.version())));
            ctx.db.atomically(restore, [part]).await? || first_part.is_none_or(|first| message.ts.0 <= first.0)
        }
    };
    if shows_on_home {
        home::refresh(ctx, author);
    }
    Ok(())
}

/// An older version never overwrites a newer one, nor anything a deletion.
pub(super) fn store_part(note: NoteId, dm: &SlackChannelId, message: &Message) -> Sql {
    let body = message.markdown();
    let excerpt = match (body.excerpt(&Names::new(), EXCERPT_CHARS), message.files.first()) {
        (excerpt, Some(file)) if excerpt.is_empty() => file.name.clone(),
        (excerpt, _) => excerpt,
    };
    sql!(
        "INSERT INTO draft_parts AS old (dm, ts, note, version, excerpt, body) VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT (dm, ts) DO UPDATE SET version = $4, excerpt = $5, body = $6
         WHERE old.gone_at IS NULL AND old.version <= $4",
        dm,
        message.ts,
        note,
        message.version(),
        excerpt,
        body
    )
}

async fn deleted(ctx: &Ctx, dm: &SlackChannelId, ts: &SlackTs) -> Result<()> {
    let gone = sql!(
        "INSERT INTO draft_parts AS old (dm, ts, version, gone_at) VALUES ($1, $2, $2, :now)
         ON CONFLICT (dm, ts) DO UPDATE SET gone_at = :now, excerpt = '', body = '' WHERE old.gone_at IS NULL
         RETURNING (SELECT author FROM notes WHERE id = note)",
        dm,
        ts
    );
    for author in ctx.db.values::<Option<SlackUserId>>(gone).await?.into_iter().flatten() {
        home::refresh(ctx, &author);
    }
    Ok(())
}

/// What the author has written in the thread, as Slack has it now.
pub(super) async fn read_now(ctx: &Ctx, draft: &Note) -> Result<(Markdown, Vec<File>)> {
    let (dm, root) = draft.dm.as_ref().zip(draft.thread_ts.as_ref()).ok_or_else(|| refusal!("note-not-yours"))?;
    let stretch = Stretch::of_thread(dm, root);
    match slack::all_pages(|cursor| ctx.slack.messages(&stretch, cursor)).await {
        Ok(messages) => {
            let own = by_author(messages, &draft.author);
            let files = own.iter().flat_map(attachments);
            Ok((Markdown::join(own.iter().map(Message::markdown)), files.cloned().collect()))
        }
        // The workspace's retention policy has removed it, and our copy is all that is left.
        Err(error) if error.is_any(&["thread_not_found"]) => {
            let parts = sql!("SELECT body FROM draft_parts WHERE note = $1 AND gone_at IS NULL ORDER BY ts", draft.id);
            Ok((Markdown::join(ctx.db.values(parts).await?), Vec::new()))
        }
        Err(error) => {
            tracing::warn!(%error, "could not read a draft's thread");
            Err(refusal!("draft-unreadable"))
        }
    }
}

/// A zip that was sent for import holds private notes, which sharing this one must not publish.
fn attachments(message: &Message) -> impl Iterator<Item = &File> {
    message.files.iter().filter(|file| !file.name.is_empty() && transfer::zips_in(message).all(|zip| zip.id != file.id))
}

/// In order and once each: Slack repeats a thread's first message on every page.
pub(super) fn by_author(mut messages: Vec<Message>, author: &SlackUserId) -> Vec<Message> {
    messages.retain(|message| message.human_author() == Some(author));
    messages.sort_by(|a, b| a.ts.0.cmp(&b.ts.0));
    messages.dedup_by(|a, b| a.ts == b.ts);
    messages
}
