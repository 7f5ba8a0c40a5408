//! One Slack workspace as a pod sees it: its connections, settings, people and other pods.

pub mod audit;
pub mod channels;
pub mod days_off;
pub mod entities;
pub mod erasures;
mod identity;
pub mod people;
pub mod pods;
pub mod preferences;
pub mod set_aside;
pub mod settings;
pub mod signals;

use std::{ops::Deref, sync::Arc};

pub use identity::Identity;
use parking_lot::RwLock;
pub use people::{Person, Role};
pub use settings::Settings;
pub use signals::Signals;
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
pub struct Ctx(Arc<Workspace>);

/// The connections and caches behind a [`Ctx`], which derefs to this.
pub struct Workspace {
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
    pub bots: people::KnownBots,
    clock: Clock,
    settings: RwLock<Arc<Settings>>,
    profiles: people::ProfileCache,
    channel_names: channels::NameCache,
    membership: pods::Membership,
}

impl Ctx {
    /// For commands: opens and migrates the database, and asks Slack nothing.
    pub async fn open(config: Config) -> Result<Self> {
        let slack = Slack::new(&config)?;
        let db = open_database(&config).await?;
        let identity = Identity::find_or_create(&db).await?;
        Self::new(config, db, slack, identity, Signals::for_command()).await
    }

    /// For a pod: also asks Slack who the bot is.
    pub async fn open_for_serving(config: Config, signals: Signals) -> Result<Self> {
        let slack = Slack::new(&config)?;
        let db = open_database(&config).await?;
        let stored = Identity::find_or_create(&db).await?;
        let identity = stored.confirm(&db, &slack).await?;
        Self::new(config, db, slack, identity, signals).await
    }

    async fn new(
        config: Config,
        db: Db,
        slack: Slack,
        identity: Identity,
        signals: Signals,
    ) -> Result<Self> {
        Ok(Self(Arc::new(Workspace {
            cache: Cache::new(&config, identity.installation)?,
            clock: Clock::reading(db.now().await?),
            settings: RwLock::new(Arc::new(Settings::load(&db).await?)),
            stopping: CancellationToken::new(),
            work: TaskTracker::new(),
            bots: people::KnownBots::default(),
            profiles: people::ProfileCache::default(),
            channel_names: channels::NameCache::default(),
            membership: pods::Membership::with_random_id(),
            config,
            db,
            slack,
            identity,
            signals,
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

    /// Runs `task` in the background and logs its failure. A stopping pod waits for it.
    pub fn spawn(
        &self,
        what: &'static str,
        task: impl Future<Output = Result<()>> + Send + 'static,
    ) -> JoinHandle<()> {
        // Boxed, because the future may be large and each wrapper would copy it.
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
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        &self.0
    }
}

async fn open_database(config: &Config) -> Result<Db> {
    let db = Db::connect(&config.database_url).await?;
    db.migrate().await?;
    Ok(db)
}
