//! A draft's thread.
//!
//! Events keep a copy of each message, a *part*, so that Home can show the draft. Events can be
//! lost, so a note is made from the thread as Slack has it.

use std::sync::Arc;

use chrono::TimeDelta;

use super::{
    after_done, drafts,
    store::{
        self,
        drafts::{NewDraft, Progress},
    },
    views,
};
use crate::{
    clock::Time,
    content::notes::{
        self, Note, NoteId, State,
        sources::{self, Sources},
    },
    db::{Commit, Write},
    error::Result,
    home,
    ids::{ChannelId, Ts, UserId},
    ingress::{Event, MessageChange},
    outbox::{self, Key},
    refusal,
    slack::{self, Content, File, HistoryRange, Message, markup::Markdown, time_of},
    t,
    workspace::{Ctx, Person, Role, people},
};

/// An edit can overtake its message, but not by more than this. Older messages start no draft.
const LONGEST_EVENT_DELAY: TimeDelta = TimeDelta::days(2);

pub async fn on_event(ctx: Ctx, event: Arc<Event>) -> Result<()> {
    let Event::Message {
        channel: dm,
        in_dm: true,
        change,
    } = &*event
    else {
        return Ok(());
    };
    match change {
        MessageChange::Posted(message) => on_written(&ctx, dm, message, false).await,
        MessageChange::Edited(message) => on_written(&ctx, dm, message, true).await,
        MessageChange::Deleted(ts) => on_deleted(&ctx, dm, ts).await,
    }
}

async fn on_written(ctx: &Ctx, dm: &ChannelId, message: &Message, is_edit: bool) -> Result<()> {
    let Some(author) = message.human_author() else {
        return Ok(());
    };
    let is_only_an_import =
        message.text.trim().is_empty() && sources::zips_to_import(message).next().is_some();
    if is_only_an_import {
        return Ok(());
    }

    let note = NoteId::of_thread(author, message.root());
    let posted_at = time_of(&message.ts).unwrap_or_else(|| ctx.now());
    let (author, progress) = tokio::try_join!(
        people::find_as_of(ctx, author, posted_at),
        store::drafts::progress(&ctx.db, note)
    )?;
    if author.role == Role::Outsider {
        return Ok(());
    }
    let written = Written {
        note,
        author,
        dm,
        message,
        posted_at,
    };
    match progress {
        None => written.start_draft(ctx).await?,
        Some(progress) => match progress.state {
            State::Draft | State::Trashed => written.add_to_draft(ctx, &progress).await?,
            State::Done | State::Deleted => {
                return written.answer_when_closed(ctx, &progress).await;
            }
        },
    }
    if is_edit && !store::drafts::record_thread_change(&ctx.db, note).await? {
        written.answer_when_overtaken(ctx).await?;
    }
    Ok(())
}

/// A message that someone posted or edited in their DM with the bot.
struct Written<'a> {
    /// The note of its thread, which may not exist yet.
    note: NoteId,
    author: Person,
    dm: &'a ChannelId,
    message: &'a Message,
    posted_at: Time,
}

impl Written<'_> {
    async fn start_draft(&self, ctx: &Ctx) -> Result<()> {
        if ctx.now() - self.posted_at > LONGEST_EVENT_DELAY {
            return Ok(());
        }
        let card_key = Key::new("card", self.note);
        let draft = store::drafts::insert(NewDraft {
            author: &self.author.id,
            dm: self.dm,
            root: self.message.root(),
            card: Some(card_key.clone()),
            asked_at: Some(self.posted_at),
        });
        let card = self
            .reply(card_key, views::card(self.author.locale, self.note))
            .about(&drafts::cards_subject(&self.author.id));
        // Another event of this thread may start the draft first, and the part still belongs in it.
        let commit = Commit::new(draft)
            .if_changed(outbox::enqueue([card]))
            .always(self.save_part());

        let started = outbox::commit(ctx, "start a draft", commit).await?;
        if started || self.author.refuse_if_erased(ctx).await.is_ok() {
            home::refresh(ctx, &self.author.id);
        }
        Ok(())
    }

    async fn add_to_draft(&self, ctx: &Ctx, progress: &Progress) -> Result<()> {
        // The cleanup may have read the thread, and trashed it, just before this was written.
        let restore = store::drafts::restore_if_reminded_before(
            self.note,
            &self.author.id,
            time_of(self.message.version()),
        );
        let commit = Commit::new(restore).always(self.save_part());
        let restored = ctx.db.commit("add to a draft", commit).await?;

        // Home shows only a draft's first words.
        let first_part = progress.first_part.as_ref();
        if restored || first_part.is_none_or(|first| self.message.ts <= *first) {
            home::refresh(ctx, &self.author.id);
        }
        Ok(())
    }

    /// For the thread of a note that is finished or deleted.
    async fn answer_when_closed(&self, ctx: &Ctx, progress: &Progress) -> Result<()> {
        let is_late = progress.closed_at.is_some_and(|at| self.posted_at > at);
        if is_late {
            let closed = Content::words(&t!(self.author.locale, "draft-closed"));
            outbox::send(ctx, [self.reply(Key::new("closed", self.note), closed)]).await?;
        } else if progress.state == State::Done {
            after_done::on_edited(ctx, &self.author, self.note, self.message).await?;
        }
        Ok(())
    }

    /// For an edit whose draft was finished or discarded while the edit was being stored.
    async fn answer_when_overtaken(&self, ctx: &Ctx) -> Result<()> {
        let Some(progress) = store::drafts::progress(&ctx.db, self.note).await? else {
            return Ok(());
        };
        let delete_parts = notes::store::delete_draft_parts(self.note);
        ctx.db
            .execute("delete a closed draft's parts", delete_parts)
            .await?;
        self.answer_when_closed(ctx, &progress).await
    }

    fn save_part(&self) -> Write {
        store::parts::save(self.note, &self.author.id, self.dm, self.message)
    }

    fn reply(&self, key: Key, content: Content) -> outbox::Message {
        outbox::Message::post(key, &self.author.id, content)
            .in_dm(self.dm)
            .in_thread(self.message.root())
            .unless_erased_since(self.posted_at)
    }
}

async fn on_deleted(ctx: &Ctx, dm: &ChannelId, ts: &Ts) -> Result<()> {
    if let Some((draft, author)) = store::parts::mark_gone(&ctx.db, dm, ts).await?
        && store::drafts::record_thread_change(&ctx.db, draft).await?
    {
        home::refresh(ctx, &author);
        return Ok(());
    }
    after_done::on_deleted(ctx, dm, ts).await
}

/// What the author has written in a draft's thread.
#[derive(Default)]
pub struct Contents {
    pub body: Markdown,
    pub files: Vec<File>,
    pub sources: Sources,
}

/// Reads a draft from Slack. Our own parts stand in for what Slack cannot give.
pub async fn read_contents(ctx: &Ctx, draft: &Note) -> Result<Contents> {
    let Some(messages) = read_messages(ctx, draft).await? else {
        // The workspace's retention policy has removed the thread.
        return Ok(Contents {
            body: Markdown::join(store::parts::bodies(&ctx.db, draft.id).await?),
            ..Contents::default()
        });
    };
    let mut bodies = Vec::new();
    for message in &messages {
        if message.unreadable {
            bodies.extend(store::parts::body(&ctx.db, draft.id, &message.ts).await?);
        } else {
            bodies.push(message.markdown());
        }
    }
    Ok(Contents {
        body: Markdown::join(bodies),
        files: files_in(&messages),
        sources: Sources::of(&messages),
    })
}

/// The author's messages in a note's thread. `None` when the thread is gone.
pub async fn read_messages(ctx: &Ctx, note: &Note) -> Result<Option<Vec<Message>>> {
    let (dm, root) = note.thread().ok_or_else(|| refusal!("note-not-yours"))?;
    let thread = HistoryRange::of_thread(dm, root);
    match slack::all_pages(|cursor| ctx.slack.messages(&thread, cursor)).await {
        Ok(messages) => Ok(Some(by_author(messages, &note.author))),
        Err(error) if error.is_any(&["thread_not_found"]) => Ok(None),
        Err(error) => {
            tracing::warn!(%error, "could not read a draft's thread");
            Err(refusal!("draft-unreadable"))
        }
    }
}

pub fn files_in(messages: &[Message]) -> Vec<File> {
    messages
        .iter()
        .filter(|message| !message.unreadable)
        .flat_map(sources::attachments)
        .cloned()
        .collect()
}

/// Keeps the author's messages, in order, and any unreadable ones, which may be theirs.
pub fn by_author(mut messages: Vec<Message>, author: &UserId) -> Vec<Message> {
    messages.retain(|message| message.unreadable || message.human_author() == Some(author));
    messages.sort_by(|a, b| a.ts.cmp(&b.ts));
    // Slack repeats a thread's first message on every page.
    messages.dedup_by(|a, b| a.ts == b.ts);
    messages
}
