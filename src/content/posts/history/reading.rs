//! Reading a range of history, and reconciling the table with each page of it.

use std::{collections::HashMap, ops::Bound};

use super::{
    absence,
    intake::{self, Found},
};
use crate::{
    clock::Time,
    content::posts::{
        ContentWithdrawn, Origin,
        store::{
            counts::{self, Counts, Covered, Stored},
            tombstones,
        },
    },
    db::Commit,
    error::Result,
    ids::{ChannelId, Ts},
    ingress::authors,
    outbox::{Budget, paced},
    slack::{HistoryRange, Message, Page, SlackError},
    workspace::Ctx,
};

/// How many missing posts one statement names.
const MISSING_PER_WRITE: usize = 512;

pub(super) struct Reading {
    range: HistoryRange,
    cursor: Option<String>,
    reached: Option<Ts>,
}

impl Reading {
    pub fn new(channel: &ChannelId, oldest: Ts, latest: Option<Ts>) -> Self {
        let range = HistoryRange {
            oldest: Some(oldest),
            latest,
            ..HistoryRange::of_channel(channel)
        };
        Self {
            range,
            cursor: None,
            reached: None,
        }
    }

    /// The oldest message seen so far.
    pub fn reached(&self) -> Option<Ts> {
        self.reached.clone()
    }

    /// Reads the next page into the table, and tells whether there is another.
    pub async fn read_page(&mut self, ctx: &Ctx) -> Result<bool> {
        let began = ctx.db.now().await?;
        let fetch = || ctx.slack.messages(&self.range, self.cursor.clone());
        let page = paced(ctx, Budget::History, fetch).await?;
        self.cursor = page.next_cursor();
        let oldest_on_page = page.items.iter().map(|message| &message.ts).min();
        if let Some(covered) = self.covered(oldest_on_page) {
            reconcile(ctx, &covered, &page, began).await?;
        }
        if let Some(oldest) = oldest_on_page {
            self.reached = Some(oldest.clone());
        }
        Ok(self.cursor.is_some())
    }

    /// What the page just read covers: from where the one before ended, back to its own oldest
    /// message. The last page covers all the rest of the range.
    fn covered(&self, oldest_on_page: Option<&Ts>) -> Option<Covered> {
        let oldest = match self.cursor {
            Some(_) => oldest_on_page?,
            None => self.range.oldest.as_ref()?,
        };
        let latest = match (&self.reached, &self.range.latest) {
            (Some(reached), _) => Bound::Excluded(reached.clone()),
            (None, Some(latest)) => Bound::Included(latest.clone()),
            (None, None) => Bound::Unbounded,
        };
        Some(Covered {
            channel: self.range.channel.clone(),
            oldest: oldest.clone(),
            latest,
        })
    }
}

/// `page` has all that Slack showed of `covered`, at some time after `began`.
async fn reconcile(ctx: &Ctx, covered: &Covered, page: &Page<Message>, began: Time) -> Result<()> {
    let channel = &covered.channel;
    let stored = counts::live_in(&ctx.db, covered).await?;
    let differences = compare(ctx, stored, page).await?;
    intake::save(ctx, channel, differences.new_or_edited, began).await?;
    counts::save(&ctx.db, channel, differences.recounted, began).await?;

    let absent = differences.absent;
    if absent.iter().any(|post| post.stale_at.is_some()) {
        counts::give_up_in(&ctx.db, covered, began).await?;
    }
    let absent = absent.iter().map(|post| &post.ts).collect();
    let deleted = absence::deleted(ctx, channel, page, absent).await?;
    for deleted in deleted.chunks(MISSING_PER_WRITE) {
        let commit = Commit::new(tombstones::mark_missing(channel, deleted, began))
            .if_changed(ContentWithdrawn::soon(ctx));
        ctx.db.commit("empty deleted posts", commit).await?;
    }
    Ok(())
}

/// How a page of history differs from the table.
#[derive(Default)]
struct Differences {
    new_or_edited: Vec<Found>,
    recounted: Vec<Counts>,
    /// The live posts that are not on the page.
    absent: Vec<Stored>,
}

async fn compare(ctx: &Ctx, stored: Vec<Stored>, page: &Page<Message>) -> Result<Differences> {
    let mut unseen: HashMap<Ts, Stored> = stored
        .into_iter()
        .map(|post| (post.ts.clone(), post))
        .collect();
    let mut differences = Differences::default();
    for message in page.items.iter().filter(|message| !message.is_tombstone()) {
        let stored = unseen.remove(&message.ts);
        let is_current = stored
            .as_ref()
            .is_some_and(|post| post.version == *message.version());
        let mut is_post = stored.is_some();
        if !is_current && let Some(found) = as_post(ctx, message.clone()).await? {
            differences.new_or_edited.push(found);
            is_post = true;
        }
        let counts = counts_of(message);
        if is_post && needs_recount(stored.as_ref(), &counts) {
            differences.recounted.push(counts);
        }
    }
    differences.absent = unseen.into_values().collect();
    Ok(differences)
}

fn counts_of(message: &Message) -> Counts {
    let reactions = message.reactions.iter().map(|reaction| reaction.count);
    Counts {
        ts: message.ts.clone(),
        reactions: reactions.fold(0, i64::saturating_add),
        replies: message.reply_count,
    }
}

fn needs_recount(stored: Option<&Stored>, seen: &Counts) -> bool {
    match stored {
        Some(post) => {
            post.stale_at.is_some()
                || post.reactions != seen.reactions
                || post.replies != seen.replies
        }
        None => seen.reactions != 0 || seen.replies != 0,
    }
}

/// While Slack cannot say whether a bot wrote it, a message is left for the next reading.
async fn as_post(ctx: &Ctx, mut message: Message) -> Result<Option<Found>> {
    match authors::identify(ctx, &mut message).await {
        Ok(()) => Ok(Origin::of(ctx, &message).map(|origin| Found { message, origin })),
        Err(error) if error.cause::<SlackError>().is_some() => {
            tracing::warn!(ts = %message.ts, %error, "could not tell who wrote a message");
            Ok(None)
        }
        Err(error) => Err(error),
    }
}
