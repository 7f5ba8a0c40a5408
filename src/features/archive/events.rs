//! The 🔖 reaction, and keeping copies current.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::copy::copy_of;
use crate::{
    clock::Time,
    content::{
        bookmarks::store::{self, Request, Target},
        posts::Place,
    },
    db::Commit,
    error::{Error, Result},
    home,
    ids::{ChannelId, Ts, UserId},
    ingress::{Event, MessageChange},
    outbox,
    scheduler::{self, Done, Job, Run},
    slack::{self, HistoryRange, Message, SlackError},
    workspace::{Ctx, Role, people},
};

const REACTION: &str = "bookmark";

pub(super) async fn follow(ctx: Ctx, event: Arc<Event>) -> Result<()> {
    match &*event {
        Event::Reaction {
            added,
            user,
            name,
            channel,
            ts,
            at,
        } if name == REACTION => {
            let at = slack::time_of(at).unwrap_or_else(|| ctx.now());
            on_reaction(&ctx, user, &Place::new(channel, ts), *added, at).await
        }
        Event::Message {
            channel, change, ..
        } => match change {
            MessageChange::Posted(_) => Ok(()),
            MessageChange::Edited(message) => update_copies(&ctx, channel, message).await,
            MessageChange::Deleted(ts) => drop_copies(&ctx, &Place::new(channel, ts)).await,
        },
        _ => Ok(()),
    }
}

async fn on_reaction(ctx: &Ctx, user: &UserId, place: &Place, added: bool, at: Time) -> Result<()> {
    let (person, target) = tokio::try_join!(
        people::find_as_of(ctx, user, at),
        store::target(&ctx.db, user, place)
    )?;
    if person.role == Role::Outsider {
        return Ok(());
    }
    let changed = if added {
        add(ctx, place, &target, at).await?
    } else {
        store::take_back(&ctx.db, &target, at).await?
    };
    if changed {
        home::refresh(ctx, user);
    }
    Ok(())
}

/// Tells whether anything changed.
async fn add(ctx: &Ctx, place: &Place, target: &Target, at: Time) -> Result<bool> {
    let mut commit = Commit::new(store::add(ctx, target, Request::Reaction { at }));
    let needs_a_copy = target.post.is_none();
    if needs_a_copy {
        let name = format!("{}-{}", ReadBookmarked::NAME, target.id);
        let job = ReadBookmarked(place.channel.clone(), place.ts.clone());
        commit = commit.if_changed(scheduler::defer(name, &job, ctx.now()));
    }
    let changed = ctx.db.commit("add a bookmark", commit).await?;
    if needs_a_copy {
        scheduler::wake(ctx);
    }
    Ok(changed)
}

/// Reads a message to copy it, since a reaction's event does not carry the message.
#[derive(Serialize, Deserialize)]
pub(super) struct ReadBookmarked(ChannelId, Ts);

impl Job for ReadBookmarked {
    const NAME: &'static str = "read-bookmarked";
}

/// If Slack will not show the message, its bookmarks stay bare links.
pub(super) async fn read_bookmarked(
    ctx: Ctx,
    run: Run,
    ReadBookmarked(channel, ts): ReadBookmarked,
) -> Result<Done> {
    // Asked for as a thread, a message is found whether or not it is a reply.
    let range = HistoryRange {
        oldest: Some(ts.clone()),
        latest: Some(ts.clone()),
        ..HistoryRange::of_thread(&channel, &ts)
    };
    let messages = match outbox::read_paced(&ctx, &range).await {
        Err(error) if is_withheld(&error) => Vec::new(),
        messages => messages?,
    };
    match messages.iter().find(|message| message.ts == ts) {
        Some(message) if message.is_tombstone() => {
            drop_copies(&ctx, &Place { channel, ts }).await?
        }
        Some(message) => update_copies(&ctx, &channel, message).await?,
        None => {}
    }
    run.finish(&ctx, []).await
}

fn is_withheld(error: &Error) -> bool {
    match error.cause() {
        Some(SlackError::Rejected(_)) => true,
        // A group DM, which the app does not ask to read.
        Some(SlackError::AppRefused(reason)) => reason == "missing_scope",
        _ => false,
    }
}

async fn update_copies(ctx: &Ctx, channel: &ChannelId, message: &Message) -> Result<()> {
    if message.unreadable {
        return Ok(());
    }
    let bookmarks = store::with_copies_of(&ctx.db, &Place::new(channel, &message.ts)).await?;
    if bookmarks.is_empty() {
        return Ok(());
    }
    let copy = copy_of(ctx, message).await?;
    for bookmark in bookmarks {
        if store::save_copy(ctx, bookmark.id, &copy).await? {
            home::refresh(ctx, &bookmark.owner);
        }
    }
    Ok(())
}

async fn drop_copies(ctx: &Ctx, place: &Place) -> Result<()> {
    for bookmark in store::with_copies_of(&ctx.db, place).await? {
        if store::drop_copy(&ctx.db, bookmark.id).await? {
            home::refresh(ctx, &bookmark.owner);
        }
    }
    Ok(())
}
