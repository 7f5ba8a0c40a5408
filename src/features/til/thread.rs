//! A draft's thread. Events keep a copy for Home; the thread itself is what counts.

use std::sync::Arc;

use chrono::TimeDelta;

use super::{
    Note, NoteId, State,
    after_done::{self, Sources},
    drafts, store, views,
};
use crate::{
    clock::Time,
    db::{Sql, erasure},
    error::Result,
    features::transfer,
    home,
    ids::{ChannelId, Ts, UserId},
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
        first_part: Option<Ts>,
    }
}

pub async fn follow(ctx: Ctx, event: Arc<Event>) -> Result<()> {
    let Event::Message {
        channel,
        in_dm: true,
        change,
    } = &*event
    else {
        return Ok(());
    };
    match change {
        MessageChange::Posted(message) | MessageChange::Edited(message) => {
            match message.human_author() {
                Some(_)
                    if message.text.trim().is_empty()
                        && transfer::zips_in(message).next().is_some() =>
                {
                    Ok(())
                }
                Some(author) => written(&ctx, author, channel, message).await,
                None => Ok(()),
            }
        }
        MessageChange::Deleted(ts) => deleted(&ctx, channel, ts).await,
    }
}

async fn written(ctx: &Ctx, author: &UserId, dm: &ChannelId, message: &Message) -> Result<()> {
    let (root, id) = (message.root(), NoteId::of_thread(author, message.root()));
    let known = sql!(
        "SELECT state, coalesce(finished_at, dropped_at) AS closed_at,
             (SELECT min(ts) FROM draft_parts WHERE note = $1 AND gone_at IS NULL AND excerpt <> '') AS first_part
         FROM notes WHERE id = $1",
        id
    );
    let posted_at = time_of(&message.ts).unwrap_or_else(|| ctx.now());
    let (person, known) = tokio::try_join!(
        people::find_as_of(ctx, author, posted_at),
        ctx.db.first::<Known>(known)
    )?;
    let reply = |kind, content| {
        let reply = outbox::Message::post(Key::new(kind, id), author, content);
        reply
            .in_dm(dm)
            .in_thread(root)
            .unless_erased_since(posted_at)
    };
    let part = store_part(id, author, dm, message);
    let shows_on_home = match known {
        _ if person.role == Role::Outsider => false,
        None if ctx.now() - posted_at > LONGEST_EVENT_DELAY => false,
        None => {
            let draft = store::open_draft(
                author,
                dm,
                root,
                Some(&Key::new("card", id)),
                sql!("$1", posted_at),
            );
            let card = outbox::enqueue_legacy([
                reply("card", views::card(person.locale, id)).about(&drafts::cards_of(author))
            ]);
            outbox::commit_legacy(ctx, draft, card.into_iter().chain([part])).await?
                || person.refuse_if_erased(ctx).await.is_ok()
        }
        Some(Known {
            state: state @ (State::Done | State::Deleted),
            closed_at,
            ..
        }) => {
            if closed_at.is_some_and(|closed_at| posted_at > closed_at) {
                outbox::send(
                    ctx,
                    [reply(
                        "closed",
                        Content::words(&t!(person.locale, "draft-closed")),
                    )],
                )
                .await?;
            } else if state == State::Done {
                after_done::edited(ctx, &person, id, message).await?;
            }
            false
        }
        Some(Known { first_part, .. }) => {
            // The cleanup may have read the thread just before this was written.
            let restore = store::restore(
                id,
                author,
                sql!("reminded_at < $1", time_of(message.version())),
            );
            ctx.db.atomically(restore, [part]).await?
                || first_part.is_none_or(|first| message.ts.0 <= first.0)
        }
    };
    if shows_on_home {
        home::refresh(ctx, author);
    }
    Ok(())
}

/// An older version never overwrites a newer one, nor anything a deletion.
pub(super) fn store_part(note: NoteId, author: &UserId, dm: &ChannelId, message: &Message) -> Sql {
    let body = message.markdown();
    let excerpt = match (
        body.excerpt(&Names::new(), EXCERPT_CHARS),
        message.files.first(),
    ) {
        (excerpt, Some(file)) if excerpt.is_empty() => file.name.clone(),
        (excerpt, _) => excerpt,
    };
    sql!(
        "INSERT INTO draft_parts AS old (dm, ts, note, version, excerpt, body) SELECT $1, $2, $3, $4, $5, $6 WHERE $7
         ON CONFLICT (dm, ts) DO UPDATE SET version = $4, excerpt = $5, body = $6
         WHERE old.gone_at IS NULL AND old.version <= $4",
        dm,
        message.ts,
        note,
        message.version(),
        excerpt,
        body,
        erasure::none_since(author, time_of(&message.ts))
    )
}

async fn deleted(ctx: &Ctx, dm: &ChannelId, ts: &Ts) -> Result<()> {
    let gone = sql!(
        "INSERT INTO draft_parts AS old (dm, ts, version, gone_at) VALUES ($1, $2, $2, :now)
         ON CONFLICT (dm, ts) DO UPDATE SET gone_at = :now, excerpt = '', body = '' WHERE old.gone_at IS NULL
         RETURNING (SELECT author FROM notes WHERE id = note)",
        dm,
        ts
    );
    match ctx.db.values::<Option<UserId>>(gone).await?.pop().flatten() {
        Some(author) => home::refresh(ctx, &author),
        None => after_done::deleted(ctx, dm, ts).await?,
    }
    Ok(())
}

/// What the author has written in a draft's thread, as Slack has it now.
pub(super) async fn read_now(ctx: &Ctx, draft: &Note) -> Result<(Markdown, Vec<File>, Sources)> {
    let Some(messages) = messages(ctx, draft).await? else {
        // The workspace's retention policy has removed it, and our copy is all that is left.
        let parts = sql!(
            "SELECT body FROM draft_parts WHERE note = $1 AND gone_at IS NULL ORDER BY ts",
            draft.id
        );
        return Ok((
            Markdown::join(ctx.db.values(parts).await?),
            Vec::new(),
            Sources::default(),
        ));
    };
    let mut parts = Vec::new();
    for message in &messages {
        let stored = sql!(
            "SELECT body FROM draft_parts WHERE note = $1 AND ts = $2",
            draft.id,
            message.ts
        );
        parts.extend(if message.unreadable {
            ctx.db.values(stored).await?
        } else {
            vec![message.markdown()]
        });
    }
    Ok((
        Markdown::join(parts),
        files_in(&messages),
        Sources::of(&messages),
    ))
}

/// The author's messages in a note's thread. `None` when the thread is gone.
pub(super) async fn messages(ctx: &Ctx, note: &Note) -> Result<Option<Vec<Message>>> {
    let (dm, root) = note
        .dm
        .as_ref()
        .zip(note.thread_ts.as_ref())
        .ok_or_else(|| refusal!("note-not-yours"))?;
    let stretch = Stretch::of_thread(dm, root);
    match slack::all_pages(|cursor| ctx.slack.messages(&stretch, cursor)).await {
        Ok(messages) => Ok(Some(by_author(messages, &note.author))),
        Err(error) if error.is_any(&["thread_not_found"]) => Ok(None),
        Err(error) => {
            tracing::warn!(%error, "could not read a draft's thread");
            Err(refusal!("draft-unreadable"))
        }
    }
}

pub(super) fn files_in(messages: &[Message]) -> Vec<File> {
    messages
        .iter()
        .filter(|message| !message.unreadable)
        .flat_map(attachments)
        .cloned()
        .collect()
}

/// A zip that was sent for import holds private notes, which sharing this one must not publish.
pub(super) fn attachments(message: &Message) -> impl Iterator<Item = &File> {
    message.files.iter().filter(|file| {
        !file.name.is_empty() && transfer::zips_in(message).all(|zip| zip.id != file.id)
    })
}

/// With any that could not be read, which may be theirs. In order and once each: Slack repeats a
/// thread's first message on every page.
pub(super) fn by_author(mut messages: Vec<Message>, author: &UserId) -> Vec<Message> {
    messages.retain(|message| message.unreadable || message.human_author() == Some(author));
    messages.sort_by(|a, b| a.ts.0.cmp(&b.ts.0));
    messages.dedup_by(|a, b| a.ts == b.ts);
    messages
}
