//! One page of the archive, in one query that costs the same on any page.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::{
    clock::Time,
    db::{Json, Sql},
    error::Result,
    features::{posts, til::NoteId},
    ids::{ChannelId, Ts},
    record, sql,
    workspace::{Ctx, Person},
};

const PAGE: usize = 10;
/// One more than a page, which tells whether there is another. A literal keeps PostgreSQL from
/// planning each time.
const LIMIT: &str = "LIMIT 11";

/// A row's place in the list: its time in milliseconds, and its id.
pub(super) type Key = (i64, i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Notes,
    Bookmarks,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Cursor {
    Older(Key),
    Newer(Key),
}

/// The tab's state.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Choice {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<Cursor>,
    /// A search, whose results take the list's place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub words: Option<String>,
}

impl Choice {
    pub fn to_state(&self) -> String {
        serde_json::to_string(self).expect("it has no map")
    }
}

record! {
    /// A note if `note` is set, and otherwise a bookmark.
    pub(super) struct Line {
        pub id: i64,
        pub at: Time,
        pub note: Option<NoteId>,
        pub title: String,
        pub excerpt: String,
        pub tags: Json<Vec<String>>,
        pub channel: Option<ChannelId>,
        pub ts: Option<Ts>,
        pub thread_ts: Option<Ts>,
        pub remark: Option<String>,
        pub gone: bool,
        /// The shared note that a bookmark points to.
        pub shared: Option<NoteId>,
    }
}

impl Line {
    fn key(&self) -> Key {
        (self.at.timestamp_millis(), self.id)
    }
}

pub(super) struct Page {
    /// Newest first.
    pub lines: Vec<Line>,
    pub newer: Option<Cursor>,
    pub older: Option<Cursor>,
}

pub(super) async fn page(ctx: &Ctx, person: &Person, choice: &Choice) -> Result<Page> {
    let mut cursor = choice.cursor;
    let mut lines: Vec<Line> = ctx.db.all(query(ctx, person, choice, cursor)).await?;
    // Everything on this page has been removed.
    if lines.is_empty() && cursor.take().is_some() {
        lines = ctx.db.all(query(ctx, person, choice, None)).await?;
    }
    lines.sort_by_key(|line| Reverse(line.key()));
    let beyond = lines.len().saturating_sub(PAGE);
    let (has_newer, has_older) = if let Some(Cursor::Newer(_)) = cursor {
        lines.drain(..beyond);
        (beyond > 0, true)
    } else {
        lines.truncate(PAGE);
        (cursor.is_some(), beyond > 0)
    };
    let newer = lines
        .first()
        .filter(|_| has_newer)
        .map(|line| Cursor::Newer(line.key()));
    let older = lines
        .last()
        .filter(|_| has_older)
        .map(|line| Cursor::Older(line.key()));
    Ok(Page {
        lines,
        newer,
        older,
    })
}

fn query(ctx: &Ctx, person: &Person, choice: &Choice, cursor: Option<Cursor>) -> Sql {
    let tagged = |tags: &'static str| match &choice.tag {
        // LIKE ignores case on one engine only, and reads `_` and `%`.
        Some(tag) => sql!("AND replace($1, $2, '') <> $1", sql!(tags), Json(tag)),
        None => sql!(""),
    };
    let stretch = |at: &'static str, id: &'static str| {
        let (at, id, limit) = (sql!(at), sql!(id), sql!(LIMIT));
        match cursor {
            None => sql!("ORDER BY $1 DESC, $2 DESC $3", at, id, limit),
            Some(Cursor::Older(key)) => {
                sql!(
                    "AND ($1, $2) < ($4, $5) ORDER BY $1 DESC, $2 DESC $3",
                    at,
                    id,
                    limit,
                    key.0,
                    key.1
                )
            }
            Some(Cursor::Newer(key)) => sql!(
                "AND ($1, $2) > ($4, $5) ORDER BY $1, $2 $3",
                at,
                id,
                limit,
                key.0,
                key.1
            ),
        }
    };
    // With two upper bounds an index scan may start from the wrong one, so today's is left out
    // where it adds nothing.
    let today = person.zone.start_of(person.zone.date(ctx.now()));
    let before_today = match cursor {
        Some(Cursor::Older((at, _))) if at < today.timestamp_millis() => sql!(""),
        _ => sql!("AND finished_at < $1", today),
    };
    let notes = sql!(
        "SELECT * FROM (
             SELECT id, finished_at AS at, id AS note, title, excerpt, tags, share_channel AS channel,
                 CAST(NULL AS TEXT) AS ts, CAST(NULL AS TEXT) AS thread_ts, CAST(NULL AS TEXT) AS remark, FALSE AS gone,
                 CAST(NULL AS BIGINT) AS shared
             FROM notes WHERE author = $1 AND state = 'done' $2 $3 $4
         ) AS earlier",
        person.id,
        before_today,
        tagged("tags"),
        stretch("finished_at", "id")
    );
    let bookmarks = sql!(
        "SELECT * FROM (
             SELECT kept.id, saved_at AS at, CAST(NULL AS BIGINT) AS note,
                 coalesce(notes.title, posts.title, kept.title) AS title,
                 coalesce(notes.excerpt, posts.excerpt, kept.excerpt) AS excerpt,
                 coalesce(notes.tags, posts.tags, kept.tags) AS tags, kept.channel, kept.ts, kept.thread_ts, remark,
                 gone OR (kept.post IS NOT NULL AND posts.id IS NULL) AS gone, posts.note AS shared
             FROM bookmarks kept LEFT JOIN posts ON posts.id = kept.post AND $2 LEFT JOIN notes ON notes.id = posts.note
             WHERE owner = $1 AND removed_at IS NULL $3 $4
         ) AS bookmarked",
        person.id,
        posts::visible(),
        tagged("coalesce(notes.tags, posts.tags, kept.tags)"),
        stretch("saved_at", "kept.id")
    );
    match choice.kind {
        Some(Kind::Notes) => notes,
        Some(Kind::Bookmarks) => bookmarks,
        None => sql!("$1 UNION ALL $2", notes, bookmarks),
    }
}
