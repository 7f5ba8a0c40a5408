//! The notes in a zip file. Nothing is unpacked to disk.

use std::io::{Cursor, Read};

use bytes::Bytes;
use zip::ZipArchive;

use super::{
    note_file::{MAX_FILE_BYTES, MAX_NOTE_BYTES, NoteError, NoteFile},
    source::{Entry, is_hidden, is_markdown, read_note, unreadable},
};
use crate::{clock::Zone, text_file::normalize};

pub const MAX_ZIP_BYTES: usize = 64 << 20;
/// Files and folders of any kind.
pub const MAX_ENTRIES: usize = 50_000;
/// All the notes together.
pub const MAX_UNPACKED_BYTES: u64 = 256 << 20;
/// How each entry of a zip file's directory begins.
const DIRECTORY_RECORD: &[u8; 4] = b"PK\x01\x02";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ZipError {
    #[error("a zip file is at most {limit} bytes long")]
    TooLarge { limit: usize },
    #[error("a zip file holds at most {limit} files and folders")]
    TooManyEntries { limit: usize },
    #[error("the notes in a zip file unpack to at most {limit} bytes")]
    UnpacksTooLarge { limit: u64 },
    #[error("this is not a whole zip file: {reason}")]
    Damaged { reason: String },
}

/// Unpacks one note at a time, in the order of their names, and knows how many are left. It blocks.
pub struct Zipped {
    archive: ZipArchive<Cursor<Bytes>>,
    members: std::vec::IntoIter<Member>,
    /// The length of the folder that wraps every note, with its slash.
    wrapper: usize,
    zone: Zone,
}

struct Member {
    path: String,
    index: usize,
    problem: Option<NoteError>,
}

impl Zipped {
    /// Checks every limit of the whole before any note is read.
    pub fn open(bytes: impl Into<Bytes>, zone: Zone) -> Result<Self, ZipError> {
        let bytes = bytes.into();
        if bytes.len() > MAX_ZIP_BYTES {
            return Err(ZipError::TooLarge {
                limit: MAX_ZIP_BYTES,
            });
        }
        // The zip crate loads the whole directory before it tells its length, so count the
        // directory's records first.
        let records = bytes
            .array_windows()
            .filter(|window| *window == DIRECTORY_RECORD);
        if records.count() > MAX_ENTRIES {
            return Err(ZipError::TooManyEntries { limit: MAX_ENTRIES });
        }
        let damaged = |error: zip::result::ZipError| ZipError::Damaged {
            reason: error.to_string(),
        };
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let mut members = Vec::new();
        let mut unpacked = 0;
        for index in 0..archive.len() {
            let file = archive.by_index_data(index).map_err(damaged)?;
            let name = normalize(&file.name().map_err(damaged)?);
            // PowerShell writes backslashes.
            let parts: Vec<_> = name
                .split(['/', '\\'])
                .filter(|part| !matches!(*part, "" | "." | ".."))
                .collect();
            if !is_markdown(&name) || parts.iter().any(|part| is_hidden(part)) {
                continue;
            }
            let problem = if str::from_utf8(file.name_raw()).is_err() {
                Some(NoteError::NameNotText)
            } else if file.is_symlink() {
                Some(NoteError::NotAFile)
            } else if file.encrypted() {
                Some(NoteError::Encrypted)
            } else if file.size() > MAX_FILE_BYTES as u64 {
                Some(NoteError::TooLarge {
                    limit: MAX_NOTE_BYTES,
                })
            } else {
                unpacked += file.size();
                None
            };
            members.push(Member {
                path: parts.join("/"),
                index,
                problem,
            });
        }
        if unpacked > MAX_UNPACKED_BYTES {
            return Err(ZipError::UnpacksTooLarge {
                limit: MAX_UNPACKED_BYTES,
            });
        }
        members.sort_by(|a, b| a.path.split('/').cmp(b.path.split('/')));
        let wrapper = common_folder(&members).map_or(0, str::len);
        Ok(Self {
            archive,
            members: members.into_iter(),
            wrapper,
            zone,
        })
    }

    fn read(&mut self, path: &str, index: usize) -> Result<NoteFile, NoteError> {
        let file = self.archive.by_index(index).map_err(unreadable)?;
        // The limit on the whole went by the stated sizes, so a file may not exceed its own.
        let stated = file.size();
        let mut file = file.take(stated + 1);
        let note = read_note(path, &mut file, &self.zone);
        if file.limit() == 0 {
            Err(unreadable("it is longer than the zip file states"))
        } else {
            note
        }
    }
}

/// The top folder, with its slash, if every member is in it.
fn common_folder(members: &[Member]) -> Option<&str> {
    let first = &members.first()?.path;
    let top = &first[..=first.find('/')?];
    let holds_all = members.iter().all(|member| member.path.starts_with(top));
    holds_all.then_some(top)
}

impl Iterator for Zipped {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        let Member {
            mut path,
            index,
            problem,
        } = self.members.next()?;
        path.drain(..self.wrapper);
        let note = problem.map_or_else(|| self.read(&path, index), Err);
        Some(Entry { path, note })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.members.size_hint()
    }
}

impl ExactSizeIterator for Zipped {}
