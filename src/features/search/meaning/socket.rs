//! A command asks the pod beside it, instead of loading a second model.
//!
//! The pod listens on a Unix socket in its index's slot, which only its own user can enter. A
//! connection carries one [`Lookup`] and one answer, both as JSON.

use std::{
    fs::{self, File},
    io,
    os::{fd::AsRawFd, unix::net::SocketAddr},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{UnixListener, UnixStream},
    task::JoinSet,
    time::{sleep, timeout},
};

use super::{Lookup, Meaning, Neighbours};
use crate::{
    config::Config,
    error::Result,
    features::search::index::{self, Index},
    workspace::Ctx,
};

const FILE_NAME: &str = "model.sock";
/// How often the pod checks that its socket is there, since its slot may be deleted or change.
const CHECK_EVERY: Duration = Duration::from_millis(250);
/// Enough for a new pod to load a million vectors.
const LONGEST_EXCHANGE: Duration = Duration::from_secs(60);

/// Answers commands for as long as it is polled.
pub async fn serve(ctx: &Ctx, meaning: &Arc<Meaning>, index: &Index) {
    let mut has_warned = false;
    loop {
        if let Some(slot) = index.slot()
            && let Err(error) = listen(ctx, meaning, index, &slot).await
            && !has_warned
        {
            tracing::warn!(%error, "commands cannot use this pod's model, and will load their own");
            has_warned = true;
        }
        sleep(CHECK_EVERY).await;
    }
}

/// Returns when the socket's file has gone, or the index has moved to another slot.
async fn listen(ctx: &Ctx, meaning: &Arc<Meaning>, index: &Index, slot: &Path) -> io::Result<()> {
    let address = Address::in_slot(slot)?;
    // The slot's last holder may have left one.
    fs::remove_file(&address.path).ok();
    let listener = UnixListener::bind(&address.path)?;
    let mut exchanges = JoinSet::new();
    while address.path.exists() && index.slot().is_none_or(|held| held == slot) {
        while exchanges.try_join_next().is_some() {}
        let Ok(accepted) = timeout(CHECK_EVERY, listener.accept()).await else {
            continue;
        };
        let answering = answer(ctx.clone(), meaning.clone(), accepted?.0);
        exchanges.spawn(async move {
            if let Ok(Err(error)) = timeout(LONGEST_EXCHANGE, answering).await {
                tracing::warn!(%error, "could not answer a command's search");
            }
        });
    }
    Ok(())
}

async fn answer(ctx: Ctx, meaning: Arc<Meaning>, mut stream: UnixStream) -> Result<()> {
    let mut request = Vec::new();
    stream.read_to_end(&mut request).await?;
    // The command only wanted to know that a pod is here.
    if request.is_empty() {
        return Ok(());
    }
    let lookup: Lookup = serde_json::from_slice(&request)?;
    let neighbours = meaning.look_up_exactly(&ctx, lookup).await?;
    Ok(stream.write_all(&serde_json::to_vec(&neighbours)?).await?)
}

/// `None` if no pod on this machine answers.
pub async fn ask(config: &Config, lookup: &Lookup) -> Option<Neighbours> {
    for slot in index::busy_slots(config) {
        if let Ok(Ok(Some(neighbours))) = timeout(LONGEST_EXCHANGE, exchange(&slot, lookup)).await {
            return Some(neighbours);
        }
    }
    None
}

async fn exchange(slot: &Path, lookup: &Lookup) -> Result<Option<Neighbours>> {
    let mut stream = connect(slot).await?;
    stream.write_all(&serde_json::to_vec(lookup)?).await?;
    stream.shutdown().await?;
    let mut answer = Vec::new();
    stream.read_to_end(&mut answer).await?;
    Ok(serde_json::from_slice(&answer)?)
}

/// Whether a pod on this machine has the model loaded.
pub async fn has_pod(config: &Config) -> bool {
    for slot in index::busy_slots(config) {
        if connect(&slot).await.is_ok() {
            return true;
        }
    }
    false
}

async fn connect(slot: &Path) -> io::Result<UnixStream> {
    let address = Address::in_slot(slot)?;
    UnixStream::connect(&address.path).await
}

/// A socket's path holds only about 100 bytes. On Linux a longer one goes by the open folder.
struct Address {
    path: PathBuf,
    _folder: File,
}

impl Address {
    fn in_slot(slot: &Path) -> io::Result<Self> {
        let folder = File::open(slot)?;
        let mut path = slot.join(FILE_NAME);
        if cfg!(target_os = "linux") && SocketAddr::from_pathname(&path).is_err() {
            path = format!("/proc/self/fd/{}/{FILE_NAME}", folder.as_raw_fd()).into();
        }
        Ok(Self {
            path,
            _folder: folder,
        })
    }
}
