//! A server under test, ours or the baseline, with a database of its own on the common PostgreSQL
//! and Redis.

use std::process::Stdio;

use tempfile::TempDir;
use tilbot::{
    config::{Config, Purpose},
    db::Db,
    sim::SIGNING_SECRET,
    workspace::Ctx,
};

use crate::{
    requests::CHANNEL,
    stand_in::StandIn,
    support::{API_TOKEN, Env, Process, RawSql, Sql, Store, eventually, run},
};

pub struct Contender {
    pub url: String,
    pub pid: u32,
    pub db: Db,
    pub env: Env,
    pub folder: TempDir,
    _process: Box<dyn Send>,
}

impl Contender {
    pub async fn tilbot(slack: &StandIn) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let env = environment(slack, Store::chosen(folder.path()).await);
        for (key, value) in [
            ("tech-channels", CHANNEL),
            ("digest-channel", "CDIGEST"),
            ("pace", "100000"),
        ] {
            run(folder.path(), &env, &["settings", "set", key, value])
                .await
                .ok();
        }
        let pod = Process::serve(folder.path(), &env).await;
        Self {
            url: pod.url.clone(),
            pid: pod.pid(),
            db: connect(&env).await,
            env,
            folder,
            _process: Box::new(pod),
        }
    }

    /// `script` is a file in `benches/baseline`.
    pub async fn baseline(slack: &StandIn, script: &str) -> Self {
        let env = environment(slack, Store::postgres().await);
        // Its keys have no prefix, and would outlive its database.
        let redis = redis::Client::open(env["REDIS_URL"].as_str()).unwrap();
        redis::cmd("FLUSHDB")
            .exec(&mut redis.get_connection().unwrap())
            .unwrap();
        let port = std::net::TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let node = tokio::process::Command::new("node")
            .arg(format!(
                "{}/benches/baseline/{script}",
                env!("CARGO_MANIFEST_DIR")
            ))
            .envs(&env)
            .env("PORT", port.to_string())
            .env("NODE_ENV", "production")
            .stdin(Stdio::null())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        eventually("the baseline listens", async || {
            tokio::net::TcpStream::connect(("127.0.0.1", port))
                .await
                .ok()
        })
        .await;
        let url = format!("http://127.0.0.1:{port}");
        let folder = tempfile::tempdir().unwrap();
        Self {
            url,
            pid: node.id().unwrap(),
            db: connect(&env).await,
            env,
            folder,
            _process: Box::new(node),
        }
    }

    /// As a command would have it.
    pub async fn ctx(&self) -> Ctx {
        Ctx::open(Config::read(Purpose::Command, &|name| self.env.get(name).cloned()).unwrap())
            .await
            .unwrap()
    }

    /// For tilbot alone.
    pub async fn until_indexed(&self) {
        run(self.folder.path(), &self.env, &["index"]).await.ok();
    }

    /// Ends tilbot's pod, as if its node had gone.
    pub fn stop(&mut self) {
        self._process = Box::new(());
    }

    /// Starts a pod of tilbot with an empty disk.
    pub async fn start_anew(&mut self) {
        self.folder = tempfile::tempdir().unwrap();
        let pod = Process::serve(self.folder.path(), &self.env).await;
        self.url = pod.url.clone();
        self.pid = pod.pid();
        self._process = Box::new(pod);
    }

    /// Waits until a counting query reaches `wanted`.
    pub async fn until_counted(&self, count: Sql, wanted: usize) {
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(1800);
        while self.db.value::<i64>(count.clone()).await.unwrap() < wanted as i64 {
            assert!(
                std::time::Instant::now() < deadline,
                "never reached {wanted}"
            );
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        }
    }
}

async fn connect(env: &Env) -> Db {
    Db::connect(&env["DATABASE_URL"].clone().into())
        .await
        .unwrap()
}

fn environment(slack: &StandIn, store: Store) -> Env {
    let variables = [
        ("SLACK_API_URL", slack.api_url.as_str()),
        ("SLACK_BOT_TOKEN", "xoxb-bench"),
        ("SLACK_SIGNING_SECRET", SIGNING_SECRET),
        ("DATABASE_URL", &store.database_url),
        ("TILBOT_LISTEN", "127.0.0.1:0"),
        ("TILBOT_OPS_LISTEN", "127.0.0.1:0"),
        ("TILBOT_API_TOKEN", API_TOKEN),
    ];
    let redis = store.redis_url.as_deref().map(|url| ("REDIS_URL", url));
    let model = std::env::var("TILBOT_MODEL_DIR").ok();
    let model = model.as_deref().map(|folder| ("TILBOT_MODEL_DIR", folder));
    variables
        .into_iter()
        .chain(redis)
        .chain(model)
        .map(|(name, value)| (name.into(), value.into()))
        .collect()
}
