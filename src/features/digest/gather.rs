//! Finding the posts that the next digest holds.

use std::{collections::HashMap, time::Duration};

use chrono::TimeDelta;
use serde::Serialize;

use super::{Edition, ranking, store};
use crate::{
    clock::Time,
    content::posts::history,
    db::Conn,
    error::{Error, Result},
    ids::ChannelId,
    slack::{self, SlackError},
    workspace::Ctx,
};

/// How far back a channel's first digest goes.
const FIRST_SPAN: TimeDelta = TimeDelta::days(7);
/// How far each digest looks back into the last one's time, because Slack's clock is not ours and
/// its history can lag.
pub(super) const OVERLAP: TimeDelta = TimeDelta::minutes(15);
/// The newest posts beyond this many wait for the next digest.
const MAX_POSTS: usize = 3000;
const RETRY_PAUSES: [Duration; 2] = [Duration::from_millis(300), Duration::from_secs(1)];

/// A tech channel, and where the last digest left it.
pub(super) struct Source {
    pub channel: ChannelId,
    pub cursor: Time,
    /// The cursor, less the overlap with the last digest.
    search_from: Time,
}

/// The outcome of reading each source's history from Slack.
#[derive(Default)]
pub(super) struct Reading {
    /// The sources whose stored posts are now current.
    pub read: Vec<Source>,
    pub unread: Vec<Unread>,
}

/// A channel that could not be read, and is left for the next digest.
pub(super) struct Unread {
    pub channel: ChannelId,
    pub error: Error,
}

/// What the digest would be if it were posted now.
#[derive(Serialize)]
pub struct Preview {
    #[serde(flatten)]
    pub edition: Edition,
    /// With the reason for each.
    pub unread_channels: HashMap<ChannelId, String>,
}

/// Reads the channels again if there is a token. No cursor moves.
pub async fn preview(ctx: &Ctx) -> Result<Preview> {
    let now = ctx.now();
    let mut sources = sources(&ctx.db, &ctx.settings().tech_channels, now).await?;
    let mut unread_channels = HashMap::new();
    if ctx.slack.has_token() {
        let reading = read_history(ctx, sources).await?;
        sources = reading.read;
        for Unread { channel, error } in reading.unread {
            unread_channels.insert(channel, error.to_string());
        }
    }
    let mut edition = next_edition(ctx, &sources, now).await?;
    name_authors(ctx, &mut edition).await?;
    Ok(Preview {
        edition,
        unread_channels,
    })
}

/// A channel that no digest has covered starts [`FIRST_SPAN`] before `due_at`.
pub(super) async fn sources(
    db: &Conn,
    channels: &[ChannelId],
    due_at: Time,
) -> Result<Vec<Source>> {
    let cursors = store::cursors::all(db).await?;
    let first_start = due_at - FIRST_SPAN;
    let source = |channel: &ChannelId| {
        let cursor = cursors.get(channel).copied();
        Source {
            channel: channel.clone(),
            cursor: cursor.unwrap_or(first_start),
            search_from: cursor.map_or(first_start, |cursor| cursor - OVERLAP),
        }
    };
    Ok(channels.iter().map(source).collect())
}

/// Brings the stored posts up to date, from the oldest that the next digest could hold.
pub(super) async fn read_history(ctx: &Ctx, sources: Vec<Source>) -> Result<Reading> {
    let undelivered = store::posts::oldest_undelivered(&ctx.db).await?;
    let mut reading = Reading::default();
    for source in sources {
        let oldest_undelivered = undelivered.get(&source.channel).and_then(slack::time_of);
        let since = source
            .search_from
            .min(oldest_undelivered.unwrap_or(Time::MAX_UTC));
        match with_retries(|| history::read_since(ctx, &source.channel, since)).await {
            Ok(()) => reading.read.push(source),
            Err(error) if is_internal(&error) => return Err(error),
            Err(error) => reading.unread.push(Unread {
                channel: source.channel,
                error,
            }),
        }
    }
    tolerate_missing_names(with_retries(|| history::name_mentions(ctx)).await)?;
    Ok(reading)
}

/// Builds the next digest from what is stored.
///
/// Every post of these sources up to the edition's `ends_at` is in it or in an earlier digest.
pub(super) async fn next_edition(ctx: &Ctx, sources: &[Source], now: Time) -> Result<Edition> {
    let channels: Vec<(&ChannelId, Time)> = sources
        .iter()
        .map(|source| (&source.channel, source.search_from))
        .collect();
    let posts = store::posts::not_yet_delivered(&ctx.db, &channels, MAX_POSTS as u64).await?;

    let cursors = sources.iter().map(|source| source.cursor);
    let oldest_post = posts.first().map(|post| post.posted_at);
    let starts_at = cursors.chain(oldest_post).min().unwrap_or(now);
    let ends_at = posts.get(MAX_POSTS - 1).map_or(now, |last| last.posted_at);
    Edition::new(ctx, starts_at, ends_at, ranking::arrange(posts)).await
}

/// Asks Slack for the authors' names, since most authors have never opened the bot.
pub(super) async fn name_authors(ctx: &Ctx, edition: &mut Edition) -> Result<()> {
    let authors = edition.authors();
    let names = with_retries(|| history::names(ctx, authors.clone())).await;
    tolerate_missing_names(names.map(|names| edition.set_names(&names)))
}

/// A digest goes out even if Slack will not say who someone is.
fn tolerate_missing_names(naming: Result<()>) -> Result<()> {
    match naming {
        Err(error) if !is_internal(&error) => {
            tracing::warn!(%error, "some people appear by id in a digest");
            Ok(())
        }
        outcome => outcome,
    }
}

/// Tries again after a transient error, so that one failed call does not delay a channel by a week.
async fn with_retries<T, F: Future<Output = Result<T>>>(attempt: impl Fn() -> F) -> Result<T> {
    for pause in RETRY_PAUSES {
        match attempt().await {
            Err(error) if is_transient(&error) => tokio::time::sleep(pause).await,
            outcome => return outcome,
        }
    }
    attempt().await
}

/// Whether a call to Slack failed for any reason but a refusal.
pub(super) fn is_transient(error: &Error) -> bool {
    error
        .cause::<SlackError>()
        .is_some_and(|error| !matches!(error, SlackError::Rejected(_)))
}

/// Whether the fault is on our side, such as an unreachable database, and so says nothing about a
/// channel.
fn is_internal(error: &Error) -> bool {
    matches!(error, Error::Fault(_)) && error.cause::<SlackError>().is_none()
}
