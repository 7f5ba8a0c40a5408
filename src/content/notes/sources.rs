//! The messages and files of a DM thread that a note is made from.

use serde::{Deserialize, Serialize};

use crate::{
    ids::{FileId, Ts},
    slack::{File, Message},
};

/// Which versions of its thread's messages a finished note was made from, without their text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sources {
    pub messages: Vec<Source>,
    /// The author has used the editor since, so the thread no longer has the note's text.
    pub rewritten: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub ts: Ts,
    pub version: Ts,
    pub files: Vec<FileId>,
}

impl Sources {
    pub fn of(messages: &[Message]) -> Self {
        Self {
            messages: messages.iter().map(Source::of).collect(),
            rewritten: false,
        }
    }
}

impl Source {
    fn of(message: &Message) -> Self {
        Self {
            ts: message.ts.clone(),
            version: message.version().clone(),
            files: attachments(message).map(|file| file.id.clone()).collect(),
        }
    }
}

/// The files of a message that belong in its note. A zip that was sent for import does not: it
/// holds private notes, which sharing this one must not publish.
pub fn attachments(message: &Message) -> impl Iterator<Item = &File> {
    let files = message.files.iter();
    files.filter(|file| !file.name.is_empty() && !is_for_import(message, file))
}

/// The zips that a DM asks to have imported.
pub fn zips_to_import(message: &Message) -> impl Iterator<Item = &File> {
    let files = message.files.iter();
    files.filter(|file| is_for_import(message, file))
}

/// A zip within a draft's thread is only an attachment.
fn is_for_import(message: &Message, file: &File) -> bool {
    let starts_thread = *message.root() == message.ts;
    starts_thread && file.name.to_lowercase().ends_with(".zip")
}
