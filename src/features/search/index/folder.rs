//! Where indexes are kept.
//!
//! The root folder holds *slots*: `index-0`, `index-1` and so on, each with a lock file beside it.
//! A process writes only to a slot whose lock it holds, so any number can share one root.

use std::{
    fs::{self, DirBuilder, File, Permissions, TryLockError},
    io::{self, ErrorKind},
    os::unix::fs::{DirBuilderExt, PermissionsExt},
    path::{Path, PathBuf},
};

use secrecy::ExposeSecret;
use url::Url;

use crate::{config::Config, db};

/// An index has no text, but much of a text can be rebuilt from its terms.
const OWNER_ONLY: u32 = 0o700;

pub struct Root(PathBuf);

/// A slot that is this process's until it is dropped.
pub struct Slot {
    pub path: PathBuf,
    _lock: File,
}

impl Root {
    /// `TILBOT_INDEX_DIR`, or a folder beside the SQLite file, or one in the user's cache.
    pub fn of(config: &Config) -> io::Result<Self> {
        if let Some(folder) = &config.index_dir {
            return Ok(Self(folder.clone()));
        }
        let url = config.database_url.expose_secret();
        if let Some(file) = db::file_of(url) {
            let mut name = file.file_stem().unwrap_or_default().to_owned();
            name.push("-search");
            return Ok(Self(file.with_file_name(name)));
        }
        let cache = dirs::cache_dir().ok_or(io::Error::other("this user has no cache folder"))?;
        Ok(Self(cache.join("tilbot").join(name_of_database(url))))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Takes the first slot that no process holds.
    pub fn claim(&self) -> io::Result<Slot> {
        create_privately(&self.0)?;
        let mut number = 0;
        loop {
            if let Some(slot) = try_claim(self.slot(number))? {
                create_privately(&slot.path)?;
                // Kubernetes opens a volume's folders to the pod's group.
                fs::set_permissions(&slot.path, Permissions::from_mode(OWNER_ONLY))?;
                return Ok(slot);
            }
            number += 1;
        }
    }

    /// The slots that other processes are writing to.
    pub fn busy_slots(&self) -> Vec<PathBuf> {
        let is_busy = |path: &PathBuf| matches!(try_claim(path.clone()), Ok(None));
        self.known_slots().filter(is_busy).collect()
    }

    /// Deletes the indexes that no process holds, since nobody would purge them.
    pub fn remove_idle_slots(&self) -> io::Result<()> {
        for path in self.known_slots() {
            let Some(slot) = try_claim(path)? else {
                continue;
            };
            match fs::remove_dir_all(&slot.path) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    /// Lock files are never removed, so their numbers have no gaps.
    fn known_slots(&self) -> impl Iterator<Item = PathBuf> {
        let slots = (0..).map(|number| self.slot(number));
        slots.take_while(|path| lock_file(path).exists())
    }

    fn slot(&self, number: u32) -> PathBuf {
        self.0.join(format!("index-{number}"))
    }
}

/// By its address rather than by the installation's id. `tilbot recover` changes that id, which
/// would leave the old index behind for good.
fn name_of_database(url: &str) -> String {
    let mut url = Url::parse(url).ok();
    if let Some(url) = &mut url {
        url.set_password(None).ok();
    }
    let address = url.as_ref().map(Url::as_str).unwrap_or_default();
    format!("search-{:016x}", db::id_from(format_args!("{address}")))
}

fn create_privately(folder: &Path) -> io::Result<()> {
    DirBuilder::new()
        .recursive(true)
        .mode(OWNER_ONLY)
        .create(folder)
}

fn lock_file(slot: &Path) -> PathBuf {
    slot.with_extension("lock")
}

fn try_claim(path: PathBuf) -> io::Result<Option<Slot>> {
    let lock = File::create(lock_file(&path))?;
    match lock.try_lock() {
        Ok(()) => Ok(Some(Slot { path, _lock: lock })),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// The slots of the other processes on this machine.
pub fn busy_slots(config: &Config) -> Vec<PathBuf> {
    Root::of(config).map_or(Vec::new(), |root| root.busy_slots())
}

/// For `doctor`: the folder that indexes are kept in, or why they can only be kept in memory. It
/// leaves nothing behind.
pub fn check_folder(config: &Config) -> io::Result<PathBuf> {
    let root = Root::of(config)?;
    let nearest = root.path().ancestors().find(|folder| folder.exists());
    let probe = tempfile::tempfile_in(nearest.unwrap_or(Path::new(".")));
    probe
        .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", root.0.display())))?;
    Ok(root.0)
}
