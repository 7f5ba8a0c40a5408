//! Downloads the model from Hugging Face, or from a mirror of it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::Client;
use sha2::{Digest, Sha256};
use tokio::fs;
use tokio::io::AsyncWriteExt;
use tokio::task::spawn_blocking;

use super::files::{MODEL_NAME, PinnedFile, REVISION, TOKENIZER, WEIGHTS};

const DEFAULT_HUB: &str = "https://huggingface.co";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// Long, because a mirror may fetch a whole file before it sends any of it.
const READ_TIMEOUT: Duration = Duration::from_secs(300);

/// How far a download has come, in bytes of all the files that it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fetched {
    Downloaded,
    AlreadyThere,
}

/// Puts the model in `folder`, from the hub that `HF_ENDPOINT` names, if any.
///
/// Intact files are left alone. A file gets its name only once its checksum is
/// right, so an interrupted download leaves nothing that could be loaded.
pub async fn fetch(folder: &Path, report: impl FnMut(Progress)) -> Result<Fetched> {
    let hub = std::env::var("HF_ENDPOINT")
        .ok()
        .filter(|hub| !hub.is_empty());
    let hub = hub.as_deref().unwrap_or(DEFAULT_HUB);
    fetch_files(hub, &[TOKENIZER, WEIGHTS], folder, report).await
}

async fn fetch_files(
    hub: &str,
    files: &'static [PinnedFile],
    folder: &Path,
    mut report: impl FnMut(Progress),
) -> Result<Fetched> {
    // Asked before anything is written, since a complete folder may be read-only.
    if lacking(files, folder).await?.is_empty() {
        return Ok(Fetched::AlreadyThere);
    }
    let lock = lock(folder).await;
    let _lock = lock.with_context(|| format!("cannot write to {}", folder.display()))?;
    let files = lacking(files, folder).await?;
    if files.is_empty() {
        return Ok(Fetched::AlreadyThere);
    }

    let client = client()?;
    let hub = hub.trim_end_matches('/');
    let total = files.iter().map(|file| file.bytes).sum();
    let mut done = 0;
    for file in files {
        let name = file.name;
        let url = format!("{hub}/{MODEL_NAME}/resolve/{REVISION}/{name}");
        let partial = folder.join(format!("{name}.partial"));
        let advance = |bytes| {
            done += bytes;
            report(Progress { done, total });
        };
        if let Err(error) = download(&client, &url, file, &partial, advance).await {
            // It may not exist, and the next download would overwrite it.
            fs::remove_file(&partial).await.ok();
            return Err(error.context(format!("cannot download {name}")));
        }
        let renamed = fs::rename(&partial, folder.join(name)).await;
        renamed.with_context(|| format!("cannot put {name} in {}", folder.display()))?;
    }
    Ok(Fetched::Downloaded)
}

/// The files that are missing from `folder`, or damaged.
async fn lacking(files: &'static [PinnedFile], folder: &Path) -> Result<Vec<&'static PinnedFile>> {
    let folder = folder.to_owned();
    let check = move || {
        files
            .iter()
            .filter(|file| file.open(&folder).is_err())
            .collect()
    };
    Ok(spawn_blocking(check).await?)
}

/// Waits until no other process downloads to `folder`: pods may share a volume.
async fn lock(folder: &Path) -> Result<std::fs::File> {
    fs::create_dir_all(folder).await?;
    let file = fs::File::create(folder.join(".lock"))
        .await?
        .into_std()
        .await;
    Ok(spawn_blocking(move || file.lock().map(|()| file)).await??)
}

/// A client that follows redirects, with the system's certificates and proxy.
#[expect(deprecated, reason = "ring is the one TLS provider in the binary")]
fn client() -> reqwest::Result<Client> {
    // An error only says that this has been done.
    rustls::crypto::ring::default_provider()
        .install_default()
        .ok();
    Client::builder()
        .user_agent(concat!("tilbot/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(READ_TIMEOUT)
        .build()
}

async fn download(
    client: &Client,
    url: &str,
    file: &PinnedFile,
    path: &Path,
    mut advance: impl FnMut(u64),
) -> Result<()> {
    let request = client
        .get(url)
        .build()
        .context("HF_ENDPOINT is not a URL")?;
    let mut response = client.execute(request).await?.error_for_status()?;
    let unwritable = || format!("cannot write {}", path.display());
    let mut output = fs::File::create(path).await.with_context(unwritable)?;
    let mut hasher = Sha256::new();
    let mut received = 0;
    while let Some(chunk) = response.chunk().await? {
        received += chunk.len() as u64;
        ensure!(
            received <= file.bytes,
            "the server sent more than {} bytes",
            file.bytes
        );
        hasher.update(&chunk);
        output.write_all(&chunk).await.with_context(unwritable)?;
        advance(chunk.len() as u64);
    }
    ensure!(
        file.has_checksum(hasher),
        "what the server sent has the wrong checksum"
    );
    // Only `flush` reports that the last write failed.
    output.flush().await.with_context(unwritable)?;
    output.sync_all().await.with_context(unwritable)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use tokio::io::{AsyncBufReadExt, BufReader};
    use tokio::net::TcpListener;

    use super::*;

    const FILES: &[PinnedFile] = &[PinnedFile {
        name: "weights",
        bytes: 3,
        sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    }];
    const RIGHT: &str = "200 OK\r\ncontent-length: 3\r\n\r\nabc";

    /// A hub that, as the real one does, redirects to where the file is.
    struct Hub {
        url: String,
        downloads: Arc<AtomicUsize>,
    }

    impl Hub {
        async fn answering(answer: &'static str) -> Self {
            let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
            let url = format!("http://{}/", listener.local_addr().unwrap());
            let downloads = Arc::new(AtomicUsize::new(0));
            tokio::spawn(Self::serve(listener, answer, downloads.clone()));
            Self { url, downloads }
        }

        async fn serve(listener: TcpListener, answer: &str, downloads: Arc<AtomicUsize>) {
            while let Ok((mut stream, _)) = listener.accept().await {
                let mut lines = BufReader::new(&mut stream).lines();
                let request = lines.next_line().await.unwrap().unwrap();
                while !lines.next_line().await.unwrap().unwrap().is_empty() {}
                let answer = if request.starts_with("GET /storage ") {
                    downloads.fetch_add(1, SeqCst);
                    answer
                } else {
                    let pinned = format!("GET /{MODEL_NAME}/resolve/{REVISION}/weights HTTP/1.1");
                    assert_eq!(request, pinned);
                    "302 Found\r\nlocation: /storage\r\nconnection: close\r\n\r\n"
                };
                stream
                    .write_all(format!("HTTP/1.1 {answer}").as_bytes())
                    .await
                    .unwrap();
            }
        }

        async fn fetch(&self, folder: &Path) -> Result<Fetched> {
            fetch_files(&self.url, FILES, folder, |_| ()).await
        }
    }

    #[tokio::test]
    async fn a_file_is_downloaded_once_with_progress() {
        let hub = Hub::answering(RIGHT).await;
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("new/model");
        let mut last = None;
        let fetched = fetch_files(&hub.url, FILES, &folder, |now| last = Some(now)).await;
        assert_eq!(fetched.unwrap(), Fetched::Downloaded);
        assert_eq!(last, Some(Progress { done: 3, total: 3 }));
        assert_eq!(fs::read(folder.join("weights")).await.unwrap(), b"abc");

        assert_eq!(hub.fetch(&folder).await.unwrap(), Fetched::AlreadyThere);
        assert_eq!(hub.downloads.load(SeqCst), 1);
    }

    #[tokio::test]
    async fn a_damaged_file_and_an_interrupted_download_are_replaced() {
        let hub = Hub::answering(RIGHT).await;
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::write(path("weights"), "abd").await.unwrap();
        fs::write(path("weights.partial"), "left behind")
            .await
            .unwrap();
        assert_eq!(hub.fetch(folder.path()).await.unwrap(), Fetched::Downloaded);
        assert_eq!(fs::read(path("weights")).await.unwrap(), b"abc");
        assert!(!path("weights.partial").exists());
    }

    #[tokio::test]
    async fn two_fetches_to_one_folder_download_once() {
        let hub = Hub::answering(RIGHT).await;
        let folder = tempfile::tempdir().unwrap();
        let (first, second) = tokio::join!(hub.fetch(folder.path()), hub.fetch(folder.path()));
        assert_ne!(first.unwrap(), second.unwrap());
        assert_eq!(hub.downloads.load(SeqCst), 1);
    }

    #[tokio::test]
    async fn a_bad_answer_is_an_error_and_leaves_no_file() {
        for (answer, reason) in [
            ("200 OK\r\ncontent-length: 3\r\n\r\nabd", "wrong checksum"),
            (
                "200 OK\r\ncontent-length: 4\r\n\r\nabcd",
                "more than 3 bytes",
            ),
            ("200 OK\r\ncontent-length: 3\r\n\r\nab", "body"),
            ("404 Not Found\r\n\r\n", "404"),
        ] {
            let hub = Hub::answering(answer).await;
            let folder = tempfile::tempdir().unwrap();
            let error = format!("{:#}", hub.fetch(folder.path()).await.unwrap_err());
            assert!(error.starts_with("cannot download weights"), "{error}");
            assert!(error.contains(reason), "{error}");
            let entries = std::fs::read_dir(folder.path()).unwrap();
            let names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
            assert_eq!(names, [".lock"]);
        }
    }
}
