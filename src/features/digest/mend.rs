//! Keeping posted digests in step with what may be shown.

use std::collections::{HashMap, HashSet};

use slack_morphism::SlackChannelId;

use super::{
    edition::Entry,
    store::{self, DigestId},
    views,
};
use crate::{
    db::Sql,
    error::Result,
    features::posts::{self, PostId},
    outbox::{self, Budget, Key, Message, Priority, Recipient, paced},
    scheduler::{Done, Run},
    sql,
    workspace::Ctx,
};

pub async fn job(ctx: Ctx, run: Run) -> Result<Done> {
    let out_of_step = sql!(
        "SELECT DISTINCT digest FROM digest_entries LEFT JOIN posts ON posts.id = post
         WHERE shown <> coalesce($1, FALSE) ORDER BY digest DESC",
        posts::visible()
    );
    for id in ctx.db.values(out_of_step).await? {
        while !redraw(&ctx, id).await? {}
    }
    hold_back_from_outsiders(&ctx).await?;
    posts::removal::unshare_deleted_copies(&ctx).await?;
    run.finish(&ctx, []).await
}

/// Redraws the messages whose posts have come or gone. Returns false if another pod got in between.
async fn redraw(ctx: &Ctx, id: DigestId) -> Result<bool> {
    let digest = store::find(&ctx.db, Some(id)).await?;
    let edition = digest.edition(ctx).await?;
    let listed = sql!("SELECT post, message, shown FROM digest_entries WHERE digest = $1", id);
    let listed: Vec<(PostId, Key, bool)> = ctx.db.all(listed).await?;
    let visible: HashSet<PostId> = edition.posts.iter().map(|entry| entry.post.id).collect();
    let changed: Vec<_> = listed.iter().filter(|(post, _, shown)| visible.contains(post) != *shown).collect();
    // The first message has the totals and the hall of fame.
    let keys: HashSet<&Key> = changed.iter().map(|(_, key, _)| key).chain([&digest.message]).collect();
    let places = sql!(
        "SELECT key, conversation FROM outbox
         WHERE key IN $1 AND state IN ('queued', 'sending', 'unsure', 'sent', 'parked') ORDER BY id",
        Sql::list(keys)
    );
    let places: Vec<(Key, Recipient)> = ctx.db.all(places).await?;
    let key_of: HashMap<PostId, &Key> = listed.iter().map(|(post, key, _)| (*post, key)).collect();

    let (locale, tx) = (ctx.settings().locale, ctx.db.begin().await?);
    let fence = sql!("UPDATE digests SET revision = revision + 1 WHERE id = $1 AND revision = $2", id, digest.revision);
    if tx.run(fence).await? == 0 {
        return Ok(false);
    }
    let flipped = Sql::list(changed.iter().map(|(post, ..)| post));
    tx.run(sql!("UPDATE digest_entries SET shown = NOT shown WHERE digest = $1 AND post IN $2", id, flipped)).await?;
    let mut updates = Vec::new();
    for (key, to) in places {
        let on_it = |entry: &&Entry| key_of.get(&entry.post.id) == Some(&&key);
        let entries: Vec<Entry> = edition.posts.iter().filter(on_it).cloned().collect();
        let is_first = key == digest.message;
        let content =
            if is_first { views::top(ctx, locale, &edition, &entries) } else { views::page(locale, &entries) };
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
    for id in ctx.db.values::<SlackChannelId>(waiting).await? {
        if paced(ctx, Budget::Channels, || ctx.slack.channel(&id)).await.is_ok_and(|channel| channel.is_external()) {
            ctx.db.run(store::give_up(sql!("conversation = $1", id))).await?;
        }
    }
    Ok(())
}
