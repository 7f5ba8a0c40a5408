//! A person's finished notes as Markdown files, a page at a time.

use std::{fs, io::Write, os::unix::fs::DirBuilderExt, path::Path};

use super::{naming::FileNames, note_file::NoteFile, store};
use crate::{
    clock::Time,
    content::notes::{Note, NoteId},
    error::{Error, Result},
    ids::UserId,
    refusal,
    workspace::{Ctx, audit::Actor},
};

pub(super) struct Export<'a> {
    author: &'a UserId,
    /// When the last note that was read was finished, and its id.
    after: Option<(Time, NoteId)>,
    names: FileNames,
}

pub(super) struct ExportedFile {
    pub name: String,
    pub text: String,
}

impl<'a> Export<'a> {
    pub fn of(author: &'a UserId) -> Self {
        Self {
            author,
            after: None,
            names: FileNames::default(),
        }
    }

    /// The next few hundred files, or `None` at the end.
    pub async fn next_page(&mut self, ctx: &Ctx) -> Result<Option<Vec<ExportedFile>>> {
        let notes = store::page_of_notes(&ctx.db, self.author, self.after).await?;
        let Some(last) = notes.last() else {
            return Ok(None);
        };
        let finished_at = last
            .finished_at
            .ok_or_else(|| Error::fault(format!("note {} has no finishing time", last.id)))?;
        self.after = Some((finished_at, last.id));
        let files = notes.into_iter().map(|note| ExportedFile {
            name: self.names.for_title(&note.title),
            text: note_file(note).write(),
        });
        Ok(Some(files.collect()))
    }
}

fn note_file(note: Note) -> NoteFile {
    let (body, _) = note.whole();
    NoteFile {
        id: Some(note.id.to_string()),
        body: body.into_string(),
        title: note.title,
        tags: note.tags.0,
        created: note.finished_at,
        updated: note.updated_at,
    }
}

/// One person's notes into `folder`, or everyone's into a folder each. Returns how many were
/// written.
pub async fn to_folder(
    ctx: &Ctx,
    actor: &Actor,
    folder: &Path,
    only: Option<&UserId>,
) -> Result<usize> {
    // A folder in use might hold the very notes that were imported, with edits made since.
    let is_in_use = folder
        .read_dir()
        .is_ok_and(|mut entries| entries.next().is_some());
    if is_in_use {
        let folder = folder.display().to_string();
        return Err(refusal!("export-folder-in-use", folder = folder));
    }
    create_private_folder(folder)?;
    let audit_line = actor.did("notes export", only.map_or("everyone", |author| &author.0));
    ctx.db.execute("record an export", audit_line).await?;

    if let Some(author) = only {
        return write_notes(ctx, author, folder).await;
    }
    let mut written = 0;
    for author in store::authors(&ctx.db).await? {
        let name = author.0.replace(|c: char| !c.is_ascii_alphanumeric(), "");
        let own_folder = folder.join(name);
        create_private_folder(&own_folder)?;
        written += write_notes(ctx, &author, &own_folder).await?;
    }
    Ok(written)
}

fn create_private_folder(folder: &Path) -> Result<()> {
    fs::DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(folder)
        .map_err(|error| Error::fault(format!("cannot create {}: {error}", folder.display())))
}

/// Returns how many were written.
async fn write_notes(ctx: &Ctx, author: &UserId, folder: &Path) -> Result<usize> {
    let mut export = Export::of(author);
    let mut written = 0;
    while let Some(page) = export.next_page(ctx).await? {
        for file in &page {
            fs::File::create_new(folder.join(&file.name))?.write_all(file.text.as_bytes())?;
        }
        written += page.len();
    }
    Ok(written)
}
