//! Storing the notes of a folder or zip, a batch at a time.

use std::collections::{HashMap, HashSet};

use chrono::TimeDelta;

use super::{
    note_file::{NoteError, NoteFile},
    source::Entry,
    store,
};
use crate::{
    clock::Time,
    content::notes::{self, NoteId, Writing, store::Imported},
    error::Result,
    ids::UserId,
    slack::markup::{Markdown, Names},
    workspace::{Ctx, Person, people},
};

const NOTES_IN_A_BATCH: usize = 256;
const BYTES_IN_A_BATCH: usize = 2 * 1024 * 1024;

#[derive(Debug, Default)]
pub struct Tally {
    pub added: usize,
    pub already_there: usize,
    pub unreadable: Vec<(String, NoteError)>,
}

impl Tally {
    pub fn seen(&self) -> usize {
        self.added + self.already_there + self.unreadable.len()
    }
}

pub struct Import<'a, Entries> {
    ctx: &'a Ctx,
    owner: &'a Person,
    /// `None` at the end, and while a blocking thread reads a batch from it.
    entries: Option<Entries>,
    /// A note without a date goes to the archive, rather than filling today's list.
    undated: Time,
    pub tally: Tally,
}

impl<'a, Entries: Iterator<Item = Entry> + Send + 'static> Import<'a, Entries> {
    pub fn new(ctx: &'a Ctx, owner: &'a Person, entries: Entries) -> Self {
        let undated = owner.zone.start_of(owner.zone.date(ctx.now())) - TimeDelta::hours(12);
        Self {
            ctx,
            owner,
            entries: Some(entries),
            undated,
            tally: Tally::default(),
        }
    }

    /// Stores the next batch, and tells whether there was one. Repeating an import adds nothing.
    pub async fn step(&mut self) -> Result<bool> {
        let Some(mut entries) = self.entries.take() else {
            return Ok(false);
        };
        let (batch, rest) =
            tokio::task::spawn_blocking(move || (next_batch(&mut entries), entries)).await?;
        if batch.is_empty() {
            return Ok(false);
        }
        self.entries = Some(rest);
        let mut files = Vec::new();
        for Entry { path, note } in batch {
            match note {
                Ok(file) => files.push(file),
                Err(problem) => self.tally.unreadable.push((path, problem)),
            }
        }
        let read = files.len();
        let added = self.store(files).await?;
        self.tally.added += added;
        self.tally.already_there += read - added;
        Ok(true)
    }

    /// Returns how many of the files were new.
    async fn store(&self, mut files: Vec<NoteFile>) -> Result<usize> {
        let author = self.owner.id.clone();
        let exported = self.still_as_exported(&files).await?;
        files.retain(|file| file.id.as_ref().is_none_or(|id| !exported.contains(id)));
        let mut ids = HashSet::new();
        files.retain(|file| ids.insert(id_for(&author, file)));

        let mentioned: Vec<UserId> = files
            .iter()
            .flat_map(|file| Markdown::new(&file.body).mentions())
            .collect();
        let names = people::known_names(self.ctx, &mentioned).await?;
        let undated = self.undated;
        let now = self.ctx.now();
        let to_note = move |file: NoteFile| Imported {
            id: id_for(&author, &file),
            finished_at: file.created.unwrap_or(undated).min(now),
            updated_at: file.updated,
            writing: writing(file, &names),
        };
        // Parsing megabytes of Markdown would hold up other requests.
        let notes: Vec<Imported> =
            tokio::task::spawn_blocking(move || files.into_iter().map(to_note).collect()).await?;
        notes::store::import(self.ctx, self.owner, &notes).await
    }

    /// The ids of files that came from an export and still read like the owner's note. A file that
    /// differs is added beside the note, since either may be the newer.
    async fn still_as_exported(&self, files: &[NoteFile]) -> Result<HashSet<String>> {
        let claimed: HashMap<NoteId, &NoteFile> = files
            .iter()
            .filter_map(|file| Some((file.id.as_ref()?.parse().ok()?, file)))
            .collect();
        if claimed.is_empty() {
            return Ok(HashSet::new());
        }
        let ids = claimed.keys().copied();
        let notes = store::notes_among(&self.ctx.db, &self.owner.id, ids).await?;
        let pairs = notes.iter().map(|note| (note, claimed[&note.id]));
        let same = pairs.filter(|(note, file)| {
            note.title == file.title && note.whole().0.as_str() == file.body
        });
        Ok(same.filter_map(|(_, file)| file.id.clone()).collect())
    }
}

fn next_batch(entries: &mut impl Iterator<Item = Entry>) -> Vec<Entry> {
    let mut batch = Vec::new();
    let mut bytes = 0;
    while batch.len() < NOTES_IN_A_BATCH && bytes < BYTES_IN_A_BATCH {
        let Some(entry) = entries.next() else { break };
        bytes += entry.note.as_ref().map_or(0, |note| note.body.len());
        batch.push(entry);
    }
    batch
}

/// From the text alone: tags and dates vary with the folder that was chosen and with the importer's
/// zone.
fn id_for(author: &UserId, file: &NoteFile) -> NoteId {
    let NoteFile { title, body, .. } = file;
    let exported_id = file.id.as_deref().unwrap_or_default();
    NoteId::of(author, format_args!("file\0{exported_id}\0{title}\0{body}"))
}

fn writing(file: NoteFile, names: &Names) -> Writing {
    let mut writing = Writing::new(Markdown::new(file.body), Vec::new(), names.clone());
    if !file.title.is_empty() {
        writing.title = file.title;
    }
    let mut seen = HashSet::new();
    let tags = file
        .tags
        .iter()
        .map(|tag| tag.to_lowercase())
        .chain(writing.tags);
    writing.tags = tags.filter(|tag| seen.insert(tag.clone())).collect();
    writing
}
