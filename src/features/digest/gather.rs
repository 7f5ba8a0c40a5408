//! Finding the posts that the next digest holds.

use std::{collections::HashMap, time::Duration};

use chrono::TimeDelta;
use serde::Serialize;

use super::{Edition, edition, store::UNDELIVERED};
use crate::{
    clock::Time,
    db::{Conn, Sql},
    error::{Error, Result},
    features::posts::{self, Post, reread},
    ids::ChannelId,
    slack::{self, SlackError},
    sql,
    workspace::Ctx,
};

const FIRST_SPAN: TimeDelta = TimeDelta::days(7);
/// Slack's clock is not ours and its history can lag, so each digest looks this far back into the
/// last one's time.
pub(super) const LOOK_BACK: TimeDelta = TimeDelta::minutes(15);
/// The newest beyond this wait for the next digest.
const MOST_POSTS: usize = 3000;
const PAUSES_BETWEEN_TRIES: [Duration; 2] = [Duration::from_millis(300), Duration::from_secs(1)];

/// A tech channel, and where the last digest left it.
pub(super) struct Source {
    pub channel: ChannelId,
    pub cursor: Time,
    look_from: Time,
}

/// A channel that is left for next time.
pub(super) struct Unread {
    pub source: Source,
    pub error: Error,
}

pub(super) struct Gathered {
    pub edition: Edition,
    /// Every post of the channels read, up to this time, is in this digest or an earlier one.
    pub complete_until: Time,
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
    let (now, mut unread) = (ctx.now(), Vec::new());
    let mut sources = sources(&ctx.db, &ctx.settings().tech_channels, now).await?;
    if ctx.slack.has_token() {
        (sources, unread) = read_again(ctx, sources).await?;
    }
    let mut edition = gather(ctx, &sources, now).await?.edition;
    name_authors(ctx, &mut edition).await?;
    let reasons = unread
        .into_iter()
        .map(|unread| (unread.source.channel, unread.error.to_string()));
    Ok(Preview {
        edition,
        unread_channels: reasons.collect(),
    })
}

/// A channel that no digest has covered starts seven days before `due_at`.
pub(super) async fn sources(
    db: &Conn,
    channels: &[ChannelId],
    due_at: Time,
) -> Result<Vec<Source>> {
    let cursors = db
        .all::<(ChannelId, Time)>(sql!("SELECT channel, until FROM digest_cursors"))
        .await?;
    let cursors: HashMap<_, _> = cursors.into_iter().collect();
    let source = |channel: &ChannelId| {
        let first = due_at - FIRST_SPAN;
        let (cursor, look_from) = cursors
            .get(channel)
            .map_or((first, first), |until| (*until, *until - LOOK_BACK));
        Source {
            channel: channel.clone(),
            cursor,
            look_from,
        }
    };
    Ok(channels.iter().map(source).collect())
}

/// Returns the channels that are now current, and those that are not.
pub(super) async fn read_again(
    ctx: &Ctx,
    sources: Vec<Source>,
) -> Result<(Vec<Source>, Vec<Unread>)> {
    let left_over = sql!(
        "SELECT channel, min(ts) FROM digest_entries JOIN posts ON posts.id = post
         WHERE state = 'live' AND $1 GROUP BY channel",
        sql!(UNDELIVERED)
    );
    let left_over: HashMap<ChannelId, _> = ctx.db.all(left_over).await?.into_iter().collect();
    let (mut read, mut unread) = (Vec::new(), Vec::new());
    for source in sources {
        let oldest = left_over
            .get(&source.channel)
            .and_then(slack::time_of)
            .unwrap_or(Time::MAX_UTC);
        match persistently(|| reread::since(ctx, &source.channel, source.look_from.min(oldest)))
            .await
        {
            Ok(()) => read.push(source),
            Err(error) if is_ours(&error) => return Err(error),
            Err(error) => unread.push(Unread { source, error }),
        }
    }
    without_names_if_need_be(persistently(|| reread::name_mentions(ctx)).await)?;
    Ok((read, unread))
}

/// From what is stored: posts that no digest has had, and those of messages that never arrived.
pub(super) async fn gather(ctx: &Ctx, sources: &[Source], now: Time) -> Result<Gathered> {
    let since_cursor = |source: &Source| {
        sql!(
            "(posts.channel = $1 AND posts.posted_at >= $2)",
            source.channel,
            source.look_from
        )
    };
    let wanted = sql!(
        "posts.counts AND posts.channel IN $1 AND posts.id IN (
             SELECT id FROM posts WHERE ($2) AND NOT EXISTS (SELECT 1 FROM digest_entries WHERE post = posts.id)
             UNION ALL SELECT post FROM digest_entries WHERE $3)
         ORDER BY posts.posted_at, posts.id LIMIT $4",
        Sql::list(sources.iter().map(|source| &source.channel)),
        Sql::join(sources.iter().map(since_cursor).chain([sql!("FALSE")]), " OR "),
        sql!(UNDELIVERED),
        MOST_POSTS as i64
    );
    let posts: Vec<Post> = posts::store::select(&ctx.db, wanted).await?;
    let complete_until = posts.get(MOST_POSTS - 1).map_or(now, |last| last.posted_at);
    let starts = sources
        .iter()
        .map(|source| source.cursor)
        .chain(posts.first().map(|post| post.posted_at));
    let edition = Edition::of(
        ctx,
        starts.min().unwrap_or(now),
        complete_until,
        edition::arrange(posts),
    )
    .await?;
    Ok(Gathered {
        edition,
        complete_until,
    })
}

/// Most authors have never opened the bot, so Slack has to be asked who they are.
pub(super) async fn name_authors(ctx: &Ctx, edition: &mut Edition) -> Result<()> {
    let authors = edition::authors(edition.posts.iter().map(|entry| &entry.post));
    let names = persistently(|| reread::names(ctx, authors.clone())).await;
    without_names_if_need_be(names.map(|names| edition.name(&names)))
}

fn without_names_if_need_be(naming: Result<()>) -> Result<()> {
    match naming {
        Err(error) if !is_ours(&error) => {
            tracing::warn!(%error, "some people appear by id in a digest");
            Ok(())
        }
        named => named,
    }
}

/// One hiccup should not cost a channel its week.
async fn persistently<T, F: Future<Output = Result<T>>>(attempt: impl Fn() -> F) -> Result<T> {
    for pause in PAUSES_BETWEEN_TRIES {
        match attempt().await {
            Err(error) if may_pass(&error) => tokio::time::sleep(pause).await,
            outcome => return outcome,
        }
    }
    attempt().await
}

pub(super) fn may_pass(error: &Error) -> bool {
    error
        .cause::<SlackError>()
        .is_some_and(|error| !matches!(error, SlackError::Rejected(_)))
}

/// Such as the database being away, which says nothing about a channel.
fn is_ours(error: &Error) -> bool {
    matches!(error, Error::Fault(_)) && error.cause::<SlackError>().is_none()
}
