//! A workspace with the bot in it: the local Slack, a database, pods, and one clock for all three.

use std::{collections::BTreeMap, path::Path, time::Duration};

use chrono::TimeDelta;
use tempfile::TempDir;
use tilbot::{
    app::Pod,
    clock::{Time, Zone},
    config::{Config, Purpose},
    db::Db,
    features::admin,
    outbox, scheduler,
    sim::{Channel, LocalSlack, Member, Person, SIGNING_SECRET},
    workspace::{Ctx, audit::Actor, pods, settings::Key},
};

use super::{Output, Process, RawSql, Sql, Store, eventually, run, sql};

pub const API_TOKEN: &str = "test-api-token";
/// A Wednesday.
const START: &str = "2027-01-06 10:00";

pub type Env = BTreeMap<String, String>;

pub fn seoul(local: &str) -> Time {
    "Asia/Seoul"
        .parse::<Zone>()
        .unwrap()
        .parse_time(local)
        .unwrap()
}

/// When it is dropped, it fails the test if the local Slack refused any of the bot's payloads.
pub struct World {
    pub slack: LocalSlack,
    pub store: Store,
    pub folder: TempDir,
    /// The test's own connection, as a command would have it.
    pub ctx: Ctx,
    pub pods: Vec<Pod>,
    has_processes: std::sync::atomic::AtomicBool,
}

impl World {
    /// Set up in English, with the tech channel #dev, the digest channel #digest and hardly any
    /// pacing. The pods `gasan` and `pangyo` run in this process; on the embedded database they
    /// are one pod under both names.
    pub async fn new() -> Self {
        let mut world = Self::without_pods().await;
        world.start_pods().await;
        world
    }

    pub async fn without_pods() -> Self {
        let world = Self::untouched().await;
        world.set_up().await;
        world
    }

    /// As installed: default settings and no pods.
    pub async fn untouched() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::chosen(folder.path()).await;
        Self::untouched_in(folder, store).await
    }

    /// Like [`World::without_pods`], on a store of the test's choosing.
    pub async fn on(store: Store) -> Self {
        let world = Self::untouched_in(tempfile::tempdir().unwrap(), store).await;
        world.set_up().await;
        world
    }

    /// Like [`World::without_pods`], on an SQLite file in its own folder.
    pub async fn embedded() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::embedded(folder.path());
        let world = Self::untouched_in(folder, store).await;
        world.set_up().await;
        world
    }

    async fn untouched_in(folder: TempDir, store: Store) -> Self {
        if let Ok(filter) = std::env::var("TILBOT_LOG") {
            tracing_subscriber::fmt()
                .with_env_filter(filter)
                .with_test_writer()
                .try_init()
                .ok();
        }
        let slack = LocalSlack::start().await;
        slack.set(seoul(START));
        let db = Db::connect(&store.database_url.clone().into())
            .await
            .unwrap();
        db.migrate().await.unwrap();
        db.set_clock_ahead(slack.offset()).await.unwrap();
        db.close().await.unwrap();
        let ctx = Ctx::open(config(
            &environment(&slack, &store, folder.path(), "test"),
            Purpose::Command,
        ))
        .await
        .unwrap();
        Self {
            slack,
            store,
            folder,
            ctx,
            pods: Vec::new(),
            has_processes: false.into(),
        }
    }

    async fn set_up(&self) {
        let id = |name| self.slack.channel(name).invite_bot().id().to_string();
        let settings = [
            (Key::Locale, "en".to_owned()),
            (Key::Pace, "100000".to_owned()),
            (Key::TechChannels, id("dev")),
            (Key::DigestChannel, id("digest")),
        ];
        admin::settings::change(&self.ctx, &Actor::CommandLine("test".into()), &settings)
            .await
            .unwrap();
        self.slack.take_calls();
    }

    /// Changes a setting, and returns once the pods in this process have it.
    pub async fn set(&self, key: &str, value: impl ToString) {
        let change = [(key.parse().unwrap(), value.to_string())];
        admin::settings::change(&self.ctx, &Actor::CommandLine("test".into()), &change)
            .await
            .unwrap();
        self.tick().await;
    }

    pub async fn start_pods(&mut self) {
        let gasan = self.start_pod("gasan", &self.env("gasan")).await;
        if self.store.is_embedded() {
            self.slack.add_pod("pangyo", &gasan);
        } else {
            self.start_pod("pangyo", &self.env("pangyo")).await;
        }
        self.settle().await;
    }

    /// Starts a pod in this process, and returns its URL.
    pub async fn start_pod(&mut self, name: &str, env: &Env) -> String {
        let pod = Pod::start(config(env, Purpose::Serve), None).await.unwrap();
        let url = format!("http://{}", pod.address);
        self.pods.push(pod);
        self.connect(name, env, &url).await;
        url
    }

    pub async fn stop_pods(&mut self) {
        for name in ["gasan", "pangyo"] {
            self.slack.remove_pod(name);
        }
        futures::future::join_all(self.pods.drain(..).map(Pod::stop)).await;
    }

    /// Starts a real `tilbot serve`.
    pub async fn spawn(&self, name: &str) -> Process {
        self.spawn_with(name, &self.env(name)).await
    }

    pub async fn spawn_with(&self, name: &str, env: &Env) -> Process {
        self.has_processes
            .store(true, std::sync::atomic::Ordering::Relaxed);
        let process = Process::serve(self.folder.path(), env).await;
        self.connect(name, env, &process.url).await;
        process
    }

    async fn connect(&self, name: &str, env: &Env, url: &str) {
        self.slack.add_pod(name, url);
        if env
            .get("SLACK_APP_TOKEN")
            .is_some_and(|token| !token.is_empty())
        {
            let connected = eventually("a socket", async || {
                self.slack.sockets().into_iter().find(|pod| pod == name)
            });
            // A test may start a pod while Slack is down.
            tokio::time::timeout(Duration::from_secs(3), connected)
                .await
                .ok();
        }
    }

    /// What a pod of this name starts with. Change it and pass it to `start_pod` or `spawn_with`.
    pub fn env(&self, name: &str) -> Env {
        environment(&self.slack, &self.store, self.folder.path(), name)
    }

    /// Runs the real binary.
    pub async fn cli(&self, args: &[&str]) -> Output {
        run(self.folder.path(), &self.env("cli"), args).await
    }

    pub fn channel(&self, name: &str) -> Channel {
        self.slack.channel(name)
    }

    /// A new member who reads English and lives in Seoul.
    pub fn member(&self, name: &str) -> Member {
        self.add(Person::new(name))
    }

    pub fn admin(&self, name: &str) -> Member {
        self.add(Person::new(name).admin())
    }

    pub fn add(&self, person: Person) -> Member {
        self.slack.add_member(person)
    }

    /// The time by Slack's clock and the database's.
    pub fn now(&self) -> Time {
        self.slack.now().into()
    }

    /// Moves the clock to a time in Seoul, and waits for what comes due.
    pub async fn at(&self, local: &str) {
        self.jump(seoul(local) - self.now()).await;
        self.settle().await;
    }

    pub async fn advance(&self, by: TimeDelta) {
        self.jump(by).await;
        self.settle().await;
    }

    /// Moves the clock of Slack and of the database, without waiting for what comes due.
    pub async fn jump(&self, by: TimeDelta) {
        self.slack.advance(by);
        self.ctx
            .db
            .set_clock_ahead(self.slack.offset())
            .await
            .unwrap();
        self.tick().await;
        if self
            .has_processes
            .load(std::sync::atomic::Ordering::Relaxed)
        {
            // They learn the time at their next heartbeat, and refuse Slack's signatures until
            // then.
            tokio::time::sleep(Duration::from_millis(1700)).await;
        }
    }

    async fn tick(&self) {
        self.ctx.catch_up().await.unwrap();
        for pod in &self.pods {
            eventually("a pod reaches the database", async || {
                pods::beat(&pod.ctx).await.ok()
            })
            .await;
        }
    }

    /// Waits until nothing is left to do at this time. Work that waits for a backoff or a rate
    /// limit is not waited for, and of real processes only the database's work is.
    pub async fn settle(&self) {
        let due = || {
            sql!(
                "SELECT EXISTS (SELECT 1 FROM schedules WHERE next_at <= :now)
                     OR EXISTS (SELECT 1 FROM runs WHERE status = 'running' OR (status = 'pending' AND due_at <= :now
                         AND NOT EXISTS (SELECT 1 FROM runs earlier WHERE earlier.schedule = runs.schedule
                             AND earlier.status = 'pending' AND earlier.id < runs.id)))
                     OR EXISTS (SELECT 1 FROM outbox WHERE (state = 'sending' OR due_at <= :now)
                         AND id IN (SELECT min(id) FROM outbox WHERE state IN ('queued', 'sending', 'unsure') GROUP BY lane)
                         AND NOT EXISTS (SELECT 1 FROM pace WHERE blocked_until > :now))"
            )
        };
        let busy = || self.pods.iter().any(|pod| !pod.ctx.work.is_empty());
        let mut calm_looks = 0;
        eventually("the bot has nothing left to do", async || {
            self.slack.idle().await;
            let is_due = self.ctx.db.value::<bool>(due()).await.unwrap();
            for pod in self.pods.iter().filter(|_| is_due) {
                outbox::wake(&pod.ctx);
                scheduler::wake(&pod.ctx);
            }
            calm_looks = if is_due || busy() { 0 } else { calm_looks + 1 };
            (calm_looks >= 2).then_some(())
        })
        .await;
    }

    pub async fn count(&self, query: Sql) -> i64 {
        self.ctx.db.value(query).await.unwrap()
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.slack.refusals(), []);
        }
    }
}

fn environment(slack: &LocalSlack, store: &Store, folder: &Path, name: &str) -> Env {
    let over_socket = std::env::var("TEST_TRANSPORT").as_deref() == Ok("socket");
    let variables = [
        (
            "SLACK_APP_TOKEN",
            if over_socket {
                slack.app_token(name)
            } else {
                String::new()
            },
        ),
        ("SLACK_API_URL", slack.api_url()),
        ("SLACK_BOT_TOKEN", slack.bot_token()),
        ("SLACK_SIGNING_SECRET", SIGNING_SECRET.into()),
        ("DATABASE_URL", store.database_url.clone()),
        ("REDIS_URL", store.redis_url.clone().unwrap_or_default()),
        ("TILBOT_LISTEN", "127.0.0.1:0".into()),
        ("TILBOT_OPS_LISTEN", "127.0.0.1:0".into()),
        (
            "TILBOT_INDEX_DIR",
            folder.join("index").display().to_string(),
        ),
        ("TILBOT_REGION", name.into()),
        ("TILBOT_API_TOKEN", API_TOKEN.into()),
    ];
    variables
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}

fn config(env: &Env, purpose: Purpose) -> Config {
    Config::read(purpose, &|name| env.get(name).cloned()).unwrap()
}
