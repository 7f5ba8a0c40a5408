//! The 🔖 reaction, and keeping copies current.

use std::sync::Arc;

use super::{
    bookmark::MessageCopy,
    store::{self, Decided},
};
use crate::{
    clock::Time,
    error::Result,
    features::posts::Place,
    home,
    ids::{ChannelId, Ts, UserId},
    ingress::{Event, MessageChange},
    outbox,
    scheduler::{self, Done, Run, edit::defer},
    slack::{self, SlackError, Stretch},
    workspace::{Ctx, Role, people},
};

pub const READ_MESSAGE: &str = "read-bookmarked";
const REACTION: &str = "bookmark";

pub async fn follow(ctx: Ctx, event: Arc<Event>) -> Result<()> {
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
            react(&ctx, user, &Place::new(channel, ts), *added, at).await
        }
        Event::Message {
            channel,
            change: MessageChange::Edited(message),
            ..
        } => follow_original(&ctx, &Place::new(channel, &message.ts), Some(message)).await,
        Event::Message {
            channel,
            change: MessageChange::Deleted(ts),
            ..
        } => follow_original(&ctx, &Place::new(channel, ts), None).await,
        _ => Ok(()),
    }
}

async fn react(ctx: &Ctx, user: &UserId, place: &Place, added: bool, at: Time) -> Result<()> {
    let (person, target) = tokio::try_join!(
        people::find_as_of(ctx, user, at),
        store::target(&ctx.db, user, place)
    )?;
    let changed = if person.role == Role::Outsider {
        false
    } else if !added {
        store::take_back(ctx, user, place, target.id, at).await?
    } else if target.post.is_some() {
        store::add(ctx, user, (place, &target), Decided::At(at), None).await?
    } else {
        // A reaction's event does not carry the message.
        let name = format!("{READ_MESSAGE}-{}", target.id);
        let read = defer(
            &name.as_str().into(),
            READ_MESSAGE,
            &(&place.channel, &place.ts),
            ctx.now(),
        )?;
        store::add(ctx, user, (place, &target), Decided::At(at), Some(read))
            .await
            .inspect(|_| scheduler::wake(ctx))?
    };
    if changed {
        home::refresh(ctx, user);
    }
    Ok(())
}

/// `conversations.replies` finds a message whether or not it is a reply. If Slack will not show it,
/// the bookmark stays a bare link.
pub async fn read_message(ctx: Ctx, run: Run) -> Result<Done> {
    let (channel, ts): (ChannelId, Ts) = run.payload()?;
    let stretch = Stretch {
        oldest: Some(ts.clone()),
        latest: Some(ts.clone()),
        ..Stretch::of_thread(&channel, &ts)
    };
    let messages = match outbox::read_paced(&ctx, &stretch).await {
        Err(error) if matches!(error.cause(), Some(SlackError::Rejected(_))) => Vec::new(),
        // A group DM, which the app does not ask to read.
        Err(error) if error.cause() == Some(&SlackError::AppRefused("missing_scope".into())) => {
            Vec::new()
        }
        messages => messages?,
    };
    if let Some(message) = messages.iter().find(|message| message.ts == ts) {
        let original = (!message.is_tombstone()).then_some(message);
        follow_original(&ctx, &Place { channel, ts }, original).await?;
    }
    run.finish(&ctx, []).await
}

/// `None` is a message that was deleted.
async fn follow_original(ctx: &Ctx, place: &Place, message: Option<&slack::Message>) -> Result<()> {
    if message.is_some_and(|message| message.unreadable) {
        return Ok(());
    }
    let bookmarks = store::copies_of(&ctx.db, place).await?;
    let copy = match message.filter(|_| !bookmarks.is_empty()) {
        Some(message) => Some(MessageCopy::of(ctx, message).await?),
        None => None,
    };
    for bookmark in bookmarks {
        let changed = match &copy {
            Some(copy) => store::keep_copy(ctx, bookmark.id, copy).await?,
            None => store::drop_copy(ctx, bookmark.id).await?,
        };
        if changed {
            home::refresh(ctx, &bookmark.owner);
        }
    }
    Ok(())
}
