//! Paging through a person's notes and bookmarks as one list, newest first.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::store::{self, ListedBookmark, Selection};
use crate::{
    content::notes::Listed,
    error::Result,
    workspace::{Ctx, Person},
};

const PAGE_SIZE: usize = 10;

/// A line's place in the list: its time in milliseconds, and its id.
pub(super) type Position = (i64, i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Notes,
    Bookmarks,
}

/// Names a page by the line that it follows or precedes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Cursor {
    Older(Position),
    Newer(Position),
}

/// The filters and the page that the person has chosen.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct TabState {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<Cursor>,
}

impl TabState {
    /// An unreadable state means the tab's start.
    pub fn decode(text: &str) -> Self {
        serde_json::from_str(text).unwrap_or_default()
    }

    pub fn encode(&self) -> String {
        serde_json::to_string(self).expect("it has no map")
    }
}

pub(super) enum Line {
    Note(Listed),
    Bookmark(ListedBookmark),
}

impl Line {
    pub fn tags(&self) -> &[String] {
        match self {
            Self::Note(note) => &note.tags.0,
            Self::Bookmark(bookmark) => &bookmark.tags.0,
        }
    }

    fn position(&self) -> Position {
        match self {
            Self::Note(note) => (note.finished_at.timestamp_millis(), note.id.into()),
            Self::Bookmark(bookmark) => (bookmark.saved_at.timestamp_millis(), bookmark.id.into()),
        }
    }
}

pub(super) struct Page {
    pub lines: Vec<Line>,
    pub newer: Option<Cursor>,
    pub older: Option<Cursor>,
}

pub(super) async fn page(ctx: &Ctx, person: &Person, state: &TabState) -> Result<Page> {
    let today = person.zone.start_of(person.zone.date(ctx.now()));
    let mut selection = Selection {
        owner: &person.id,
        kind: state.kind,
        tag: state.tag.as_deref(),
        // Today's notes have a tab of their own, but whoever asks for a tag wants all that has it.
        notes_before: state.tag.is_none().then_some(today),
        cursor: state.cursor,
        // One more than a page, which tells whether there is another.
        limit: PAGE_SIZE as u64 + 1,
    };
    let mut lines = store::lines(&ctx.db, &selection).await?;
    // If everything on the page has been removed, the first page takes its place.
    if lines.is_empty() && selection.cursor.is_some() {
        selection.cursor = None;
        lines = store::lines(&ctx.db, &selection).await?;
    }
    Ok(Page::nearest_to(selection.cursor, lines))
}

impl Page {
    fn nearest_to(cursor: Option<Cursor>, mut lines: Vec<Line>) -> Self {
        lines.sort_by_key(|line| Reverse(line.position()));
        let surplus = lines.len().saturating_sub(PAGE_SIZE);
        let has_newer;
        let has_older;
        if let Some(Cursor::Newer(_)) = cursor {
            lines.drain(..surplus);
            has_newer = surplus > 0;
            has_older = true;
        } else {
            lines.truncate(PAGE_SIZE);
            has_newer = cursor.is_some();
            has_older = surplus > 0;
        }
        let first = lines.first().map(Line::position);
        let last = lines.last().map(Line::position);
        Self {
            lines,
            newer: first.filter(|_| has_newer).map(Cursor::Newer),
            older: last.filter(|_| has_older).map(Cursor::Older),
        }
    }
}
