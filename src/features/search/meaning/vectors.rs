//! A process's copy of every vector, at one bit a dimension. It is loaded from SQL, and then
//! follows the change feed.

use std::{
    collections::{BTreeMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use tokio::{
    sync::{Mutex, RwLock},
    task::spawn_blocking,
};

use super::store::{self, Stored};
use crate::{
    db::feed::{Change, Position},
    error::Result,
    features::search::{
        Item, Kind,
        scope::Scope,
        store::{Epoch, Status, status},
    },
    ids::{ChannelId, UserId},
    search::meaning::{Embedding, Model, Vector, VectorIndex},
    workspace::Ctx,
};

/// At most 6 MB of vectors.
const ROWS_IN_BATCH: usize = 1024;
/// The feed's kind for a new vector is that of its text, and this.
const VECTOR_SUFFIX: &str = " vector";

/// Which texts may be proposed. Others must not even take a candidate's place, or the answer would
/// depend on what the asker may not see.
#[derive(Clone, Serialize, Deserialize)]
pub struct Reach {
    person: UserId,
    channels: Vec<ChannelId>,
    /// Only texts of this kind.
    pub kind: Option<Kind>,
    /// Only these texts: what a query's operators leave.
    pub among: Option<HashSet<Item>>,
}

impl Reach {
    /// Everything that the person may see.
    pub fn of(scope: &Scope) -> Self {
        let channels = scope.channels.iter().map(|channel| channel.id.clone());
        Self {
            person: scope.viewer.person().clone(),
            channels: channels.collect(),
            kind: None,
            among: None,
        }
    }

    fn into_filter(self) -> impl Fn(Item, &Audience) -> bool {
        let person = fingerprint(Some(&self.person));
        let channels = self.channels.iter().map(|id| fingerprint(Some(id)));
        let channels: HashSet<u64> = channels.collect();
        move |item, audience| {
            (audience.owner == person || channels.contains(&audience.shared_in))
                && self.kind.is_none_or(|kind| kind == item.kind)
                && (self.among.as_ref()).is_none_or(|among| among.contains(&item))
        }
    }
}

/// Who finds a text. Ids are kept as fingerprints, to be small; SQL has the last word.
struct Audience {
    owner: u64,
    shared_in: u64,
}

fn fingerprint(id: Option<&impl Hash>) -> u64 {
    let mut hasher = DefaultHasher::new();
    id.hash(&mut hasher);
    hasher.finish()
}

type Index = VectorIndex<Item, Audience>;

struct Loaded {
    index: Index,
    epoch: Epoch,
    position: Position,
}

#[derive(Default)]
pub struct Vectors {
    /// `None` until every vector has been loaded.
    loaded: Arc<RwLock<Option<Loaded>>>,
    /// Held while changes are read and applied, so that an older row never replaces a newer one.
    updating: Mutex<()>,
}

impl Vectors {
    pub async fn count(&self) -> usize {
        let loaded = self.loaded.read().await;
        loaded.as_ref().map_or(0, |loaded| loaded.index.len())
    }

    /// Has every change that was committed before this call, however long that takes.
    pub async fn load_or_follow(&self, ctx: &Ctx, model: &Model) -> Result<()> {
        let _updating = self.updating.lock().await;
        while !self.follow(ctx).await? {
            // Dropped first, so that two copies are never in memory.
            *self.loaded.write().await = None;
            let loaded = load(ctx, model).await?;
            *self.loaded.write().await = Some(loaded);
        }
        Ok(())
    }

    /// Catches up with `wanted`. Returns false if that would take loading every vector.
    pub async fn reach(&self, ctx: &Ctx, wanted: &Status) -> Result<bool> {
        let Some((epoch, position)) = self.checkpoint().await else {
            return Ok(false);
        };
        if epoch == wanted.epoch && position.unread(&wanted.head).is_none() {
            return Ok(true);
        }
        let _updating = self.updating.lock().await;
        self.follow(ctx).await
    }

    /// Up to `limit` texts, roughly nearest first.
    pub async fn nearest(&self, to: Vector, limit: usize, reach: Reach) -> Result<Vec<Item>> {
        let loaded = self.loaded.clone().read_owned().await;
        let scan = move || match loaded.as_ref() {
            Some(loaded) => loaded.index.nearest(&to, limit, reach.into_filter()),
            None => Vec::new(),
        };
        Ok(spawn_blocking(scan).await?)
    }

    async fn checkpoint(&self) -> Option<(Epoch, Position)> {
        let loaded = self.loaded.read().await;
        let loaded = loaded.as_ref()?;
        Some((loaded.epoch.clone(), loaded.position.clone()))
    }

    /// Returns false if the feed does not lead on from what is loaded. It may be cancelled at any
    /// point, since the position moves last.
    async fn follow(&self, ctx: &Ctx) -> Result<bool> {
        let Some((epoch, position)) = self.checkpoint().await else {
            return Ok(false);
        };
        let status = status(&ctx.db, Some(&position)).await?;
        if epoch != status.epoch || position.is_lost(&status.head) {
            return Ok(false);
        }
        if let Some(mut unread) = position.unread(&status.head) {
            loop {
                let changes = unread.next_page(&ctx.db, ROWS_IN_BATCH).await?;
                for (kind, ids) in ids_by_kind(&changes) {
                    self.refresh(ctx, kind, ids).await?;
                }
                if changes.len() < ROWS_IN_BATCH {
                    break;
                }
            }
        }
        if let Some(loaded) = self.loaded.write().await.as_mut() {
            loaded.position = position.moved_to(&status.head);
        }
        Ok(true)
    }

    /// Replaces the vectors of these texts with what SQL has now.
    async fn refresh(&self, ctx: &Ctx, kind: Kind, ids: Vec<i64>) -> Result<()> {
        let rows = store::vectors_of(&ctx.db, kind, &ids).await?;
        let mut loaded = self.loaded.clone().write_owned().await;
        let replace = move || {
            if let Some(Loaded { index, .. }) = loaded.as_mut() {
                for id in ids {
                    index.remove(Item::new(kind, id));
                }
                insert(index, &rows);
            }
        };
        Ok(spawn_blocking(replace).await?)
    }
}

/// Whatever changes meanwhile comes after the position that this returns.
async fn load(ctx: &Ctx, model: &Model) -> Result<Loaded> {
    let status = status(&ctx.db, None).await?;
    let mut index = Index::new(model.background());
    for &kind in Kind::VARIANTS {
        let mut next = Some(Item::new(kind, i64::MIN));
        while let Some(last) = next {
            let rows = store::vectors_after(&ctx.db, last, ROWS_IN_BATCH).await?;
            next = rows.get(ROWS_IN_BATCH - 1).map(Stored::item);
            let add = move || {
                insert(&mut index, &rows);
                index
            };
            index = spawn_blocking(add).await?;
        }
    }
    tracing::info!(vectors = index.len(), "loaded the search vectors");
    Ok(Loaded {
        index,
        position: Position::at(&status.head),
        epoch: status.epoch,
    })
}

fn insert(index: &mut Index, rows: &[Stored]) {
    for row in rows {
        // A newer version may store vectors that this one cannot read.
        let Ok(embedding) = Embedding::from_bytes(&row.embedding) else {
            continue;
        };
        let audience = Audience {
            owner: fingerprint(row.owner.as_ref()),
            shared_in: fingerprint(row.shared_in.as_ref()),
        };
        index.upsert(row.item(), audience, &embedding);
    }
}

/// The texts that have changed, or have got a vector.
fn ids_by_kind(changes: &[Change]) -> BTreeMap<Kind, Vec<i64>> {
    let mut ids: BTreeMap<Kind, Vec<i64>> = BTreeMap::new();
    for change in changes {
        if let Ok(kind) = change.kind.trim_end_matches(VECTOR_SUFFIX).parse() {
            ids.entry(kind).or_default().push(change.item);
        }
    }
    ids
}
