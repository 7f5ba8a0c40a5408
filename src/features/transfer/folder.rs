//! The notes in a folder on disk.

use std::{
    ffi::OsStr,
    fs::File,
    io,
    path::{Path, PathBuf},
};

use walkdir::{DirEntry, WalkDir};

use super::{
    note_file::{NoteError, NoteFile},
    source::{Entry, is_hidden, is_markdown, read_note, unreadable},
};
use crate::{clock::Zone, text_file::normalize};

pub struct Folder {
    root: PathBuf,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot read the folder {}: {cause}", path.display())]
pub struct FolderError {
    pub path: PathBuf,
    pub cause: io::Error,
}

impl Folder {
    pub fn open(root: &Path) -> Result<Self, FolderError> {
        match root.read_dir() {
            Ok(_) => Ok(Self { root: root.into() }),
            Err(cause) => Err(FolderError {
                path: root.into(),
                cause,
            }),
        }
    }

    /// How many entries [`Folder::notes`] will give. It opens no file.
    pub fn count(&self) -> usize {
        walk(&self.root).count()
    }

    /// Reads one file at a time, in the order of their names. It blocks.
    pub fn notes(self, zone: Zone) -> impl Iterator<Item = Entry> + Send {
        walk(&self.root).map(move |found| self.entry(&found, &zone))
    }

    fn entry(&self, found: &walkdir::Result<DirEntry>, zone: &Zone) -> Entry {
        let full = match found {
            Ok(file) => file.path(),
            Err(error) => error.path().unwrap_or(&self.root),
        };
        let relative = full.strip_prefix(&self.root).unwrap_or(full);
        let parts: Vec<_> = relative.iter().map(OsStr::to_string_lossy).collect();
        let path = normalize(&parts.join("/"));
        let note = match found {
            Ok(_) if relative.to_str().is_none() => Err(NoteError::NameNotText),
            Ok(file) => read(&path, file, zone),
            // Its cause alone, since the walk's own message repeats the path.
            Err(error) => Err(error
                .io_error()
                .map_or_else(|| unreadable(error), unreadable)),
        };
        Entry { path, note }
    }
}

/// Markdown files, and whatever may hide some: links to folders, and folders that cannot be listed.
fn walk(root: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> + Send + use<> {
    let visible = WalkDir::new(root)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| !is_hidden(&entry.file_name().to_string_lossy()));
    visible.filter(|found| match found {
        Ok(link) if link.path_is_symlink() && link.path().is_dir() => true,
        Ok(entry) => {
            !entry.file_type().is_dir() && is_markdown(&entry.file_name().to_string_lossy())
        }
        Err(_) => true,
    })
}

fn read(path: &str, file: &DirEntry, zone: &Zone) -> Result<NoteFile, NoteError> {
    if !file.file_type().is_file() {
        return Err(NoteError::NotAFile);
    }
    read_note(path, File::open(file.path()).map_err(unreadable)?, zone)
}
