//! Reading items from SQL and writing their documents, in bounded memory and off the async workers.

use std::{
    collections::{HashMap, HashSet},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use tokio::task::spawn_blocking;

use super::{is_damage, storage::Storage, suspects::Suspects};
use crate::{
    error::{Error, Result},
    features::search::{
        Item,
        store::{self, Text},
    },
    ids::UserId,
    search::{Change, Document},
    slack::markup::Names,
    workspace::{Ctx, people, set_aside},
};

/// What `doctor` calls this work.
const WORK: &str = "search indexing";
/// A commit's text is in memory about four times over.
const BYTES_IN_COMMIT: usize = 2 * 1024 * 1024;
/// So few items are read without asking for their sizes first.
const FEW_ITEMS: usize = 8;

/// Why items are indexed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// An item that is set aside is skipped.
    Build,
    /// An item that is set aside gets new attempts.
    Change,
}

/// Indexes items as they stand in SQL now.
pub struct Batch<'a> {
    pub ctx: &'a Ctx,
    pub storage: &'a Arc<Storage>,
    /// The checkpoint for every commit but the last, so that a crash in between repeats the batch.
    pub payload_meanwhile: String,
    /// The checkpoint for the last commit.
    pub payload_after: String,
}

impl Batch<'_> {
    pub async fn index(&self, items: &[Item], cause: Cause, suspects: &mut Suspects) -> Result<()> {
        let set_aside = self.set_aside_names(items).await?;
        let mut ordinary = Vec::new();
        for &item in items {
            let is_set_aside = !set_aside.is_empty() && set_aside.contains(&item.to_string());
            if is_set_aside && cause == Cause::Build {
                continue;
            }
            if is_set_aside || suspects.contains(&item) {
                suspects.begin(&[item]);
                self.index_suspect(item).await?;
            } else {
                ordinary.push(item);
            }
        }
        let mut parts = self.split_by_size(ordinary).await?.into_iter().peekable();
        while let Some(part) = parts.next() {
            let payload = match parts.peek() {
                Some(_) => &self.payload_meanwhile,
                None => &self.payload_after,
            };
            suspects.begin(&part);
            let unreadable = self.commit(part, payload).await?;
            self.report(&unreadable).await?;
        }
        Ok(())
    }

    async fn set_aside_names(&self, items: &[Item]) -> Result<HashSet<String>> {
        if items.is_empty() {
            return Ok(HashSet::new());
        }
        let listed = set_aside::list(&self.ctx.db).await?.into_iter();
        let ours = listed.filter(|aside| aside.work == WORK);
        Ok(ours.map(|aside| aside.item).collect())
    }

    async fn index_suspect(&self, item: Item) -> Result<()> {
        let work = async {
            match self.commit(vec![item], &self.payload_meanwhile).await {
                Err(error) if is_damage(&error) => Err(error),
                // A full disk or a lost connection is not the item's fault.
                outcome => Ok(outcome),
            }
        };
        let named = set_aside::Item::new(WORK, item);
        match set_aside::attempt(&self.ctx.db, &named, work).await? {
            Some(unreadable) => self.report(&unreadable?).await,
            None => {
                let storage = self.storage.clone();
                let payload = self.payload_meanwhile.clone();
                let changes: Vec<Change> = deletions(item).collect();
                Ok(spawn_blocking(move || storage.apply(&changes, &payload)).await??)
            }
        }
    }

    /// Always gives at least one part, which may be empty.
    async fn split_by_size(&self, items: Vec<Item>) -> Result<Vec<Vec<Item>>> {
        if items.len() <= FEW_ITEMS {
            return Ok(vec![items]);
        }
        let sizes = store::sizes(&self.ctx.db, &items).await?;
        let sizes: HashMap<Item, usize> = sizes.into_iter().collect();
        let mut parts = Vec::new();
        let mut part = Vec::new();
        let mut bytes = 0;
        for item in items {
            if bytes >= BYTES_IN_COMMIT {
                parts.push(std::mem::take(&mut part));
                bytes = 0;
            }
            bytes += sizes.get(&item).copied().unwrap_or_default();
            part.push(item);
        }
        parts.push(part);
        Ok(parts)
    }

    /// Replaces the items' documents in one commit. Returns the items whose text cannot be read,
    /// which are left out.
    async fn commit(&self, items: Vec<Item>, payload: &str) -> Result<Vec<Item>> {
        let texts = store::texts(&self.ctx.db, &items).await?;
        let find_mentions = move || {
            let mentioned: HashSet<UserId> = texts.iter().flat_map(mentions).collect();
            (texts, Vec::from_iter(mentioned))
        };
        let (texts, mentioned) = spawn_blocking(find_mentions).await?;
        let names = people::known_names(self.ctx, &mentioned).await?;

        let storage = self.storage.clone();
        let payload = payload.to_owned();
        let write = move || {
            // Of several changes to one key, the last counts.
            let mut changes: Vec<Change> = items.into_iter().flat_map(deletions).collect();
            let mut unreadable = Vec::new();
            for text in texts {
                match documents(&text, &names) {
                    Ok(documents) => changes.extend(documents.into_iter().map(Change::from)),
                    Err(_) => unreadable.push(text.item()),
                }
            }
            storage.apply(&changes, &payload)?;
            Ok(unreadable)
        };
        spawn_blocking(write).await?
    }

    /// Trying again would fail in the same way, so they are set aside at once.
    async fn report(&self, unreadable: &[Item]) -> Result<()> {
        for item in unreadable {
            tracing::error!(work = WORK, %item, "set aside an item that cannot be read");
            let report = set_aside::report(&set_aside::Item::new(WORK, item));
            self.ctx.db.execute("set an item aside", report).await?;
        }
        Ok(())
    }
}

fn deletions(item: Item) -> impl Iterator<Item = Change> {
    let keys = [item.key()].into_iter().chain(item.key_with_post());
    keys.map(Change::Delete)
}

/// A text that panics here also does in [`documents`], which has it reported.
fn mentions(text: &Text) -> Vec<UserId> {
    catch_unwind(AssertUnwindSafe(|| text.body.mentions())).unwrap_or_default()
}

fn documents(text: &Text, names: &Names) -> Result<Vec<Document>> {
    catch_unwind(AssertUnwindSafe(|| text.documents(names)))
        .unwrap_or_else(|_| Err(Error::fault("reading it panicked")))
}
