//! The one writer of an index.

use std::{
    collections::HashSet,
    fs::{self, File, TryLockError},
    io,
    path::Path,
    sync::{Mutex, PoisonError},
    thread,
    time::Duration,
};

use tantivy::{
    Index, IndexSettings, IndexWriter, TantivyError,
    directory::{Directory, RamDirectory},
    index::SegmentId,
    indexer::{IndexWriterOptions, LogMergePolicy},
    query::TermSetQuery,
};

use super::{
    Reader,
    directory::UnsyncedDirectory,
    schema::{self, FIELDS, Label},
    with_format,
};
use crate::search::{Document, IndexError, Key, error::catch_damage};

/// Held for a writer's whole life. tantivy's own lock is let go whenever its writer is replaced.
const LOCK_FILE: &str = "writer.lock";
const PURGE_ATTEMPTS: usize = 600;
const PURGE_PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone, Debug)]
pub enum Change {
    /// Adds the document, in place of any with its key.
    Upsert(Box<Document>),
    Delete(Key),
}

impl Change {
    fn key(&self) -> Key {
        match self {
            Self::Upsert(document) => document.key,
            Self::Delete(key) => *key,
        }
    }
}

impl From<Document> for Change {
    fn from(document: Document) -> Self {
        Self::Upsert(Box::new(document))
    }
}

pub struct Writer {
    /// Started when first needed, and again after a failure, which leaves tantivy's writer
    /// unusable.
    inner: Mutex<Option<IndexWriter>>,
    reader: Reader,
    /// `None` for an index in memory.
    folder: Option<LockedFolder>,
}

struct LockedFolder {
    directory: UnsyncedDirectory,
    _lock: File,
}

impl Writer {
    /// Opens the index in this folder, and checks every file against its checksum.
    pub fn open(folder: &Path) -> Result<Self, IndexError> {
        let directory = UnsyncedDirectory::open(folder)?;
        Self::open_locked(directory, lock(folder)?)
    }

    /// Starts an empty index in this folder, in place of any that is there.
    pub fn create(folder: &Path) -> Result<Self, IndexError> {
        fs::create_dir_all(folder)?;
        let lock = lock(folder)?;
        let directory = UnsyncedDirectory::open(folder)?;
        directory.clear()?;
        create_empty(directory.clone())?;
        Self::open_locked(directory, lock)
    }

    /// Starts an empty index that lives as long as this process.
    pub fn in_memory() -> Result<Self, IndexError> {
        let directory = RamDirectory::create();
        create_empty(directory.clone())?;
        Ok(Self {
            inner: Mutex::new(None),
            reader: Reader::open_in(directory)?,
            folder: None,
        })
    }

    fn open_locked(directory: UnsyncedDirectory, lock: File) -> Result<Self, IndexError> {
        Ok(Self {
            inner: Mutex::new(None),
            reader: Reader::open_in(directory.clone())?,
            folder: Some(LockedFolder {
                directory,
                _lock: lock,
            }),
        })
    }

    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// Commits the changes together with the payload, or nothing. They are searchable when it
    /// returns.
    ///
    /// Of several changes to one key, the last counts. The batch is held in memory twice, so keep
    /// it to a few megabytes.
    pub fn apply(&self, changes: &[Change], payload: &str) -> Result<(), IndexError> {
        self.with_inner(|inner| {
            if !changes.is_empty() {
                let keys = changes.iter().map(|change| Label::Key(change.key()).term());
                inner.delete_query(Box::new(TermSetQuery::new(keys)))?;
            }
            let mut seen = HashSet::new();
            for change in changes
                .iter()
                .rev()
                .filter(|change| seen.insert(change.key()))
            {
                if let Change::Upsert(document) = change {
                    inner.add_document(schema::lay_out(document))?;
                }
            }
            commit(inner, payload)
        })?;
        self.reader.reload()
    }

    /// Removes from the disk the terms of every document that was deleted or replaced before this
    /// call.
    ///
    /// It rewrites the segments that held them, one at a time. Searches and [`apply`](Self::apply)
    /// go on meanwhile.
    pub fn purge(&self) -> Result<(), IndexError> {
        let mut is_rewritten = false;
        let mut obsolete = HashSet::new();
        for _ in 0..PURGE_ATTEMPTS {
            if !is_rewritten {
                is_rewritten = self.rewrite_segments()?;
                obsolete = self.obsolete_segments()?;
            }
            self.reader.reload()?;
            self.with_inner(|inner| Ok(inner.garbage_collect_files()))?
                .wait()?;
            // A merge that is still running keeps its files.
            if is_rewritten && obsolete.is_disjoint(&self.obsolete_segments()?) {
                return Ok(());
            }
            thread::sleep(PURGE_PAUSE);
        }
        Err(IndexError::Io(io::Error::new(
            io::ErrorKind::TimedOut,
            "deleted terms are still in use",
        )))
    }

    /// Rewrites each segment that has deleted documents. False when a background merge took one
    /// first.
    fn rewrite_segments(&self) -> Result<bool, IndexError> {
        let segments = self.reader.0.index.searchable_segment_metas()?;
        let dirty: Vec<SegmentId> = segments
            .into_iter()
            .filter(|meta| meta.has_deletes())
            .map(|meta| meta.id())
            .collect();
        for segment in dirty {
            let merge = self.with_inner(|inner| Ok(inner.merge(&[segment])))?;
            match merge.wait() {
                Ok(_) => {}
                // How tantivy says that the segment is gone, when the merge starts or when it ends.
                Err(TantivyError::InvalidArgument(_)) => return Ok(false),
                Err(error) => return Err(self.explain(error.into())),
            }
        }
        Ok(true)
    }

    /// The segments that have files, but are not in the last commit.
    fn obsolete_segments(&self) -> Result<HashSet<String>, IndexError> {
        let Some(folder) = &self.folder else {
            return Ok(HashSet::new());
        };
        let files = folder.directory.segment_files()?;
        let ids = files.iter().filter_map(|name| name.split('.').next());
        let mut segments: HashSet<String> = ids.map(str::to_owned).collect();
        for live in self.reader.0.index.searchable_segment_ids()? {
            segments.remove(&live.uuid_string());
        }
        Ok(segments)
    }

    fn with_inner<T>(
        &self,
        work: impl FnOnce(&mut IndexWriter) -> Result<T, IndexError>,
    ) -> Result<T, IndexError> {
        let mut slot = self.inner.lock().unwrap_or_else(PoisonError::into_inner);
        let result = catch_damage(|| {
            let mut inner = match slot.take() {
                Some(inner) => inner,
                None => start(&self.reader.0.index)?,
            };
            let value = work(&mut inner)?;
            *slot = Some(inner);
            Ok(value)
        });
        result.map_err(|error| self.explain(error))
    }

    fn explain(&self, error: IndexError) -> IndexError {
        match &self.folder {
            Some(folder) if folder.directory.disk.was_full() => IndexError::DiskFull,
            _ => error,
        }
    }
}

fn create_empty(directory: impl Directory) -> Result<(), IndexError> {
    // No text is stored, so there is nothing for a thread to compress.
    let settings = IndexSettings {
        docstore_compress_dedicated_thread: false,
        ..IndexSettings::default()
    };
    let index = Index::create(directory, FIELDS.schema.clone(), settings)?;
    schema::register_tokenizer(&index);
    commit(&mut start(&index)?, "")
}

fn start(index: &Index) -> Result<IndexWriter, IndexError> {
    // The default memory budget, which is the least: 15 MB.
    let options = IndexWriterOptions::builder()
        .num_worker_threads(1)
        .num_merge_threads(2)
        .build();
    let writer = index.writer_with_options(options)?;
    let mut policy = LogMergePolicy::default();
    // Or every few small commits would rewrite a segment of up to 10,000 documents.
    policy.set_min_layer_size(200);
    policy.set_min_num_segments(6);
    // Bounds the time and the free space that one merge needs.
    policy.set_max_docs_before_merge(50_000);
    writer.set_merge_policy(Box::new(policy));
    // A failed or killed writer leaves files whose names the next commit may need.
    writer.garbage_collect_files().wait()?;
    Ok(writer)
}

fn commit(writer: &mut IndexWriter, payload: &str) -> Result<(), IndexError> {
    let mut prepared = writer.prepare_commit()?;
    prepared.set_payload(&with_format(payload));
    prepared.commit()?;
    Ok(())
}

fn lock(folder: &Path) -> Result<File, IndexError> {
    let file = File::create(folder.join(LOCK_FILE))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(IndexError::Locked),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}
