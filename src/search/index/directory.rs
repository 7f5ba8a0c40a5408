//! tantivy's folder of files, without the writes that make a small commit slow.
//!
//! Syncing is most of a small commit's time, and a search waits for that commit. A killed process
//! loses nothing by this. A power cut can, but then a checksum fails when the index is next opened,
//! and it is rebuilt.

use std::{
    fs::{self, File},
    io::{self, BufWriter, ErrorKind, Write},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use tantivy::directory::{
    AntiCallToken, Directory, DirectoryLock, FileHandle, Lock, MmapDirectory, TerminatingWrite,
    WatchCallback, WatchHandle, WritePtr,
    error::{DeleteError, LockError, OpenReadError, OpenWriteError},
};

use crate::search::IndexError;

/// tantivy's list of the files that it may remove. It would be replaced for each new file, and ext4
/// flushes a file that replaces another. So it is never written, and is read from the folder's own
/// listing.
const FILE_LIST: &str = ".managed.json";
const SEGMENT_ID_LENGTH: usize = 32;

#[derive(Clone, Debug)]
pub struct UnsyncedDirectory {
    pub folder: PathBuf,
    pub disk: DiskWatch,
    mapped: MmapDirectory,
}

impl UnsyncedDirectory {
    /// The names of the segments' files, each of which is a segment's id, a dot and more.
    pub fn segment_files(&self) -> io::Result<Vec<String>> {
        let is_id = |id: &str| {
            id.len() == SEGMENT_ID_LENGTH && id.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        let is_extension = |rest: &str| {
            rest.bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'.')
        };
        let mut names = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            if name
                .split_once('.')
                .is_some_and(|(id, rest)| is_id(id) && is_extension(rest))
            {
                names.push(name);
            }
        }
        Ok(names)
    }

    /// Removes the index. Other files stay, in case the folder is shared by mistake.
    pub fn clear(&self) -> io::Result<()> {
        for name in ["meta.json".to_owned()]
            .into_iter()
            .chain(self.segment_files()?)
        {
            match fs::remove_file(self.folder.join(name)) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    pub fn open(folder: &Path) -> Result<Self, IndexError> {
        let mapped = MmapDirectory::open(folder).map_err(tantivy::TantivyError::from)?;
        Ok(Self {
            folder: folder.to_owned(),
            disk: DiskWatch::default(),
            mapped,
        })
    }
}

/// Notes writes that fail for want of room. tantivy's threads report such a failure without its
/// cause.
#[derive(Clone, Debug, Default)]
pub struct DiskWatch(Arc<AtomicBool>);

impl DiskWatch {
    /// Whether the disk was full since this was last asked.
    pub fn was_full(&self) -> bool {
        self.0.swap(false, Ordering::Relaxed)
    }

    fn note<T>(&self, result: io::Result<T>) -> io::Result<T> {
        result.inspect_err(|error| {
            if matches!(
                error.kind(),
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded
            ) {
                self.0.store(true, Ordering::Relaxed);
            }
        })
    }
}

impl Directory for UnsyncedDirectory {
    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        match self.disk.note(File::create_new(self.folder.join(path))) {
            Ok(file) => Ok(BufWriter::new(Box::new(UnsyncedFile {
                file,
                disk: self.disk.clone(),
            }))),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                Err(OpenWriteError::FileAlreadyExists(path.into()))
            }
            Err(error) => Err(OpenWriteError::wrap_io_error(error, path.into())),
        }
    }

    fn atomic_write(&self, path: &Path, data: &[u8]) -> io::Result<()> {
        if path == Path::new(FILE_LIST) {
            return Ok(());
        }
        let target = self.folder.join(path);
        let draft = target.with_extension("draft");
        self.disk
            .note(fs::write(&draft, data).and_then(|()| fs::rename(&draft, &target)))
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        self.mapped.get_file_handle(path)
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        self.mapped.delete(path)
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        self.mapped.exists(path)
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        if path != Path::new(FILE_LIST) {
            return self.mapped.atomic_read(path);
        }
        let names = self
            .segment_files()
            .map_err(|error| OpenReadError::wrap_io_error(error, path.into()))?;
        let quoted: Vec<String> = names.iter().map(|name| format!("\"{name}\"")).collect();
        Ok(format!("[{}]", quoted.join(",")).into_bytes())
    }

    fn acquire_lock(&self, lock: &Lock) -> Result<DirectoryLock, LockError> {
        self.mapped.acquire_lock(lock)
    }

    fn watch(&self, callback: WatchCallback) -> tantivy::Result<WatchHandle> {
        self.mapped.watch(callback)
    }
}

struct UnsyncedFile {
    file: File,
    disk: DiskWatch,
}

impl Write for UnsyncedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.disk.note(self.file.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl TerminatingWrite for UnsyncedFile {
    fn terminate_ref(&mut self, _: AntiCallToken) -> io::Result<()> {
        self.flush()
    }
}
