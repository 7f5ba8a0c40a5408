//! What folders and zip files of notes have in common.

use std::io::Read;

use super::note_file::{MAX_FILE_BYTES, NoteError, NoteFile};
use crate::clock::Zone;

/// A file that should have held a note.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Relative, with `/` between its parts. It names the file to a person and is not safe to
    /// write to.
    pub path: String,
    pub note: Result<NoteFile, NoteError>,
}

/// Whether a file or folder belongs to a tool, not to its owner's notes.
pub(super) fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX" || name == "node_modules"
}

pub(super) fn is_markdown(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, end)| {
        end.eq_ignore_ascii_case("md") || end.eq_ignore_ascii_case("markdown")
    })
}

/// Reads no more than it takes to tell that the file is too large.
pub(super) fn read_note(path: &str, file: impl Read, zone: &Zone) -> Result<NoteFile, NoteError> {
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    NoteFile::read(path, &bytes, zone)
}

pub(super) fn unreadable(error: impl ToString) -> NoteError {
    NoteError::Unreadable {
        reason: error.to_string(),
    }
}
