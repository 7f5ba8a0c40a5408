//! Keeping posted digests in step with what may be shown.

use std::collections::{HashMap, HashSet};

use super::{
    edition::Entry,
    store::{self, DigestId, Listing},
    views,
};
use crate::{
    db::Sql,
    error::Result,
    features::posts::{self, PostId},
    ids::ChannelId,
    outbox::{self, Budget, Key, Message, Priority, Recipient, paced},
    scheduler::{Done, Run},
    sql,
    workspace::{
        Ctx,
        set_aside::{self, Item},
    },
};

/// A digest that cannot be redrawn keeps none of the others waiting.
pub async fn job(ctx: Ctx, run: Run) -> Result<Done> {
    let mut outcome = Ok(());
    for id in store::out_of_step(&ctx.db).await? {
        let item = Item::new("redrawing", format_args!("digest {id}"));
        let persist = async {
            while !redraw(&ctx, id).await? {}
            Ok(())
        };
        outcome = outcome.and(set_aside::attempt(&ctx.db, &item, persist).await.map(drop));
    }
    hold_back_from_outsiders(&ctx).await?;
    posts::removal::unshare_deleted_copies(&ctx).await?;
    outcome?;
    run.finish(&ctx, []).await
}

/// Redraws the messages whose posts have come, gone or changed. Returns false if something changed
/// meanwhile.
async fn redraw(ctx: &Ctx, id: DigestId) -> Result<bool> {
    let digest = store::find(&ctx.db, Some(id)).await?;
    let (edition, listings) = tokio::try_join!(digest.edition(ctx), digest.listings(&ctx.db))?;
    let visible: HashMap<PostId, &Entry> = edition
        .posts
        .iter()
        .map(|entry| (entry.post.id, entry))
        .collect();
    let lines: Vec<_> = listings
        .iter()
        .map(|listing| (listing, visible.get(&listing.post).copied()))
        .collect();
    let reads_differently = |(listing, entry): &&(&Listing, Option<&Entry>)| {
        listing.shown.then_some(&listing.revision) != entry.map(|entry| &entry.post.revision)
    };
    let has_left_the_hall = |(listing, entry): &(&Listing, Option<&Entry>)| {
        listing.honoured && entry.is_some_and(|entry| !edition.honours(&entry.post.author))
    };
    let mut keys: HashSet<&Key> = lines
        .iter()
        .filter(reads_differently)
        .map(|(listing, _)| &listing.message)
        .collect();
    if keys.is_empty() && !lines.iter().any(has_left_the_hall) {
        return Ok(true);
    }
    // The first message has the totals and the hall of fame.
    keys.insert(&digest.message);
    let places = sql!(
        "SELECT key, conversation FROM outbox
         WHERE key IN $1 AND state IN ('queued', 'sending', 'unsure', 'sent', 'parked') ORDER BY id",
        Sql::list(keys)
    );
    let places: Vec<(Key, Recipient)> = ctx.db.all(places).await?;
    let key_of: HashMap<PostId, &Key> = listings
        .iter()
        .map(|listing| (listing.post, &listing.message))
        .collect();

    let (locale, tx) = (ctx.settings().locale, ctx.db.begin().await?);
    let fence = sql!(
        "UPDATE digests SET revision = revision + 1 WHERE id = $1 AND revision = $2",
        id,
        digest.revision
    );
    if tx.run(fence).await? == 0 || !edition.is_current(&tx).await? {
        return Ok(false);
    }
    tx.run(store::redrawn(id, &edition, &lines)).await?;
    let mut updates = Vec::new();
    for (key, to) in places {
        let on_it = |entry: &&Entry| key_of.get(&entry.post.id) == Some(&&key);
        let entries: Vec<Entry> = edition.posts.iter().filter(on_it).cloned().collect();
        let is_first = key == digest.message;
        let content = if is_first {
            views::top(ctx, locale, &edition, &entries)
        } else {
            views::page(locale, &entries)
        };
        tx.run(outbox::reword(&key, content.clone())).await?;
        updates.push(Message::update(&key, to, content).priority(Priority::Scheduled));
    }
    outbox::enqueue_all(&tx, updates).await?;
    tx.commit().await?;
    outbox::wake(ctx);
    Ok(true)
}

/// A channel can be shared with another company while a digest is waiting to go there.
pub(super) async fn hold_back_from_outsiders(ctx: &Ctx) -> Result<()> {
    let waiting = sql!(
        "SELECT conversation FROM outbox WHERE state IN ('queued', 'sending', 'unsure') AND $1
         UNION SELECT conversation FROM outbox WHERE state = 'parked' AND $1",
        store::is_digest_message()
    );
    for id in ctx.db.values::<ChannelId>(waiting).await? {
        if paced(ctx, Budget::Channels, || ctx.slack.channel(&id))
            .await
            .is_ok_and(|channel| channel.is_external())
        {
            ctx.db
                .run(store::give_up(sql!("conversation = $1", id)))
                .await?;
        }
    }
    Ok(())
}
