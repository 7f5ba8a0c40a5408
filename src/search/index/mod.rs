//! The index on disk: terms and ids, and no text.

mod directory;
pub(super) mod schema;
mod writer;

use std::{
    path::Path,
    sync::{Arc, Mutex, PoisonError, RwLock},
};

use tantivy::{
    Index, IndexReader, ReloadPolicy, Searcher,
    directory::{Directory, META_LOCK},
};
pub use writer::{Change, Writer};

use self::directory::UnsyncedDirectory;
use super::error::{IndexError, catch_damage};

/// Raise it when the schema or the terms of a text change. An index of another format is rebuilt.
const FORMAT: &str = "1";

/// Reads an index, beside a writer in this process or in another. Clones share their view of it.
#[derive(Clone)]
pub struct Reader(Arc<Shared>);

struct Shared {
    index: Index,
    /// Locked so that reloads publish their snapshots in order.
    reader: Mutex<IndexReader>,
    current: RwLock<Snapshot>,
}

/// The index as of one commit. Hold it only for a search, since it keeps replaced files open.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) searcher: Searcher,
    payload: Arc<str>,
}

impl Reader {
    /// Opens the last commit, and checks every file against its checksum.
    pub fn open(folder: &Path) -> Result<Self, IndexError> {
        Self::open_in(UnsyncedDirectory::open(folder)?)
    }

    fn open_in(directory: impl Directory) -> Result<Self, IndexError> {
        if !Index::exists(&directory).map_err(tantivy::TantivyError::from)? {
            return Err(IndexError::Missing);
        }
        catch_damage(|| {
            let index = Index::open(directory)?;
            schema::register_tokenizer(&index);
            let payload = read_payload(&index)?;
            if index.schema() != schema::FIELDS.schema {
                return Err(IndexError::OtherFormat);
            }
            verify(&index)?;
            let builder = index.reader_builder().reload_policy(ReloadPolicy::Manual);
            let reader: IndexReader = builder.doc_store_cache_num_blocks(0).try_into()?;
            let current = RwLock::new(Snapshot {
                searcher: reader.searcher(),
                payload,
            });
            Ok(Self(Arc::new(Shared {
                index,
                reader: Mutex::new(reader),
                current,
            })))
        })
    }

    pub fn snapshot(&self) -> Snapshot {
        self.0
            .current
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    /// Moves to the last commit. A [`Writer`] does this for its own reader.
    pub fn reload(&self) -> Result<(), IndexError> {
        let reader = self.0.reader.lock().unwrap_or_else(PoisonError::into_inner);
        // The payload comes first, so that a commit in between makes it too old and never too new.
        let payload = read_payload(&self.0.index)?;
        catch_damage(|| Ok(reader.reload()?))?;
        let snapshot = Snapshot {
            searcher: reader.searcher(),
            payload,
        };
        *self
            .0
            .current
            .write()
            .unwrap_or_else(PoisonError::into_inner) = snapshot;
        Ok(())
    }

    /// Checks every file against its checksum. Damage does not always make a search fail.
    pub fn verify(&self) -> Result<(), IndexError> {
        catch_damage(|| verify(&self.0.index))
    }
}

impl Snapshot {
    /// What was saved with the commit. Empty in a new index.
    pub fn payload(&self) -> &str {
        &self.payload
    }

    /// How many documents there are, whoever may see them.
    pub fn documents(&self) -> u64 {
        self.searcher.num_docs()
    }

    /// Whether a deleted or replaced document's terms are waiting for [`Writer::purge`].
    pub fn has_deleted_terms(&self) -> bool {
        self.searcher
            .segment_readers()
            .iter()
            .any(|segment| segment.has_deletes())
    }
}

fn with_format(payload: &str) -> String {
    format!("{FORMAT}:{payload}")
}

fn read_payload(index: &Index) -> Result<Arc<str>, IndexError> {
    // Without one, the first commit never happened.
    let saved = index.load_metas()?.payload.ok_or(IndexError::Missing)?;
    match saved.split_once(':') {
        Some((FORMAT, payload)) => Ok(payload.into()),
        _ => Err(IndexError::OtherFormat),
    }
}

fn verify(index: &Index) -> Result<(), IndexError> {
    // Keeps a writer from removing the files of a merged segment meanwhile.
    let _lock = index
        .directory()
        .acquire_lock(&META_LOCK)
        .map_err(tantivy::TantivyError::from)?;
    // tantivy notices other lost files, but opens a segment that has lost its positions.
    for segment in index.searchable_segment_ids()? {
        let positions = format!("{}.pos", segment.uuid_string());
        let exists = index.directory().exists(Path::new(&positions));
        if !exists.map_err(tantivy::TantivyError::from)? {
            return Err(IndexError::Damaged(format!("{positions} is missing")));
        }
    }
    match index.validate_checksum()?.into_iter().next() {
        Some(file) => Err(IndexError::Damaged(format!(
            "{} fails its checksum",
            file.display()
        ))),
        None => Ok(()),
    }
}
