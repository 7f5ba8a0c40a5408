//! Two real pods on servers of their own, each reached through a proxy.

use crate::support::*;

pub const NAMES: [&str; 2] = ["gasan", "pangyo"];

pub struct Rig {
    pub pods: Vec<Process>,
    pub world: World,
    pub postgres: Postgres,
    pub redis: Redis,
    /// One for each pod.
    pub to_postgres: [Proxy; 2],
    pub to_redis: Proxy,
}

impl Rig {
    pub async fn start() -> Self {
        let (postgres, redis) = tokio::join!(Postgres::start(), Redis::start());
        let to_redis = Proxy::before(&redis.url()).await;
        let world = World::on(Store::on(&postgres.url(), Some(to_redis.url.clone())).await).await;
        let url = &world.store.database_url;
        let to_postgres = [Proxy::before(url).await, Proxy::before(url).await];
        let mut rig = Self {
            pods: Vec::new(),
            world,
            postgres,
            redis,
            to_postgres,
            to_redis,
        };
        for pod in 0..2 {
            let process = rig.spawn(pod, "info").await;
            rig.pods.push(process);
        }
        rig
    }

    pub async fn spawn(&self, pod: usize, log: &str) -> Process {
        let mut env = self.world.env(NAMES[pod]);
        env.insert("DATABASE_URL".into(), self.to_postgres[pod].url.clone());
        env.insert("TILBOT_LOG".into(), log.into());
        self.world.spawn_with(NAMES[pod], &env).await
    }

    pub fn api(&self, pod: usize) -> Api {
        Api::at(&self.pods[pod].url)
    }

    pub async fn create(&self, quantity: usize) -> String {
        self.api(0)
            .create(json!({ "title": "Coffee", "quantity": quantity }))
            .await
    }

    /// Each winner with their code.
    pub async fn rows(&self) -> Vec<(String, Option<String>)> {
        let rows =
            || sql!("SELECT claimant, code FROM claims LEFT JOIN codes USING (slot) ORDER BY slot");
        // The pool may still hold connections from before a restart.
        eventually("SQL answers", async || {
            self.world.ctx.db.all(rows()).await.ok()
        })
        .await
    }

    pub async fn keys(&self, pattern: &str) -> Vec<String> {
        let mut keys: Vec<String> = self
            .redis
            .command(&["KEYS", pattern])
            .await
            .lines()
            .map(Into::into)
            .collect();
        keys.sort();
        keys
    }

    pub async fn until_pods_use_redis(&self) {
        for pod in &self.pods {
            eventually("the pod uses Redis", async || {
                let metrics = pod.ops("/metrics").await.1;
                let is = |name: &str, value| {
                    metrics
                        .lines()
                        .any(|line| line.starts_with(name) && line.ends_with(value))
                };
                (is("tilbot_redis_up", " 1") && is("tilbot_cache_split", " 0")).then_some(())
            })
            .await;
        }
    }
}
