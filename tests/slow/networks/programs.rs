//! A private CA, and programs that listen on loopback.

use std::{
    fs::{self, File, Permissions},
    os::unix::fs::{MetadataExt, PermissionsExt},
    process::Stdio,
};

use tempfile::TempDir;
use tokio::{
    net::TcpStream,
    process::{Child, Command},
};

use crate::support::eventually;

pub fn is_root() -> bool {
    open_folder().path().metadata().unwrap().uid() == 0
}

pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

/// Readable by servers that run as another user.
fn open_folder() -> TempDir {
    tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o755))
        .tempdir_in("/tmp")
        .unwrap()
}

/// `ca.crt`, and `server.crt` with `server.key` for 127.0.0.1.
pub struct Authority(TempDir);

impl Authority {
    pub async fn new() -> Self {
        const REQUEST: &str =
            "req -x509 -days 30 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
        let authority = Self(open_folder());
        for certificate in [
            "-subj /CN=authority -keyout ca.key -out ca.crt",
            "-subj /CN=server -keyout server.key -out server.crt -CA ca.crt -CAkey ca.key \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
        ] {
            let mut openssl = Command::new("openssl");
            openssl
                .current_dir(&authority.0)
                .args(REQUEST.split(' '))
                .args(certificate.split_whitespace());
            let output = openssl.output().await.unwrap();
            assert!(
                output.status.success(),
                "{}",
                String::from_utf8_lossy(&output.stderr)
            );
        }
        fs::set_permissions(authority.file("server.key"), Permissions::from_mode(0o644)).unwrap();
        authority
    }

    pub fn file(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }
}

/// Killed when dropped.
pub struct Program {
    folder: TempDir,
    child: Child,
}

impl Program {
    /// Runs `words` with the path of a file that holds `config`, and waits until it listens on
    /// `port`.
    pub async fn start(words: &[&str], config: &str, port: u16) -> Self {
        let folder = open_folder();
        fs::write(folder.path().join("config"), config).unwrap();
        let log = File::create(folder.path().join("log")).unwrap();
        let mut command = Command::new(words[0]);
        command
            .args(&words[1..])
            .arg("config")
            .current_dir(&folder)
            .kill_on_drop(true);
        command
            .stdin(Stdio::null())
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        let mut program = Self {
            child: command.spawn().unwrap(),
            folder,
        };
        eventually("the program listens", async || {
            assert!(
                program.child.try_wait().unwrap().is_none(),
                "{} ended:\n{}",
                words[0],
                program.log()
            );
            TcpStream::connect(("127.0.0.1", port)).await.ok()
        })
        .await;
        program
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }
}
