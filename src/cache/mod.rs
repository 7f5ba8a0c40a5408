//! Redis, which makes things fast and holds nothing that cannot be lost.
//!
//! [`Cache::shared`] hands it out only while every pod reaches the same server. Otherwise callers
//! use SQL.

use std::{
    sync::{
        LazyLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::{Mutex, RwLock};
use redis::{
    AsyncConnectionConfig, Client, FromRedisValue, Pipeline, RedisError, RedisResult, Script,
    ScriptInvocation, TlsCertificates, aio::MultiplexedConnection,
};
use secrecy::ExposeSecret;

use crate::{config::Config, error::Result};

const TIMEOUT: Duration = Duration::from_secs(1);

static TRIAL: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("trial.lua")));

/// Tells one Redis from another: a random mark that the first pod leaves there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, sea_orm::DeriveValueType)]
pub struct CacheId(i64);

pub struct Cache {
    client: Option<Client>,
    /// Keeps two installations on one Redis apart.
    prefix: String,
    connection: RwLock<Option<MultiplexedConnection>>,
    id: Mutex<CacheId>,
    all_pods_agree: AtomicBool,
    /// Whether the last call failed, so that an outage is logged once.
    away: AtomicBool,
}

/// What `doctor` finds out about Redis.
pub struct Inspection {
    /// `None` until a pod has been there.
    pub id: Option<CacheId>,
    pub is_replica: bool,
    /// Why pods could not use it, though it answers.
    pub refusal: Option<RedisError>,
}

/// A Redis that was well a moment ago. A call that times out may still have run, so scripts are
/// idempotent.
///
/// Any failure sends every caller to SQL until the next probe. The redis crate's connection manager
/// would keep a connection that timed out, or whose server became a replica.
pub struct Redis<'a> {
    cache: &'a Cache,
    connection: MultiplexedConnection,
}

impl Cache {
    /// Does not connect: [`Cache::probe`] does, and a pod starts without Redis if it must.
    pub fn new(config: &Config, installation: i64) -> Result<Self> {
        let client = config.redis_url.as_ref().map(|url| match &config.redis_ca {
            None => Client::open(url.expose_secret()),
            Some(pem) => {
                let certificates = TlsCertificates {
                    client_tls: None,
                    root_cert: Some(pem.clone().into_bytes()),
                };
                Client::build_with_tls(url.expose_secret(), certificates)
            }
        });
        Ok(Self {
            client: client.transpose()?,
            prefix: format!("tilbot:{installation:x}:"),
            connection: RwLock::new(None),
            id: Mutex::new(CacheId(rand::random())),
            all_pods_agree: AtomicBool::new(false),
            away: AtomicBool::new(false),
        })
    }

    pub fn key(&self, name: std::fmt::Arguments<'_>) -> String {
        format!("{}{name}", self.prefix)
    }

    /// Redis, if it answers and every pod uses this same one.
    pub fn shared(&self) -> Option<Redis<'_>> {
        if !self.all_pods_agree.load(Ordering::Relaxed) {
            return None;
        }
        self.connected()
    }

    pub fn set_all_pods_agree(&self, agree: bool) {
        self.all_pods_agree.store(agree, Ordering::Relaxed);
    }

    /// Reconnects if need be, and finds out which Redis this is. `None` when there is none to use.
    pub async fn probe(&self) -> Option<RedisResult<CacheId>> {
        let client = self.client.as_ref()?;
        let found = self.read_or_leave_mark(client).await;
        match &found {
            Ok(_) if self.away.swap(false, Ordering::Relaxed) => tracing::info!("Redis is back"),
            Ok(_) => {}
            Err(error) => self.give_up(error),
        }
        Some(found)
    }

    async fn read_or_leave_mark(&self, client: &Client) -> RedisResult<CacheId> {
        let mut redis = match self.connected() {
            Some(redis) => redis,
            None => Redis {
                cache: self,
                connection: connect(client).await?,
            },
        };
        let key = self.key(format_args!("id"));
        let last_known = *self.id.lock();
        // After a flush this restores the same mark, so the pods still agree.
        let mut commands = self.trial();
        commands.set_nx(&key, last_known.0).ignore().get(&key);
        let (id,) = redis.pipeline(&commands).await?;
        *self.id.lock() = CacheId(id);
        *self.connection.write() = Some(redis.connection);
        Ok(CacheId(id))
    }

    /// Like [`Cache::probe`], without leaving a mark.
    pub async fn inspect(&self) -> RedisResult<Option<Inspection>> {
        let Some(client) = &self.client else {
            return Ok(None);
        };
        let mut connection = connect(client).await?;
        let id = redis::cmd("GET")
            .arg(self.key(format_args!("id")))
            .query_async::<Option<i64>>(&mut connection)
            .await;
        // An ACL may forbid INFO, which a pod does not need.
        let replication = redis::cmd("INFO")
            .arg("replication")
            .query_async::<String>(&mut connection)
            .await;
        let is_replica = replication.is_ok_and(|info| info.contains("role:slave"));
        let refusal = self.trial().exec_async(&mut connection).await.err();
        let id = if refusal.is_some() { None } else { id? };
        Ok(Some(Inspection {
            id: id.map(CacheId),
            is_replica,
            refusal,
        }))
    }

    /// Deletes a key whether or not pods are using this Redis, so a command can call it too.
    pub async fn delete(&self, key: &str) -> RedisResult<()> {
        let Some(client) = &self.client else {
            return Ok(());
        };
        redis::cmd("DEL")
            .arg(key)
            .exec_async(&mut connect(client).await?)
            .await
    }

    /// Tries each kind of command that pods use. A Redis that allows only some is not used at all,
    /// since state would then be written to SQL and looked for in Redis.
    fn trial(&self) -> Pipeline {
        let keys = ["hash", "set", "stream"].map(|kind| self.key(format_args!("trial:{kind}")));
        let mut commands = redis::pipe();
        commands
            .load_script(&TRIAL)
            .ignore()
            .invoke_script(&TRIAL.key(&keys))
            .ignore();
        commands
    }

    /// Makes callers fall back at once, until the next probe has dialled the address again.
    fn give_up(&self, error: &RedisError) {
        self.connection.write().take();
        if !self.away.swap(true, Ordering::Relaxed) {
            tracing::warn!(%error, "Redis is away; using SQL until it is back");
        }
    }

    fn connected(&self) -> Option<Redis<'_>> {
        Some(Redis {
            cache: self,
            connection: self.connection.read().clone()?,
        })
    }
}

impl Redis<'_> {
    pub async fn script<T: FromRedisValue>(
        &mut self,
        call: &ScriptInvocation<'_>,
    ) -> RedisResult<T> {
        call.invoke_async(&mut self.connection)
            .await
            .inspect_err(|error| self.cache.give_up(error))
    }

    pub async fn pipeline<T: FromRedisValue>(&mut self, commands: &Pipeline) -> RedisResult<T> {
        commands
            .query_async(&mut self.connection)
            .await
            .inspect_err(|error| self.cache.give_up(error))
    }
}

async fn connect(client: &Client) -> RedisResult<MultiplexedConnection> {
    let config = AsyncConnectionConfig::new()
        .set_connection_timeout(Some(TIMEOUT))
        .set_response_timeout(Some(TIMEOUT));
    client
        .get_multiplexed_async_connection_with_config(&config)
        .await
}
