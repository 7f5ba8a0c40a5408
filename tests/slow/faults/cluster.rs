//! Three pods, each behind its own proxy, with a PostgreSQL and a Redis that the suite may break.

use std::process::Command;

use chrono::{DateTime, Utc};
use nix::sys::signal::Signal;
use tilbot::{
    config::{Config, Purpose},
    workspace::Ctx,
};
use url::Url;

use super::steps;
use crate::support::{Env, Postgres, Process, Proxy, Redis, Store, World};

/// Each pod's name, which is also its database role, and how many minutes its clock is off.
pub const PODS: [(&str, i64); 3] = [("gasan", 0), ("pangyo", 10), ("busan", -10)];

pub struct Pod {
    pub name: &'static str,
    pub link: Proxy,
    skew_minutes: i64,
    env: Env,
    process: Running,
}

struct Running {
    process: Process,
    pid: u32,
}

impl Drop for Running {
    /// libfaketime removes these only when a process exits by itself.
    fn drop(&mut self) {
        for name in ["faketime_shm", "sem.faketime_sem"] {
            std::fs::remove_file(format!("/dev/shm/{name}_{}", self.pid)).ok();
        }
    }
}

impl Pod {
    pub fn signal(&self, signal: Signal) {
        self.process.process.signal(signal);
    }
}

pub struct Cluster {
    pub pods: Vec<Pod>,
    pub world: World,
    pub postgres: Postgres,
    pub redis: Redis,
}

impl Cluster {
    pub async fn start() -> Self {
        let (postgres, redis) = tokio::join!(Postgres::start(), Redis::start());
        let world = World::on(Store::on(&postgres.url(), Some(redis.url())).await).await;
        steps::install(&world.ctx.db).await;
        let mut pods = Vec::new();
        for (name, skew_minutes) in PODS {
            postgres
                .query(&format!("CREATE ROLE {name} SUPERUSER LOGIN"))
                .await;
            let link = Proxy::before(&world.store.database_url).await;
            let mut env = world.env(name);
            env.insert(
                "DATABASE_URL".into(),
                link.url.replace("postgres@", &format!("{name}@")),
            );
            if skew_minutes != 0 {
                env.extend(skewed(skew_minutes));
            }
            let process = launch(&world, name, &env, skew_minutes).await;
            pods.push(Pod {
                name,
                link,
                skew_minutes,
                env,
                process,
            });
        }
        Self {
            pods,
            world,
            postgres,
            redis,
        }
    }

    pub fn pod(&self, name: &str) -> &Pod {
        self.pods
            .iter()
            .find(|pod| pod.name == name)
            .expect("one of the pods")
    }

    pub async fn kill(&mut self, name: &str) {
        self.pods
            .iter_mut()
            .find(|pod| pod.name == name)
            .unwrap()
            .process
            .process
            .kill()
            .await;
    }

    pub async fn start_again(&mut self, name: &str) {
        let pod = self.pods.iter_mut().find(|pod| pod.name == name).unwrap();
        pod.process = launch(&self.world, name, &pod.env, pod.skew_minutes).await;
    }

    /// Points the pods' proxies and the test's own connections at the PostgreSQL that now serves.
    pub async fn follow_postgres(&mut self) {
        let mut url = Url::parse(&self.world.store.database_url).unwrap();
        url.set_port(Some(self.postgres.port())).unwrap();
        self.world.store.database_url = url.into();
        self.pods
            .iter()
            .for_each(|pod| pod.link.redirect(&self.world.store.database_url));
        let env = self.world.env("test");
        let config = Config::read(Purpose::Command, &|name| env.get(name).cloned()).unwrap();
        self.world.ctx = Ctx::open(config).await.unwrap();
    }
}

async fn launch(world: &World, name: &str, env: &Env, skew_minutes: i64) -> Running {
    let process = world.spawn_with(name, env).await;
    let logged: DateTime<Utc> = process.log_lines()[0]["timestamp"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    assert!(
        ((logged - Utc::now()).num_seconds() - skew_minutes * 60).abs() < 60,
        "{name}'s clock is not as set"
    );
    Running {
        pid: process.pid(),
        process,
    }
}

/// The library is preloaded directly, since the `faketime` command would put its own pid in place
/// of the pod's.
fn skewed(minutes: i64) -> Env {
    let asked = Command::new("faketime")
        .args(["-m", "-f", "+0", "printenv", "LD_PRELOAD"])
        .output();
    let library = String::from_utf8(
        asked
            .expect("faketime is missing; run scripts/test --all")
            .stdout,
    )
    .unwrap();
    Env::from([
        ("LD_PRELOAD".into(), library.trim().into()),
        ("FAKETIME".into(), format!("{minutes:+}m")),
        ("FAKETIME_DONT_FAKE_MONOTONIC".into(), "1".into()),
    ])
}
