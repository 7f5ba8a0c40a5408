//! A note's text, and the title, excerpt and tags that are derived from it.

use super::Note;
use crate::{
    error::Result,
    refusal,
    slack::{
        File,
        markup::{Markdown, Names},
    },
    workspace::{Ctx, people},
};

pub const MAX_NOTE_BYTES: usize = 256 * 1024;
const EXCERPT_CHARS: usize = 220;

/// A note's text, with what is derived from it.
#[derive(Clone, Debug)]
pub struct Writing {
    pub title: String,
    pub excerpt: String,
    pub tags: Vec<String>,
    pub files: Vec<File>,
    pub body: Markdown,
    /// The names of the people whom it mentions.
    pub names: Names,
}

impl Writing {
    /// Looks up the people whom the text mentions. Refuses a note that is empty or too long.
    pub async fn read(ctx: &Ctx, body: Markdown, files: Vec<File>) -> Result<Self> {
        if body.as_str().len() > MAX_NOTE_BYTES {
            return Err(refusal!("note-too-long", kilobytes = MAX_NOTE_BYTES / 1024));
        }
        if body.is_empty() && files.is_empty() {
            return Err(refusal!("note-empty"));
        }
        let names = people::names(ctx, &body.mentions()).await?;
        Ok(Self::new(body, files, names))
    }

    pub fn new(body: Markdown, files: Vec<File>, names: Names) -> Self {
        let mut title = body.title(&names);
        if title.is_empty()
            && let Some(file) = files.first()
        {
            title.clone_from(&file.name);
        }
        Self {
            title,
            excerpt: body.excerpt(&names, EXCERPT_CHARS),
            tags: body.tags(),
            files,
            body,
            names,
        }
    }

    /// This text as an edit of `old`. It keeps a title or tags that never came from the old text,
    /// such as an imported file's name and folder.
    pub fn replacing(mut self, old: &Note, old_names: &Names) -> Self {
        let derived_title = old.body.title(old_names);
        // Such a title reads differently once the person whom it mentions has changed their name.
        let has_mention = derived_title != old.body.title(&Names::new());
        let was_derived = old.title == derived_title || has_mention || !old.files.0.is_empty();
        let has_new_heading = self.body.as_str().starts_with("# ") && self.title != derived_title;
        if !was_derived && !has_new_heading {
            self.title.clone_from(&old.title);
        }

        let derived_tags = old.body.tags();
        let kept_tags: Vec<String> = old
            .tags
            .0
            .iter()
            .filter(|tag| !derived_tags.contains(tag) && !self.tags.contains(tag))
            .cloned()
            .collect();
        self.tags.extend(kept_tags);
        self
    }
}
