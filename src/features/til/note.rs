//! What a note is.

use std::fmt::Display;

use super::{after_done::Sources, left_out::LeftOut};
use crate::{
    clock::Time,
    column,
    db::{self, Json},
    error::Result,
    ids::{ChannelId, Ts, UserId},
    outbox::Key,
    record, refusal,
    slack::{
        File,
        markup::{Markdown, Names},
    },
    workspace::{Ctx, people},
};

pub const MAX_NOTE_BYTES: usize = 256 * 1024;
const EXCERPT_CHARS: usize = 220;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
    derive_more::Display,
    derive_more::FromStr,
    sea_orm::DeriveValueType,
)]
pub struct NoteId(i64);
crate::column!(NoteId wraps i64);

impl NoteId {
    /// The same author and origin always give the same id, so nothing is saved twice.
    pub fn of(author: &UserId, origin: impl Display) -> Self {
        Self(db::id_from(format_args!("{author} {origin}")))
    }

    pub(super) fn of_thread(author: &UserId, root: &Ts) -> Self {
        Self::of(author, format_args!("thread {root}"))
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, sea_orm::DeriveValueType,
)]
#[strum(serialize_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum State {
    Draft,
    /// Removed by the cleanup, and restorable.
    Trashed,
    Done,
    Deleted,
}
column!(State as words);

record! {
    #[derive(Clone, Debug)]
    pub struct Note {
        pub id: NoteId,
        pub author: UserId,
        pub state: State,
        /// Counts every change, so that two requests cannot both act on what they read.
        pub revision: i64,
        pub finished_at: Option<Time>,
        pub updated_at: Option<Time>,
        pub title: String,
        pub tags: Json<Vec<String>>,
        pub dm: Option<ChannelId>,
        pub thread_ts: Option<Ts>,
        pub card: Option<Key>,
        /// The outbox key of its shared copy.
        pub share: Option<Key>,
        pub share_channel: Option<ChannelId>,
        pub share_ts: Option<Ts>,
        pub files: Json<Vec<File>>,
        pub body: Markdown,
        pub(super) sources: Option<Json<Sources>>,
        pub(super) left_out: Option<Json<LeftOut>>,
    }
}

impl Note {
    /// Its text and files with what was left out of sharing, for its author's eyes only.
    pub fn whole(&self) -> (Markdown, Vec<File>) {
        let (mut body, mut files) = (self.body.clone(), self.files.0.clone());
        if let Some(Json(left_out)) = &self.left_out {
            left_out.put_back(&mut body, &mut files);
        }
        (body, files)
    }
}

record! {
    /// A finished note as lists show it. [`Listed::COLUMNS`] selects one.
    #[derive(Clone, Debug)]
    pub struct Listed {
        pub id: NoteId,
        pub title: String,
        pub excerpt: String,
        pub tags: Json<Vec<String>>,
        pub finished_at: Time,
        pub share_channel: Option<ChannelId>,
    }
}

impl Listed {
    pub const COLUMNS: &str = "id, title, excerpt, tags, finished_at, share_channel";
}

/// A note's text, with what is derived from it.
#[derive(Clone, Debug)]
pub struct Writing {
    pub title: String,
    pub excerpt: String,
    pub tags: Vec<String>,
    pub files: Vec<File>,
    pub body: Markdown,
    /// Of the people whom it mentions.
    pub names: Names,
}

impl Writing {
    /// Refuses a note that is empty or too long.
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
        let title = match (body.title(&names), files.first()) {
            (title, Some(file)) if title.is_empty() => file.name.clone(),
            (title, _) => title,
        };
        Self {
            title,
            excerpt: body.excerpt(&names, EXCERPT_CHARS),
            tags: body.tags(),
            files,
            body,
            names,
        }
    }

    /// A title or tags that never came from the text, as from an imported file's name and folder,
    /// outlive an edit.
    pub(super) fn replacing(mut self, old: &Note, old_names: &Names) -> Self {
        let derived = old.body.title(old_names);
        // A title with a mention in it reads differently once that person has changed their name.
        let was_from_text = old.title == derived
            || derived != old.body.title(&Names::new())
            || !old.files.0.is_empty();
        let has_new_heading = self.body.as_str().starts_with("# ") && self.title != derived;
        if !was_from_text && !has_new_heading {
            self.title.clone_from(&old.title);
        }
        let in_old_text = old.body.tags();
        let kept: Vec<String> = old
            .tags
            .0
            .iter()
            .filter(|tag| !in_old_text.contains(tag) && !self.tags.contains(tag))
            .cloned()
            .collect();
        self.tags.extend(kept);
        self
    }
}
