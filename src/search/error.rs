//! Failures of the index, sorted by what the caller should do about them.

use std::{
    io::{self, ErrorKind},
    panic::{AssertUnwindSafe, catch_unwind},
};

use tantivy::{
    TantivyError,
    directory::error::{LockError, OpenDirectoryError, OpenReadError, OpenWriteError},
};

#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    #[error("there is no search index yet")]
    Missing,
    #[error("the search index was written in another format")]
    OtherFormat,
    #[error("the search index is damaged: {0}")]
    Damaged(String),
    /// The last commit is intact. Write again once there is room.
    #[error("the search index's disk is full")]
    DiskFull,
    /// Open a [`Reader`](super::Reader) instead.
    #[error("another process is writing the search index")]
    Locked,
    /// A fault that a rebuild would not mend, such as a read-only folder.
    #[error("cannot use the search index's folder: {0}")]
    Io(io::Error),
}

impl IndexError {
    /// Whether the remedy is [`Writer::create`](super::Writer::create) and indexing everything
    /// again.
    pub fn needs_rebuild(&self) -> bool {
        matches!(self, Self::Missing | Self::OtherFormat | Self::Damaged(_))
    }

    fn from_io(error: &io::Error) -> Self {
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::DiskFull,
            ErrorKind::NotFound => Self::Damaged(error.to_string()),
            // tantivy reports bytes that it cannot decode as I/O errors of its own making.
            _ if error.raw_os_error().is_none() => Self::Damaged(error.to_string()),
            kind => Self::Io(io::Error::new(kind, error.to_string())),
        }
    }
}

impl From<io::Error> for IndexError {
    fn from(error: io::Error) -> Self {
        Self::from_io(&error)
    }
}

impl From<TantivyError> for IndexError {
    fn from(error: TantivyError) -> Self {
        match error {
            TantivyError::IoError(io_error)
            | TantivyError::LockFailure(LockError::IoError(io_error), _)
            | TantivyError::OpenDirectoryError(OpenDirectoryError::IoError { io_error, .. })
            | TantivyError::OpenReadError(OpenReadError::IoError { io_error, .. })
            | TantivyError::OpenWriteError(OpenWriteError::IoError { io_error, .. }) => {
                Self::from_io(&io_error)
            }
            TantivyError::LockFailure(LockError::LockBusy, _) => Self::Locked,
            TantivyError::OpenDirectoryError(OpenDirectoryError::DoesNotExist(_)) => Self::Missing,
            TantivyError::IncompatibleIndex(_)
            | TantivyError::OpenReadError(OpenReadError::IncompatibleIndex(_)) => Self::OtherFormat,
            other => Self::Damaged(other.to_string()),
        }
    }
}

/// Runs work that reads the index's files. tantivy trusts their bytes, and panics on some damage.
pub(super) fn catch_damage<T>(
    work: impl FnOnce() -> Result<T, IndexError>,
) -> Result<T, IndexError> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(IndexError::Damaged("reading it panicked".into())))
}
