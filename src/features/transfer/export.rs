//! A person's finished notes as Markdown files, a page at a time.

use std::{fs, io::Write, os::unix::fs::DirBuilderExt, path::Path};

use super::{naming::FileNames, note_file::NoteFile};
use crate::{
    clock::Time,
    error::{Error, Result},
    features::til::{Note, NoteId, store},
    ids::UserId,
    refusal, sql,
    workspace::{Ctx, audit::Actor},
};

const NOTES_IN_A_PAGE: i64 = 200;

pub(super) struct Export<'a> {
    author: &'a UserId,
    after: Option<(Option<Time>, NoteId)>,
    names: FileNames,
}

impl<'a> Export<'a> {
    pub fn of(author: &'a UserId) -> Self {
        Self {
            author,
            after: None,
            names: FileNames::default(),
        }
    }

    /// File names and their text. Empty at the end.
    pub async fn next_page(&mut self, ctx: &Ctx) -> Result<Vec<(String, String)>> {
        let onward = self.after.map_or(sql!("TRUE"), |(time, id)| {
            sql!("(finished_at, id) > ($1, $2)", time, id)
        });
        let page = sql!(
            "author = $1 AND state = 'done' AND $2 ORDER BY finished_at, id LIMIT $3",
            self.author,
            onward,
            NOTES_IN_A_PAGE
        );
        let notes = store::select(&ctx.db, page).await?;
        self.after = notes
            .last()
            .map(|last| (last.finished_at, last.id))
            .or(self.after);
        Ok(notes
            .into_iter()
            .map(|note| (self.names.for_title(&note.title), file(note).write()))
            .collect())
    }
}

fn file(note: Note) -> NoteFile {
    NoteFile {
        id: Some(note.id.to_string()),
        body: note.whole().0.into_string(),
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
    // It might hold the very notes that were imported, edited since.
    if folder
        .read_dir()
        .is_ok_and(|mut entries| entries.next().is_some())
    {
        return Err(refusal!(
            "export-folder-in-use",
            folder = folder.display().to_string()
        ));
    }
    let create = |folder: &Path| {
        let created = fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder);
        created
            .map_err(|error| Error::fault(format!("cannot create {}: {error}", folder.display())))
    };
    create(folder)?;
    ctx.db
        .run(actor.did("notes export", only.map_or("everyone", |author| &author.0)))
        .await?;
    let authors: Vec<UserId> = match only {
        Some(author) => vec![author.clone()],
        None => {
            ctx.db
                .values(sql!(
                    "SELECT DISTINCT author FROM notes WHERE state = 'done'"
                ))
                .await?
        }
    };
    let mut written = 0;
    for author in &authors {
        let own_name: String = author
            .0
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .collect();
        let folder = if only.is_some() {
            folder.to_owned()
        } else {
            folder.join(own_name)
        };
        create(&folder)?;
        let mut export = Export::of(author);
        while let page @ [_, ..] = export.next_page(ctx).await?.as_slice() {
            for (name, text) in page {
                fs::File::create_new(folder.join(name))?.write_all(text.as_bytes())?;
            }
            written += page.len();
        }
    }
    Ok(written)
}
