//! One Slack workspace as a pod sees it: its connections, settings, people and fellow pods.

pub mod audit;
pub mod channels;
pub mod entities;
mod identity;
pub mod people;
pub mod pods;
pub mod set_aside;
pub mod settings;

use std::{ops::Deref, sync::Arc};

use axum::http::Extensions;
pub use identity::Identity;
use parking_lot::RwLock;
pub use people::{Person, Role};
pub use settings::Settings;
use tokio::task::JoinHandle;
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tracing::Instrument;

use crate::{
    cache::Cache,
    clock::{Clock, Time},
    config::Config,
    db::Db,
    error::Result,
    slack::Slack,
};

/// What every handler, job and command works with. Cheap to clone.
#[derive(Clone)]
pub struct Ctx(Arc<Services>);

pub struct Services {
    pub config: Config,
    pub db: Db,
    pub cache: Cache,
    pub slack: Slack,
    pub identity: Identity,
    /// Cancelled when the pod begins to drain: loops take no new work.
    pub stopping: CancellationToken,
    /// Work in hand, which a stopping pod waits for.
    pub work: TaskTracker,
    pub signals: Signals,
    clock: Clock,
    settings: RwLock<Arc<Settings>>,
    parts: RwLock<Extensions>,
}

/// How code that has committed work tells this pod's loops not to wait for their next tick.
#[derive(Default)]
pub struct Signals {
    pub outbox: tokio::sync::Notify,
    pub scheduler: tokio::sync::Notify,
}

impl Ctx {
    /// For commands: opens and migrates the database, and asks Slack nothing.
    pub async fn open(config: Config) -> Result<Self> {
        Self::assemble(config, false).await
    }

    /// For a pod: also asks Slack who the bot is.
    pub async fn open_for_serving(config: Config) -> Result<Self> {
        Self::assemble(config, true).await
    }

    async fn assemble(config: Config, serving: bool) -> Result<Self> {
        let slack = Slack::new(&config)?;
        let db = Db::connect(&config.database_url).await?;
        db.migrate().await?;
        let mut identity = Identity::load(&db).await?;
        if serving {
            identity = identity.confirm(&db, &slack).await?;
        }
        Ok(Self(Arc::new(Services {
            cache: Cache::new(&config, identity.installation)?,
            clock: Clock::reading(db.now().await?),
            settings: RwLock::new(Arc::new(Settings::load(&db).await?)),
            stopping: CancellationToken::new(),
            work: TaskTracker::new(),
            signals: Signals::default(),
            parts: RwLock::default(),
            config,
            db,
            slack,
            identity,
        })))
    }

    /// The database's time, without asking it.
    pub fn now(&self) -> Time {
        self.clock.now()
    }

    /// As of a second ago at most. Jobs that must be exact call [`Settings::load`].
    pub fn settings(&self) -> Arc<Settings> {
        self.settings.read().clone()
    }

    /// Reads the time and the settings again. A pod's heartbeat does this by itself.
    pub async fn catch_up(&self) -> Result<()> {
        self.clock.set(self.db.now().await?);
        self.reload_settings().await
    }

    pub async fn reload_settings(&self) -> Result<()> {
        let settings = Settings::load(&self.db).await?;
        *self.settings.write() = Arc::new(settings);
        Ok(())
    }

    /// This pod's one `T`, for the layers above to keep signals and caches in. Never for what
    /// another pod needs.
    pub fn part<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let existing = self.parts.read().get::<Arc<T>>().cloned();
        existing.unwrap_or_else(|| self.parts.write().get_or_insert_default::<Arc<T>>().clone())
    }

    /// Runs `task` in the background and logs its failure. A stopping pod waits for it.
    pub fn spawn(
        &self,
        what: &'static str,
        task: impl Future<Output = Result<()>> + Send + 'static,
    ) -> JoinHandle<()> {
        // Or each wrapper on the way to the runtime would copy it.
        let task = Box::pin(task);
        let logged = async move {
            if let Err(error) = task.await {
                tracing::warn!(%error, "could not {what}");
            }
        };
        self.work.spawn(logged.in_current_span())
    }
}

impl Deref for Ctx {
    type Target = Services;

    fn deref(&self) -> &Services {
        &self.0
    }
}
