//! The real binary, as a command or as a pod.

use std::{
    fs::File,
    path::{Path, PathBuf},
    process::Stdio,
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::Value;
use tokio::process::{Child, Command};

use super::{Env, eventually, http};

/// `TILBOT_BIN` names another build, such as an installed one.
pub fn binary() -> PathBuf {
    std::env::var_os("TILBOT_BIN")
        .map_or_else(|| env!("CARGO_BIN_EXE_tilbot").into(), PathBuf::from)
}

/// With nothing of the caller's environment or `.env`.
fn command(binary: &Path, folder: &Path, env: &Env, args: &[&str]) -> Command {
    let mut command = Command::new(binary);
    command
        .args(args)
        .current_dir(folder)
        .env_clear()
        .env("HOME", folder)
        .envs(env)
        .stdin(Stdio::null())
        .kill_on_drop(true);
    command
}

#[derive(Debug)]
pub struct Output {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

pub async fn run(folder: &Path, env: &Env, args: &[&str]) -> Output {
    run_binary(&binary(), folder, env, args).await
}

pub async fn run_binary(binary: &Path, folder: &Path, env: &Env, args: &[&str]) -> Output {
    let output = command(binary, folder, env, args).output().await.unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output {
        succeeded: output.status.success(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

impl Output {
    /// Standard output of a command that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.succeeded, "{self:#?}");
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Standard error of a command that must have failed.
    #[track_caller]
    pub fn error(self) -> String {
        assert!(!self.succeeded, "{self:#?}");
        self.stderr
    }
}

/// A `tilbot serve`, killed when dropped.
pub struct Process {
    child: Child,
    log: PathBuf,
    pub url: String,
    pub ops_url: String,
}

impl Process {
    pub async fn serve(folder: &Path, env: &Env) -> Self {
        Self::serve_binary(&binary(), folder, env).await
    }

    pub async fn serve_binary(binary: &Path, folder: &Path, env: &Env) -> Self {
        let log = folder.join(format!("pod-{:x}.log", rand::random::<u32>()));
        let child = command(binary, folder, env, &["serve"])
            .stderr(File::create(&log).unwrap())
            .spawn()
            .unwrap();
        let mut pod = Self {
            child,
            log,
            url: String::new(),
            ops_url: String::new(),
        };
        let serving = eventually("the pod serves", async || {
            assert!(
                pod.child.try_wait().unwrap().is_none(),
                "the pod ended:\n{}",
                pod.log()
            );
            pod.log_lines()
                .into_iter()
                .find(|line| line["message"] == "serving")
        });
        let serving = serving.await;
        let url = |field: &str| {
            format!(
                "http://{}",
                serving[field]
                    .as_str()
                    .unwrap()
                    .replace("0.0.0.0", "127.0.0.1")
            )
        };
        (pod.url, pod.ops_url) = (url("address"), url("ops_address"));
        pod
    }

    pub fn pid(&self) -> u32 {
        self.child.id().expect("a running pod")
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    pub fn log_lines(&self) -> Vec<Value> {
        self.log()
            .lines()
            .filter_map(|line| serde_json::from_str(line).ok())
            .collect()
    }

    /// The status and body of a path on the ops port.
    pub async fn ops(&self, path: &str) -> (u16, String) {
        let response = http()
            .get(format!("{}{path}", self.ops_url))
            .send()
            .await
            .unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.pid() as i32), signal).unwrap();
    }

    /// `kill -9`
    pub async fn kill(&mut self) {
        self.child.kill().await.unwrap();
    }

    /// SIGTERM, which must end it cleanly.
    pub async fn terminate(&mut self) {
        self.signal(Signal::SIGTERM);
        assert!(self.child.wait().await.unwrap().success(), "{}", self.log());
    }
}
