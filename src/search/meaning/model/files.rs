//! The model's files, pinned by revision and checksum.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

/// The model's name on Hugging Face. Its licence is Apache-2.0.
pub const MODEL_NAME: &str = "ibm-granite/granite-embedding-107m-multilingual";
pub(super) const REVISION: &str = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5";

pub(super) const TOKENIZER: PinnedFile = PinnedFile {
    name: "tokenizer.json",
    bytes: 9_081_382,
    sha256: "7fc9e475f2ac473f070052d92b0c46ec2b91d9cd672935feb6fd837a65d33f78",
};

pub(super) const WEIGHTS: PinnedFile = PinnedFile {
    name: "model.safetensors",
    bytes: 214_000_232,
    sha256: "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
};

pub(super) struct PinnedFile {
    pub(super) name: &'static str,
    pub(super) bytes: u64,
    pub(super) sha256: &'static str,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum FileError {
    #[error("{0} is missing: download the model with `tilbot model fetch`")]
    Missing(PathBuf),
    #[error("{0} is damaged or belongs to another model: replace it with `tilbot model fetch`")]
    Different(PathBuf),
    #[error("cannot read {0}")]
    Unreadable(PathBuf, #[source] io::Error),
}

impl PinnedFile {
    /// Opens this file in `folder`, if its every byte is right. Other weights
    /// would run without an error, and store vectors that mean nothing.
    pub(super) fn open(&self, folder: &Path) -> Result<File, FileError> {
        let path = folder.join(self.name);
        match self.open_if_intact(&path) {
            Ok(Some(file)) => Ok(file),
            Ok(None) => Err(FileError::Different(path)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(FileError::Missing(path)),
            Err(error) => Err(FileError::Unreadable(path, error)),
        }
    }

    fn open_if_intact(&self, path: &Path) -> io::Result<Option<File>> {
        let mut file = File::open(path)?;
        if file.metadata()?.len() != self.bytes {
            return Ok(None);
        }
        let mut hasher = Sha256::new();
        let mut buffer = vec![0; 1 << 16];
        while let read @ 1.. = file.read(&mut buffer)? {
            hasher.update(&buffer[..read]);
        }
        file.rewind()?;
        Ok(self.has_checksum(hasher).then_some(file))
    }

    pub(super) fn has_checksum(&self, hasher: Sha256) -> bool {
        hex::encode(hasher.finalize()) == self.sha256
    }
}
