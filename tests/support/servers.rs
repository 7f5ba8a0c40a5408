//! PostgreSQL and Redis servers of a test's own, on loopback, for it to stop, crash and replace.

use std::{
    fs::File,
    net::TcpListener,
    os::unix::{fs::MetadataExt, process::CommandExt},
    path::PathBuf,
    process::{Child, Command, Stdio},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use tempfile::TempDir;

use super::eventually;

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

/// A program with a folder and a port, which it keeps across restarts. It ends when dropped.
struct Server {
    folder: TempDir,
    port: u16,
    as_nobody: bool,
    child: Option<Child>,
    /// The signal that ends it and its children at once.
    fatal: Signal,
}

impl Server {
    fn new(fatal: Signal) -> Self {
        // Root's own temporary folder may be closed to other users.
        let folder = tempfile::Builder::new()
            .prefix("tilbot-server.")
            .tempdir_in("/tmp")
            .unwrap();
        let as_nobody = folder.path().metadata().unwrap().uid() == 0;
        if as_nobody {
            std::os::unix::fs::chown(folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        // Below the ephemeral range, so that no connection takes the port while the server is down.
        let mut ports = std::iter::repeat_with(|| rand::random_range(15_000..32_000));
        let port = ports
            .find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok())
            .unwrap();
        Self {
            folder,
            port,
            as_nobody,
            child: None,
            fatal,
        }
    }

    fn command(&self, program: impl Into<PathBuf>) -> Command {
        let mut command = Command::new(program.into());
        command
            .current_dir(self.folder.path())
            .env("LC_ALL", "C")
            .stdin(Stdio::null());
        if self.as_nobody {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    fn log_file(&self) -> PathBuf {
        self.folder.path().join("log")
    }

    async fn start(&mut self, mut command: Command, is_ready: impl Fn() -> Command) {
        assert!(self.child.is_none(), "the server is already running");
        let log = File::create(self.log_file()).unwrap();
        self.child = Some(
            command
                .stdout(log.try_clone().unwrap())
                .stderr(log)
                .spawn()
                .unwrap(),
        );
        eventually("the server answers", async || {
            let ended = self.child.as_mut().unwrap().try_wait().unwrap().is_some();
            assert!(
                !ended,
                "the server ended:\n{}",
                std::fs::read_to_string(self.log_file()).unwrap()
            );
            output(is_ready()).await.ok()
        })
        .await;
    }

    fn signal(&self, signal: Signal) {
        kill(
            Pid::from_raw(self.child.as_ref().expect("a running server").id() as i32),
            signal,
        )
        .unwrap();
    }

    async fn end(&mut self, signal: Signal) {
        self.signal(signal);
        eventually("the server ends", async || {
            self.child.as_mut().unwrap().try_wait().unwrap()
        })
        .await;
        self.child = None;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if self
            .child
            .as_mut()
            .is_some_and(|child| matches!(child.try_wait(), Ok(None)))
        {
            self.signal(self.fatal);
            self.signal(Signal::SIGCONT);
            self.child.take().map(|mut child| child.wait());
        }
    }
}

/// Standard output, or standard error if it fails.
async fn output(command: Command) -> Result<String, String> {
    let output = tokio::process::Command::from(command)
        .kill_on_drop(true)
        .output()
        .await
        .unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() {
        Ok(text(&output.stdout))
    } else {
        Err(text(&output.stderr))
    }
}

fn owned(arguments: &[&str]) -> Vec<String> {
    arguments.iter().map(ToString::to_string).collect()
}

pub struct Postgres {
    server: Server,
    arguments: Vec<String>,
}

impl Postgres {
    pub async fn start() -> Self {
        Self::start_with(&[]).await
    }

    /// With further arguments for `postgres`, such as `["-c", "fsync=on"]`. Files that they name
    /// must be readable by the owner of [`Postgres::folder`].
    pub async fn start_with(arguments: &[&str]) -> Self {
        let mut postgres = Self {
            server: Server::new(Signal::SIGQUIT),
            arguments: owned(arguments),
        };
        let mut initdb = postgres.tool("initdb");
        initdb.args(
            "--pgdata data --username postgres --auth trust --encoding UTF8 --no-locale --no-sync"
                .split(' '),
        );
        output(initdb).await.unwrap();
        postgres.start_again().await;
        postgres
    }

    /// Of the superuser and the database `postgres`. `Store::on` makes a database from it.
    pub fn url(&self) -> String {
        format!("postgres://postgres@127.0.0.1:{}/postgres", self.port())
    }

    pub fn port(&self) -> u16 {
        self.server.port
    }

    /// The data directory.
    pub fn folder(&self) -> PathBuf {
        self.server.folder.path().join("data")
    }

    /// Runs one statement in the database `postgres`, and returns its rows as text.
    pub async fn query(&self, statement: &str) -> String {
        let mut psql = self.tool("psql");
        psql.args([
            "--no-psqlrc",
            "--tuples-only",
            "--no-align",
            "--command",
            statement,
        ]);
        output(psql).await.unwrap()
    }

    /// A fast shutdown.
    pub async fn stop(&mut self) {
        self.server.end(Signal::SIGINT).await;
    }

    /// Ends it without a checkpoint, so that it has to recover.
    pub async fn crash(&mut self) {
        self.server.end(Signal::SIGQUIT).await;
    }

    /// On the same port, with the same data.
    pub async fn start_again(&mut self) {
        let mut postgres = self.tool("postgres");
        postgres.args(
            "-D data -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
                .split(' '),
        );
        postgres.args(&self.arguments);
        let port = self.port().to_string();
        let is_ready = || {
            let mut command = Command::new(postgres_program("pg_isready"));
            command.args([
                "--host",
                "127.0.0.1",
                "--port",
                &port,
                "--username",
                "postgres",
            ]);
            command
        };
        self.server.start(postgres, is_ready).await;
    }

    pub async fn restart(&mut self) {
        self.stop().await;
        self.start_again().await;
    }

    /// No commit waits for it. It has all that was committed before this call, and stopping it
    /// makes it fall behind.
    pub async fn standby(&self) -> Self {
        let mut standby = Self {
            server: Server::new(Signal::SIGQUIT),
            arguments: self.arguments.clone(),
        };
        let mut backup = standby.tool("pg_basebackup");
        backup.args(
            "--pgdata data --write-recovery-conf --checkpoint fast --no-sync --port".split(' '),
        );
        backup.arg(self.port().to_string());
        output(backup).await.unwrap();
        standby.start_again().await;
        standby
    }

    /// Once this returns, every commit here waits for the standby.
    pub async fn synchronous_standby(&self) -> Self {
        let standby = self.standby().await;
        self.query("ALTER SYSTEM SET synchronous_standby_names = '*'")
            .await;
        self.query("SELECT pg_reload_conf()").await;
        eventually("the standby is synchronous", async || {
            (self
                .query("SELECT sync_state FROM pg_stat_replication")
                .await
                == "sync")
                .then_some(())
        })
        .await;
        standby
    }

    /// Crashes this server, and puts in its place a standby that was stopped.
    pub async fn fail_over_to(&mut self, mut standby: Self) {
        self.crash().await;
        standby.start_again().await;
        standby.promote().await;
        *self = standby;
    }

    /// Makes a standby the primary.
    pub async fn promote(&self) {
        assert_eq!(self.query("SELECT pg_promote()").await, "t");
    }

    fn tool(&self, name: &str) -> Command {
        let mut command = self.server.command(postgres_program(name));
        command
            .env("PGHOST", "127.0.0.1")
            .env("PGPORT", self.port().to_string());
        command
            .env("PGUSER", "postgres")
            .env("PGDATABASE", "postgres")
            .env("HOME", self.server.folder.path());
        command
    }
}

fn postgres_program(name: &str) -> PathBuf {
    PathBuf::from(
        std::env::var_os("TEST_PG_BIN").expect("TEST_PG_BIN is not set; run scripts/test"),
    )
    .join(name)
}

/// Without persistence unless its arguments ask for it, so a restart loses everything.
pub struct Redis {
    server: Server,
    arguments: Vec<String>,
}

impl Redis {
    pub async fn start() -> Self {
        Self::start_with(&[]).await
    }

    /// With further arguments for `redis-server`, such as `["--appendonly", "yes"]`.
    pub async fn start_with(arguments: &[&str]) -> Self {
        let mut redis = Self {
            server: Server::new(Signal::SIGKILL),
            arguments: owned(arguments),
        };
        redis.start_again().await;
        redis
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port())
    }

    pub fn port(&self) -> u16 {
        self.server.port
    }

    /// Runs one command, and returns the reply as `redis-cli` prints it.
    pub async fn command(&self, words: &[&str]) -> String {
        output(redis_cli(self.port(), words)).await.unwrap()
    }

    pub async fn flush(&self) {
        assert_eq!(self.command(&["FLUSHALL"]).await, "OK");
    }

    /// SIGSTOP and SIGCONT, for one.
    pub fn signal(&self, signal: Signal) {
        self.server.signal(signal);
    }

    pub async fn stop(&mut self) {
        self.server.end(Signal::SIGTERM).await;
    }

    /// `kill -9`
    pub async fn crash(&mut self) {
        self.server.end(Signal::SIGKILL).await;
    }

    /// On the same port.
    pub async fn start_again(&mut self) {
        let mut redis = self.server.command("redis-server");
        let port = self.port();
        redis.args([
            "--bind",
            "127.0.0.1",
            "--port",
            &port.to_string(),
            "--save",
            "",
        ]);
        redis
            .args(["--repl-diskless-sync-delay", "0"])
            .args(&self.arguments);
        self.server
            .start(redis, || redis_cli(port, &["PING"]))
            .await;
    }

    pub async fn restart(&mut self) {
        self.stop().await;
        self.start_again().await;
    }

    /// Returns once the replica has caught up.
    pub async fn replica(&self) -> Self {
        let replica =
            Self::start_with(&["--replicaof", "127.0.0.1", &self.port().to_string()]).await;
        eventually("the replica has caught up", async || {
            replica
                .command(&["INFO", "replication"])
                .await
                .contains("master_link_status:up")
                .then_some(())
        })
        .await;
        replica
    }

    /// Makes a replica a primary, which from now on misses what the old one takes.
    pub async fn promote(&self) {
        assert_eq!(self.command(&["REPLICAOF", "NO", "ONE"]).await, "OK");
    }
}

fn redis_cli(port: u16, words: &[&str]) -> Command {
    let mut command = Command::new("redis-cli");
    command
        .args(["-h", "127.0.0.1", "-p", &port.to_string()])
        .args(words);
    command
}
