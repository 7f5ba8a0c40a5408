//! Search by meaning, which `TILBOT_MODEL_DIR` turns on. The engine is [`crate::search::meaning`].
//!
//! 1. Triggers queue each new or edited text in SQL, and delete its vectors with it ([`store`]).
//! 2. One pod's [`embedder`] claims the text and stores its vectors.
//! 3. Every pod keeps a rough copy of all [`vectors`], which proposes a question's neighbours.
//! 4. [`mixing`] asks SQL which of those the person may see, and ranks them with the hits by words.
//!
//! A command beside a pod leaves steps 2 and 3 to that pod, which it asks over a [`socket`].

mod embedder;
mod entity;
mod mixing;
mod related;
mod socket;
mod store;
mod vectors;

use std::{path::Path, sync::Arc, time::Duration};

use anyhow::Context;
pub use related::topic_of;
use serde::{Deserialize, Serialize};
pub use store::{Progress, fill_vectors, progress};
use tokio::{
    sync::{OnceCell, Semaphore},
    task::spawn_blocking,
    time::{sleep, timeout},
};

use self::vectors::{Reach, Vectors};
use super::{
    Item,
    index::{Index, Keeper, repeat},
    store::{Epoch, Status, status},
};
use crate::{
    config::Config,
    error::{Error, Result},
    search::meaning::{CANDIDATES, Model, Question},
    workspace::Ctx,
};

/// Each takes a thread for some milliseconds.
const QUESTIONS_AT_ONCE: usize = 4;
/// How long a person waits for a pod's vectors to catch up, before words alone answer.
const PATIENCE: Duration = Duration::from_millis(500);
/// Counting the queue reads its whole index.
const COUNT_EVERY: Duration = Duration::from_secs(10);
/// How often `tilbot index` looks at texts that others are embedding.
const WAIT_STEP: Duration = Duration::from_millis(500);

/// A question for the model and the vectors.
#[derive(Serialize, Deserialize)]
struct Lookup {
    text: String,
    reach: Reach,
    /// Of the asker's database, since pods of others may share the folder.
    epoch: Epoch,
}

#[derive(Serialize, Deserialize)]
struct Neighbours {
    question: Question,
    items: Vec<Item>,
}

pub struct Meaning {
    keeper: Keeper,
    model: OnceCell<Arc<Model>>,
    vectors: Vectors,
    turns: Semaphore,
}

impl Meaning {
    pub fn new(keeper: Keeper) -> Self {
        Self {
            keeper,
            model: OnceCell::new(),
            vectors: Vectors::default(),
            turns: Semaphore::new(QUESTIONS_AT_ONCE),
        }
    }

    /// Loads it at the first call.
    pub async fn model(&self, config: &Config) -> Result<&Arc<Model>> {
        let folder = config.model_dir.as_deref();
        let folder = folder.ok_or_else(|| Error::fault("TILBOT_MODEL_DIR is not set"))?;
        let load = async || load_model(folder).await.map(Arc::new);
        self.model.get_or_try_init(load).await
    }

    /// What a pod does in the background, until it stops. Without a model, nothing.
    pub async fn run(self: Arc<Self>, ctx: Ctx, index: Arc<Index>) {
        let Some(model) = self.model.get() else {
            return;
        };
        let loops = async {
            tokio::join!(
                repeat("update the search vectors", || self.follow(&ctx, model)),
                measure_queue(&ctx),
                socket::serve(&ctx, &self, &index)
            )
        };
        tokio::join!(
            embedder::keep_embedding(&ctx, model),
            ctx.stopping.run_until_cancelled(loops)
        );
    }

    async fn follow(&self, ctx: &Ctx, model: &Model) -> Result<()> {
        self.vectors.load_or_follow(ctx, model).await?;
        let count = self.vectors.count().await;
        metrics::gauge!("tilbot_search_vectors").set(count as f64);
        Ok(())
    }

    /// Returns when no text waits. It does the work itself unless a pod on this machine does.
    pub async fn embed_all(&self, ctx: &Ctx) -> Result<()> {
        loop {
            if self.model.initialized() || !socket::has_pod(&ctx.config).await {
                let model = self.model(&ctx.config).await?;
                while embedder::embed_next(ctx, model).await? {}
            }
            if store::count_waiting(&ctx.db).await? == 0 {
                return Ok(());
            }
            sleep(WAIT_STEP).await;
        }
    }

    /// `None` if words alone must answer.
    async fn look_up(
        &self,
        ctx: &Ctx,
        status: &Status,
        lookup: Lookup,
    ) -> Result<Option<Neighbours>> {
        if self.keeper == Keeper::Command {
            return match socket::ask(&ctx.config, &lookup).await {
                Some(neighbours) => Ok(Some(neighbours)),
                None => self.look_up_exactly(ctx, lookup).await,
            };
        }
        if !self.is_current(ctx, status).await? {
            return Ok(None);
        }
        let neighbours = self.find_neighbours(ctx, lookup).await;
        if let Err(error) = &neighbours {
            tracing::warn!(%error, "could not search by meaning");
        }
        Ok(neighbours.ok())
    }

    /// Whether the vectors have every change up to `status`, after a short wait at most.
    pub async fn is_current(&self, ctx: &Ctx, status: &Status) -> Result<bool> {
        let reached = timeout(PATIENCE, self.vectors.reach(ctx, status)).await;
        reached.unwrap_or(Ok(false))
    }

    /// Waits for the model and for every vector. `None` if it is meant for another database.
    async fn look_up_exactly(&self, ctx: &Ctx, lookup: Lookup) -> Result<Option<Neighbours>> {
        if status(&ctx.db, None).await?.epoch != lookup.epoch {
            return Ok(None);
        }
        let model = self.model(&ctx.config).await?;
        self.vectors.load_or_follow(ctx, model).await?;
        Ok(Some(self.find_neighbours(ctx, lookup).await?))
    }

    async fn find_neighbours(&self, ctx: &Ctx, lookup: Lookup) -> Result<Neighbours> {
        let model = self.model(&ctx.config).await?.clone();
        let _turn = self.turns.acquire().await?;
        let question = spawn_blocking(move || model.embed_question(&lookup.text)).await??;
        let vector = question.vector().clone();
        let items = self.vectors.nearest(vector, CANDIDATES, lookup.reach);
        Ok(Neighbours {
            items: items.await?,
            question,
        })
    }
}

/// Fails unless the folder holds the pinned model, byte for byte. It loads nothing, since a pod
/// may be using all the memory there is.
pub async fn check_model(folder: &Path) -> Result<()> {
    let folder = folder.to_owned();
    Ok(spawn_blocking(move || Model::check(&folder)).await??)
}

async fn load_model(folder: &Path) -> Result<Model> {
    let folder = folder.to_owned();
    let model = spawn_blocking(move || Model::load(&folder)).await?;
    Ok(model.context("cannot load the model in TILBOT_MODEL_DIR")?)
}

async fn measure_queue(ctx: &Ctx) {
    loop {
        // The embedder reports a database that does not answer.
        if let Ok(waiting) = store::count_waiting(&ctx.db).await {
            metrics::gauge!("tilbot_search_vectors_waiting").set(waiting as f64);
        }
        sleep(COUNT_EVERY).await;
    }
}
