//! Editing posted digests, so that they show only what may still be shown.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{
    edition::{Edition, Outdated},
    entry::Entry,
    store::{self, Digest, DigestId, Listing, SUBJECT_KIND},
    views,
};
use crate::{
    content::posts::PostId,
    db::Tx,
    error::Result,
    outbox::{self, Budget, Key, Message, Priority, Recipient, paced},
    scheduler::{Done, Job, Run},
    slack::Content,
    workspace::{
        Ctx, Settings,
        set_aside::{self, Item},
    },
};

/// The regular check, for changes that no withdrawal announced.
#[derive(Serialize, Deserialize)]
pub(super) struct RefreshDigests;

impl Job for RefreshDigests {
    const NAME: &'static str = "mend-digests";
}

pub(super) async fn job(ctx: Ctx, run: Run, _: RefreshDigests) -> Result<Done> {
    all(&ctx).await?;
    run.finish(&ctx, []).await
}

/// Refreshes every outdated digest. One that fails keeps none of the others waiting.
pub(super) async fn all(ctx: &Ctx) -> Result<()> {
    let mut outcome = Ok(());
    for id in store::posts::outdated_digests(&ctx.db).await? {
        let item = Item::new("redrawing", format_args!("digest {id}"));
        let attempt = set_aside::attempt(&ctx.db, &item, refresh(ctx, id)).await;
        outcome = outcome.and(attempt.map(drop));
    }
    cancel_in_shared_channels(ctx).await?;
    outcome
}

/// Cancels the digests that wait to go to a channel which has since been shared with another
/// company. Their posts go into the next digest.
pub(super) async fn cancel_in_shared_channels(ctx: &Ctx) -> Result<()> {
    for id in outbox::channels_awaiting(&ctx.db, SUBJECT_KIND).await? {
        let channel = paced(ctx, Budget::Channels, || ctx.slack.channel(&id)).await;
        if channel.is_ok_and(|channel| channel.is_external()) {
            let cancel = outbox::cancel_posts_in(SUBJECT_KIND, &id);
            ctx.db.execute("cancel a waiting digest", cancel).await?;
        }
    }
    Ok(())
}

async fn refresh(ctx: &Ctx, id: DigestId) -> Result<()> {
    loop {
        let outcome = try_refresh(ctx, id).await;
        if !Outdated::ended(&outcome) {
            return outcome;
        }
    }
}

/// Queues an update of each message whose posts have come, gone or changed. A Markdown file that
/// still waits to be sent is written again too.
async fn try_refresh(ctx: &Ctx, id: DigestId) -> Result<()> {
    let digest = store::find(&ctx.db, Some(id)).await?;
    let (edition, listings) =
        tokio::try_join!(Edition::of(ctx, &digest), store::listings(&ctx.db, id))?;
    let comparison = Comparison {
        digest,
        listings,
        edition,
    };
    let keys = comparison.outdated_messages();
    if keys.is_empty() {
        return Ok(());
    }

    let settings = ctx.settings();
    let mut edits = Vec::new();
    for (key, to) in outbox::recipients_of(&ctx.db, keys).await? {
        let content = comparison.draw(&settings, &key);
        edits.push(Edit { key, to, content });
    }
    let file = comparison.edition.to_file(&settings);
    ctx.db
        .transaction("refresh a digest", |tx| comparison.store(tx, &edits, &file))
        .await?;
    outbox::wake(ctx);
    Ok(())
}

/// New content for one of a digest's messages.
struct Edit {
    key: Key,
    to: Recipient,
    content: Content,
}

/// A digest as it was last drawn, beside what it should show now.
struct Comparison {
    digest: Digest,
    listings: Vec<Listing>,
    edition: Edition,
}

impl Comparison {
    /// Each line as it was last drawn, with its post if that may be shown now.
    fn lines(&self) -> Vec<(&Listing, Option<&Entry>)> {
        let visible: HashMap<PostId, &Entry> = self
            .edition
            .posts
            .iter()
            .map(|entry| (entry.post.id, entry))
            .collect();
        self.listings
            .iter()
            .map(|listing| (listing, visible.get(&listing.post).copied()))
            .collect()
    }

    fn outdated_messages(&self) -> HashSet<&Key> {
        let mut keys = HashSet::new();
        for (listing, entry) in self.lines() {
            let drawn_revision = listing.shown.then_some(&listing.revision);
            let has_changed = drawn_revision != entry.map(|entry| &entry.post.revision);
            let has_left_hall = listing.honoured
                && entry.is_some_and(|entry| !self.edition.honours(&entry.post.author));
            if has_changed {
                keys.insert(&listing.message);
            }
            // The first message has the totals and the hall of fame.
            if has_changed || has_left_hall {
                keys.insert(&self.digest.message);
            }
        }
        keys
    }

    /// What the message with this key should show.
    fn draw(&self, settings: &Settings, key: &Key) -> Content {
        let listed: HashSet<PostId> = self
            .listings
            .iter()
            .filter(|listing| listing.message == *key)
            .map(|listing| listing.post)
            .collect();
        let entries: Vec<Entry> = self
            .edition
            .posts
            .iter()
            .filter(|entry| listed.contains(&entry.post.id))
            .cloned()
            .collect();
        if *key == self.digest.message {
            views::first_message(settings, &self.edition, &entries)
        } else {
            views::reply(settings, &entries)
        }
    }

    /// Fails with [`Outdated`] if a post has changed again, or another pod has refreshed the
    /// digest.
    async fn store(&self, tx: Tx, edits: &[Edit], file: &[u8]) -> Result<()> {
        let advance = store::advance_revision(&self.digest);
        if tx.execute("advance a digest's revision", advance).await? == 0 {
            return Err(Outdated.into());
        }
        self.edition.require_current(&tx).await?;
        let drawn = store::record_drawn(&self.edition, self.lines());
        tx.execute("record what a digest shows", drawn).await?;

        let replace = outbox::replace_files(&self.digest.id.files_subject(), file.to_vec());
        tx.execute("replace a digest's waiting files", replace)
            .await?;

        let mut updates = Vec::new();
        for Edit { key, to, content } in edits {
            let reword = outbox::reword(key, content.clone());
            tx.execute("reword a waiting digest", reword).await?;
            let update = Message::update(key, to.clone(), content.clone());
            updates.push(update.priority(Priority::Scheduled));
        }
        outbox::enqueue_all(&tx, updates).await
    }
}
