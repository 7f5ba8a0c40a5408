//! Embeds the texts that wait, newest first and one at a time. Pods share the queue under leases.

use std::{sync::Arc, time::Duration};

use tokio::task::spawn_blocking;

use super::store::{self, Claim};
use crate::{
    db::Commit,
    error::Result,
    features::search::store::texts,
    search::meaning::{self, Embedding, Model},
    workspace::{Ctx, people, set_aside},
};

/// What `doctor` calls this work.
const WORK: &str = "search embedding";
/// A text that has been claimed this often without a result may be what kills the process.
const MAX_ATTEMPTS: i64 = 3;
const POLL_EVERY: Duration = Duration::from_secs(1);
const RETRY_AFTER: Duration = Duration::from_secs(5);

/// Runs until the pod stops. It finishes the text in hand, so that no lease is left to run out.
pub async fn keep_embedding(ctx: &Ctx, model: &Arc<Model>) {
    let mut was_failing = false;
    while !ctx.stopping.is_cancelled() {
        let outcome = embed_next(ctx, model).await;
        if let Err(error) = &outcome
            && !was_failing
        {
            tracing::warn!(%error, "could not embed a text");
        }
        was_failing = outcome.is_err();
        let pause = match outcome {
            Ok(true) => continue,
            Ok(false) => POLL_EVERY,
            Err(_) => RETRY_AFTER,
        };
        let pause = tokio::time::sleep(pause);
        ctx.stopping.run_until_cancelled(pause).await;
    }
}

/// Returns false if no text could be claimed.
pub async fn embed_next(ctx: &Ctx, model: &Arc<Model>) -> Result<bool> {
    let Some(claim) = store::claim_newest(&ctx.db).await? else {
        return Ok(false);
    };
    let embedding = match embed(ctx, model, &claim).await {
        Ok(embedding) => embedding,
        Err(error) => {
            let release = store::release(&claim);
            ctx.db.execute("hand back a text to embed", release).await?;
            return Err(error);
        }
    };
    let named = set_aside::Item::new(WORK, claim.item);
    let commit = match &embedding {
        Some(embedding) => {
            Commit::new(store::complete(&claim, embedding)).if_changed(set_aside::clear([&named]))
        }
        None => {
            tracing::error!(work = WORK, item = %claim.item, "set aside a text");
            // An empty embedding takes it out of the queue until it is edited.
            Commit::new(store::complete(&claim, &Embedding::default()))
                .if_changed(set_aside::report(&named))
        }
    };
    if ctx.db.commit("store a text's vectors", commit).await? && embedding.is_some() {
        metrics::counter!("tilbot_search_embedded_total").increment(1);
    }
    Ok(true)
}

/// `None` if the text itself is at fault. An error is the database's or the model's file's.
async fn embed(ctx: &Ctx, model: &Arc<Model>, claim: &Claim) -> Result<Option<Embedding>> {
    if claim.attempts > MAX_ATTEMPTS {
        return Ok(None);
    }
    let Some(text) = texts(&ctx.db, &[claim.item]).await?.pop() else {
        return Ok(Some(Embedding::default()));
    };
    let find_mentions = move || (text.body.mentions(), text);
    let Ok((mentioned, text)) = spawn_blocking(find_mentions).await else {
        return Ok(None);
    };
    let names = people::known_names(ctx, &mentioned).await?;
    let model = model.clone();
    let compute = move || -> Result<Option<Embedding>> {
        let Ok(plain) = text.plain(&names) else {
            return Ok(None);
        };
        Ok(Some(model.embed_text(meaning::Text {
            title: &text.title,
            tags: &plain.tags,
            body: &plain.body,
        })?))
    };
    // The task fails only by a panic.
    spawn_blocking(compute).await.unwrap_or(Ok(None))
}
