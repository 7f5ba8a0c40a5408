//! Making the table agree with the channels' history, a page at a time.

use std::collections::HashMap;

use chrono::TimeDelta;

use super::{
    Place, absence, after_withdrawal, channel_visible, channels, intake,
    post::{Arrival, Origin, State},
    store::{self, Heard},
};
use crate::{
    clock::Time,
    db::Sql,
    error::{Error, Result},
    features::til::Writing,
    ids::{ChannelId, Ts, UserId},
    ingress::authors,
    outbox::{Budget, paced},
    record,
    scheduler::{Done, Run},
    slack::{
        self, Page, SlackError, Stretch,
        markup::{Markdown, Names},
        ts_at,
    },
    sql,
    workspace::{Ctx, Settings, people},
};

/// Half of the day within which a missed edit must arrive. The other half is for the reading
/// itself.
const REREAD_AFTER: TimeDelta = TimeDelta::hours(12);
const PAGES_A_REFRESH: i64 = 10;
const NAMED_AT_ONCE: i64 = 200;

record! {
    struct Stored {
        ts: Ts,
        state: State,
        version: Ts,
        reactions: i64,
        replies: i64,
        stale_at: Option<Time>,
    }
}

/// A walk from newer to older messages.
struct Reading {
    stretch: Stretch,
    cursor: Option<String>,
    /// The oldest message seen so far.
    reached: Option<Ts>,
}

impl Reading {
    fn new(channel: &ChannelId, oldest: Ts, latest: Option<Ts>) -> Self {
        let stretch = Stretch {
            oldest: Some(oldest),
            latest,
            ..Stretch::of_channel(channel)
        };
        Self {
            stretch,
            cursor: None,
            reached: None,
        }
    }

    /// Reads a page into the table, and tells whether there is another.
    async fn step(&mut self, ctx: &Ctx) -> Result<bool> {
        let began = ctx.db.now().await?;
        let page = paced(ctx, Budget::History, || {
            ctx.slack.messages(&self.stretch, self.cursor.clone())
        })
        .await?;
        self.cursor = page.next_cursor();
        let oldest_seen = page
            .items
            .iter()
            .map(|message| &message.ts)
            .min_by_key(|ts| &ts.0)
            .cloned();
        let covered_from = if self.cursor.is_some() {
            &oldest_seen
        } else {
            &self.stretch.oldest
        };
        if let Some(from) = covered_from {
            let up_to = match (&self.reached, &self.stretch.latest) {
                (Some(reached), _) => sql!("ts < $1", reached),
                (None, Some(latest)) => sql!("ts <= $1", latest),
                (None, None) => sql!("TRUE"),
            };
            reconcile(
                ctx,
                &self.stretch.channel,
                sql!("ts >= $1 AND $2", from, up_to),
                &page,
                began,
            )
            .await?;
        }
        self.reached = oldest_seen.or(self.reached.take());
        Ok(self.cursor.is_some())
    }
}

/// `page` has all that Slack showed in the span of `covered`, at some time after `began`.
async fn reconcile(
    ctx: &Ctx,
    channel: &ChannelId,
    covered: Sql,
    page: &Page<slack::Message>,
    began: Time,
) -> Result<()> {
    let columns = "SELECT ts, state, version, reactions, replies, stale_at FROM posts WHERE channel = $1 AND $2";
    let stored: Vec<Stored> = ctx.db.all(sql!(columns, channel, covered)).await?;
    let mut live: HashMap<&Ts, &Stored> = stored
        .iter()
        .filter(|row| row.state == State::Live)
        .map(|row| (&row.ts, row))
        .collect();
    let (mut found, mut recounted) = (Vec::new(), Vec::new());
    for message in page.items.iter().filter(|message| !message.is_tombstone()) {
        let row = live.remove(&message.ts);
        let mut is_post = row.is_some();
        if row.is_none_or(|row| row.version != *message.version())
            && let Some(post) = as_post(ctx, message.clone()).await?
        {
            found.push(post);
            is_post = true;
        }
        let numbers = row.map_or((0, 0, None), |row| {
            (row.reactions, row.replies, row.stale_at)
        });
        if is_post && numbers != (store::reactions(message), message.reply_count, None) {
            recounted.push(message);
        }
    }
    intake::take(ctx, channel, found, began).await?;
    if !recounted.is_empty() {
        // The order in which writes lock their rows.
        recounted.sort_by_key(|message| &message.ts.0);
        ctx.db
            .run(store::recount(channel, &recounted, began))
            .await?;
    }
    if live.values().any(|row| row.stale_at.is_some()) {
        ctx.db
            .run(store::leave_counts(channel, covered, began))
            .await?;
    }
    for deleted in absence::deleted(ctx, channel, page, live.into_keys().collect())
        .await?
        .chunks(512)
    {
        store::commit(
            ctx,
            store::missing(channel, deleted, began)
                .into_iter()
                .chain([after_withdrawal(ctx)?]),
        )
        .await?;
    }
    Ok(())
}

/// While Slack cannot say whether a bot wrote it, a message is left for the next reading.
async fn as_post(
    ctx: &Ctx,
    mut message: slack::Message,
) -> Result<Option<(slack::Message, Origin)>> {
    match authors::identify(ctx, &mut message).await {
        Err(error) if error.cause::<SlackError>().is_some() => {
            tracing::warn!(ts = %message.ts, %error, "could not tell who wrote a message");
            Ok(None)
        }
        identified => {
            identified.map(|()| Origin::of(ctx, &message).map(|origin| (message, origin)))
        }
    }
}

/// Checks the channel with Slack, and reads again everything in it from `since` on.
pub async fn since(ctx: &Ctx, channel: &ChannelId, since: Time) -> Result<()> {
    channels::open(ctx, channel).await?;
    let mut reading = Reading::new(channel, ts_at(since), None);
    while reading.step(ctx).await? {}
    Ok(())
}

/// Reads the channels that have never been read.
pub(super) async fn read_in(ctx: Ctx, run: Run) -> Result<Done> {
    read_unread_since(&ctx, &run, Time::UNIX_EPOCH).await?;
    name_mentions(&ctx).await?;
    run.finish(&ctx, []).await
}

/// Finds the edits and deletions whose events never came.
pub(super) async fn sweep(ctx: Ctx, run: Run) -> Result<Done> {
    read_unread_since(&ctx, &run, ctx.now() - REREAD_AFTER).await?;
    run.finish(&ctx, []).await
}

/// A channel that cannot be read keeps none of the others waiting.
async fn read_unread_since(ctx: &Ctx, run: &Run, time: Time) -> Result<()> {
    let read = sql!(
        "SELECT channel FROM tech_channels WHERE closed_at IS NULL AND read_at >= $1",
        time
    );
    let read: Vec<ChannelId> = ctx.db.values(read).await?;
    let mut outcome = Ok(());
    for channel in Settings::load(&ctx.db)
        .await?
        .tech_channels
        .iter()
        .filter(|channel| !read.contains(channel))
    {
        match read_whole(ctx, run, channel).await {
            Err(refusal @ Error::Refused { .. }) => tracing::warn!(%channel, %refusal, "not read"),
            read => outcome = outcome.and(read),
        }
    }
    outcome
}

/// Goes on from where an interrupted reading stopped.
async fn read_whole(ctx: &Ctx, run: &Run, channel: &ChannelId) -> Result<()> {
    channels::open(ctx, channel).await?;
    let span = sql!(
        "SELECT since, read_back_to FROM tech_channels WHERE channel = $1",
        channel
    );
    let (since, reached): (Time, Option<Ts>) = ctx.db.one(span).await?;
    let mut reading = Reading::new(channel, ts_at(since), reached);
    let note = |columns| {
        [sql!(
            "UPDATE tech_channels SET $2 WHERE channel = $1 AND :changed",
            channel,
            columns
        )]
    };
    while reading.step(ctx).await? {
        run.commit(
            ctx,
            note(sql!(
                "read_back_to = coalesce($1, read_back_to)",
                reading.reached
            )),
        )
        .await?;
    }
    run.commit(ctx, note(sql!("read_back_to = NULL, read_at = :now")))
        .await
}

/// Reads the numbers of posts that got reactions or replies, a page for each channel, and names new
/// mentions.
pub(super) async fn refresh(ctx: Ctx, run: Run) -> Result<Done> {
    let stale = sql!(
        "SELECT channel, min(ts), max(ts) FROM posts WHERE stale_at IS NOT NULL AND $1
         GROUP BY channel ORDER BY min(stale_at) LIMIT $2",
        channel_visible(sql!("posts.channel")),
        PAGES_A_REFRESH
    );
    for (channel, oldest, latest) in ctx.db.all::<(ChannelId, Ts, Ts)>(stale).await? {
        if let Err(error) = Reading::new(&channel, oldest, Some(latest))
            .step(&ctx)
            .await
        {
            tracing::warn!(%channel, %error, "could not count reactions; the next full reading will");
            ctx.db
                .run(sql!(
                    "UPDATE posts SET stale_at = NULL WHERE channel = $1 AND stale_at IS NOT NULL",
                    channel
                ))
                .await?;
        }
    }
    name_mentions(&ctx).await?;
    run.finish(&ctx, []).await
}

record! {
    struct Unnamed {
        channel: ChannelId,
        ts: Ts,
        version: Ts,
        author: UserId,
        counts: bool,
        body: Markdown,
    }
}

/// Puts names in place of ids in titles and excerpts.
pub async fn name_mentions(ctx: &Ctx) -> Result<()> {
    let mut before = (Time::MAX_UTC, Ts::from(""));
    loop {
        let unnamed = sql!(
            "SELECT channel, ts, version, author, counts, body FROM posts
             WHERE NOT named AND (posted_at, ts) < ($1, $2) AND $3 ORDER BY posted_at DESC, ts DESC LIMIT $4",
            before.0,
            before.1,
            store::visible(),
            NAMED_AT_ONCE
        );
        let posts: Vec<Unnamed> = ctx.db.all(unnamed).await?;
        let Some(last) = posts.last() else {
            return Ok(());
        };
        before = (Place::new(&last.channel, &last.ts).time(), last.ts.clone());
        let names = names(
            ctx,
            posts.iter().flat_map(|post| post.body.mentions()).collect(),
        )
        .await?;
        let named = posts.into_iter().map(|post| Arrival {
            place: Place {
                channel: post.channel,
                ts: post.ts,
            },
            version: post.version,
            origin: Origin::Typed(post.author),
            writing: Writing::new(post.body, Vec::new(), names.clone()),
            counts: post.counts,
            named: true,
        });
        // No reading began before the epoch, so this brings back nothing that went missing
        // meanwhile.
        store::write(ctx, named.collect(), Heard::Reading(Time::UNIX_EPOCH)).await?;
    }
}

/// Asks Slack, at a job's pace, about those whom SQL does not know. Whoever Slack will not name is
/// left out.
pub async fn names(ctx: &Ctx, mut ids: Vec<UserId>) -> Result<Names> {
    ids.sort_by(|a, b| a.0.cmp(&b.0));
    ids.dedup();
    let mut names = people::known_names(ctx, &ids).await?;
    ids.retain(|id| ctx.slack.has_token() && !names.contains_key(id));
    for id in ids {
        match paced(ctx, Budget::People, || ctx.slack.user(&id)).await {
            Ok(user) => _ = names.insert(id, people::name_of(ctx, &user).await?),
            // Other apps put all kinds of ids in mentions.
            Err(error) if matches!(error.cause(), Some(SlackError::Rejected(_))) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(names)
}
