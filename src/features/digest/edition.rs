//! One digest's content: its posts in order, and who wrote them.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::{
    entry::{Entry, NAME_CHARS},
    fame::{self, Sharer},
    ranking::{self, POSTS_ON_TOP, POSTS_PER_REPLY},
    store::{self, Digest, Listing},
};
use crate::{
    clock::{Time, Zone},
    content::posts::{Post, PostId},
    db::Tx,
    error::Result,
    i18n::Locale,
    ids::UserId,
    slack::markup::{Names, shorten},
    t,
    workspace::{Ctx, people, preferences},
};

#[derive(Serialize)]
pub struct Edition {
    pub starts_at: Time,
    pub ends_at: Time,
    pub hall_of_fame: Vec<Sharer>,
    /// In the order in which Slack shows them.
    pub posts: Vec<Entry>,
}

/// Rolls back a transaction whose edition is no longer true. The caller reads it again.
#[derive(Debug, thiserror::Error)]
#[error("a digest's posts changed while it was being drawn")]
pub(super) struct Outdated;

impl Outdated {
    pub fn ended<T>(outcome: &Result<T>) -> bool {
        outcome
            .as_ref()
            .is_err_and(|error| error.cause::<Self>().is_some())
    }
}

impl Edition {
    /// `posts` are in order. Nothing is asked of Slack, so an author who is not stored appears by
    /// id.
    pub(super) async fn new(
        ctx: &Ctx,
        starts_at: Time,
        ends_at: Time,
        mut posts: Vec<Post>,
    ) -> Result<Self> {
        let authors = authors(&posts);
        let (names, channel_names, opted_out, being_erased) = tokio::try_join!(
            people::known_names(ctx, &authors),
            store::posts::channel_names(&ctx.db),
            preferences::hall_of_fame_leavers(&ctx.db),
            store::posts::authors_being_erased(&ctx.db, &authors)
        )?;
        posts.retain(|post| !being_erased.contains(&post.author));

        let entry = |post: Post| Entry {
            author_name: post.author.to_string(),
            channel_name: channel_names
                .get(&post.channel)
                .unwrap_or(&post.channel.0)
                .clone(),
            link: ctx.identity.permalink(&post.channel, &post.ts, None),
            post,
        };
        let posts: Vec<Entry> = posts.into_iter().map(entry).collect();
        let mut edition = Self {
            starts_at,
            ends_at,
            hall_of_fame: fame::hall(&posts, &opted_out),
            posts,
        };
        edition.set_names(&names);
        Ok(edition)
    }

    /// A past digest: the posts that may be shown now, as they now read, with the numbers that they
    /// were ranked by.
    pub async fn of(ctx: &Ctx, digest: &Digest) -> Result<Self> {
        let (mut posts, listings) = tokio::try_join!(
            store::posts::listed_in(&ctx.db, digest.id),
            store::listings(&ctx.db, digest.id)
        )?;
        restore_ranking(&mut posts, &listings);
        Self::new(ctx, digest.starts_at, digest.ends_at, posts).await
    }

    /// Fails with [`Outdated`] if anything in it was edited or taken back since it was read.
    ///
    /// Call it in the transaction that queues its messages. An author's erasure then waits for that
    /// transaction, and has the messages refreshed afterwards.
    pub(super) async fn require_current(&self, tx: &Tx) -> Result<()> {
        let being_erased = store::posts::authors_being_erased(tx, &self.authors()).await?;
        if !being_erased.is_empty() {
            return Err(Outdated.into());
        }

        let ids: Vec<PostId> = self.posts.iter().map(|entry| entry.post.id).collect();
        let visible = store::posts::still_visible(tx, &ids).await?;
        let revisions: HashMap<PostId, String> = visible
            .into_iter()
            .map(|post| (post.id, post.revision))
            .collect();
        let has_changed =
            |Entry { post, .. }: &Entry| revisions.get(&post.id) != Some(&post.revision);
        let opted_out = preferences::hall_of_fame_leavers(tx).await?;
        if self.posts.iter().any(has_changed) || opted_out.iter().any(|person| self.honours(person))
        {
            return Err(Outdated.into());
        }
        Ok(())
    }

    /// Whether the hall of fame names this person.
    pub(super) fn honours(&self, person: &UserId) -> bool {
        self.hall_of_fame.iter().any(|sharer| sharer.id == *person)
    }

    pub(super) fn authors(&self) -> Vec<UserId> {
        authors(self.posts.iter().map(|entry| &entry.post))
    }

    /// Whoever is not among `names` stays as they are.
    pub(super) fn set_names(&mut self, names: &Names) {
        let set_name = |id: &UserId, shown: &mut String| {
            if let Some(name) = names.get(id) {
                *shown = shorten(name, NAME_CHARS).into_owned();
            }
        };
        for entry in &mut self.posts {
            set_name(&entry.post.author, &mut entry.author_name);
        }
        for sharer in &mut self.hall_of_fame {
            set_name(&sharer.id, &mut sharer.name);
        }
    }

    /// The first message's entries, then those of each message in its thread.
    pub(super) fn pages(&self) -> impl Iterator<Item = &[Entry]> {
        let (top, rest) = self.posts.split_at(self.posts.len().min(POSTS_ON_TOP));
        [top].into_iter().chain(rest.chunks(POSTS_PER_REPLY))
    }

    /// "Jan 4, 2027 – Jan 11, 2027 · 23 posts from 9 people"
    pub(super) fn summary(&self, zone: &Zone, locale: Locale) -> String {
        t!(
            locale,
            "digest-summary",
            period = period(zone, locale, self.starts_at, self.ends_at),
            posts = self.posts.len(),
            people = self.authors().len()
        )
    }
}

/// Gives a past digest's posts the reactions and replies that they had when it was posted.
fn restore_ranking(posts: &mut [Post], listings: &[Listing]) {
    let listings: HashMap<PostId, &Listing> = listings
        .iter()
        .map(|listing| (listing.post, listing))
        .collect();
    for post in posts.iter_mut() {
        if let Some(listing) = listings.get(&post.id) {
            post.reactions = listing.reactions.unwrap_or(post.reactions);
            post.replies = listing.replies.unwrap_or(post.replies);
        }
    }
    // 0.1.0 stored no numbers, so its digests show today's. Each channel's part of a message is
    // ranked again, to agree with them.
    let message_of = |post: &Post| listings.get(&post.id).map(|listing| &listing.message);
    posts
        .chunk_by_mut(|a, b| a.channel == b.channel && message_of(a) == message_of(b))
        .for_each(ranking::rank);
}

/// "Jan 4, 2027 – Jan 11, 2027"
pub(super) fn period(zone: &Zone, locale: Locale, starts_at: Time, ends_at: Time) -> String {
    let day = |time| locale.date(zone.date(time));
    format!("{} – {}", day(starts_at), day(ends_at))
}

/// Each author once, in no order.
pub(super) fn authors<'a>(posts: impl IntoIterator<Item = &'a Post>) -> Vec<UserId> {
    let distinct: HashSet<&UserId> = posts.into_iter().map(|post| &post.author).collect();
    distinct.into_iter().cloned().collect()
}
