//! Keeping the index current, off the path of a request.
//!
//! Triggers take a changed text out of the index and put it in `search_backlog`, in the commit that
//! changes it. Pods work the backlog off, and a search reads whatever is still there, so no change
//! is ever missed or late.

use std::{collections::HashSet, time::Duration};

use tokio::{sync::Mutex, time::Instant};

use super::terms::{self, searchable};
use crate::{
    cells,
    db::{Json, Sql, Tx, search},
    error::Result,
    features::{archive::BookmarkId, posts::PostId, til::NoteId},
    ids::UserId,
    record,
    slack::{
        File,
        markup::{Markdown, Names},
    },
    sql,
    workspace::{
        Ctx, people,
        set_aside::{self, Item},
    },
};

const WORK: &str = "search indexing";
const TEXTS_AT_ONCE: i64 = 256;
const BYTES_AT_ONCE: i64 = 2 * 1024 * 1024;
const BETWEEN_LOOKS: Duration = Duration::from_secs(1);
/// A pod with requests in hand rests this many times as long as a batch took.
const REST_FACTOR: u32 = 4;

record! {
    /// A row of the backlog, with what its item says now. One that says nothing has no audience.
    struct Change {
        id: i64,
        note: Option<NoteId>,
        post: Option<PostId>,
        bookmark: Option<BookmarkId>,
        owner: Option<UserId>,
        shared: bool,
        title: String,
        tags: Json<Vec<String>>,
        remark: String,
        files: Json<Vec<File>>,
        body: Markdown,
        suspect: bool,
    }
}

record! {
    /// A row of the backlog, without the text that may be the trouble.
    struct Waiting {
        id: i64,
        name: String,
        suspect: bool,
    }
}

/// A pod works on one batch at a time, since all who ask would read the same one.
#[derive(Default)]
struct Turn(Mutex<Pace>);

#[derive(Default, PartialEq)]
enum Pace {
    /// Attempts are recorded. A pod starts so, because it may be replacing one that the oldest
    /// batch killed.
    #[default]
    Careful,
    /// The last batch went well.
    Quick,
}

pub(super) async fn keep_current(ctx: Ctx) {
    while ctx
        .stopping
        .run_until_cancelled(tokio::time::sleep(BETWEEN_LOOKS))
        .await
        .is_some()
    {
        if let Some(Err(error)) = ctx
            .stopping
            .run_until_cancelled(work_at_leisure(&ctx))
            .await
        {
            tracing::warn!(%error, "could not update the search index");
        }
    }
}

async fn work_at_leisure(ctx: &Ctx) -> Result<()> {
    let (mut started, mut wrote) = (Instant::now(), false);
    while work_off(ctx, i64::MAX).await? {
        if !ctx.work.is_empty() {
            tokio::time::sleep(BETWEEN_LOOKS.min(started.elapsed() * REST_FACTOR)).await;
        }
        (started, wrote) = (Instant::now(), true);
    }
    if wrote {
        ctx.db.run(search::tidy()).await?;
    }
    Ok(())
}

/// Indexes everything that is in the backlog now.
pub async fn catch_up(ctx: &Ctx) -> Result<()> {
    let newest: Option<i64> = ctx
        .db
        .value(sql!("SELECT max(id) FROM search_backlog"))
        .await?;
    while work_off(ctx, newest.unwrap_or_default()).await? {}
    Ok(())
}

/// Indexes the oldest changes up to `last`, and tells whether there were any.
async fn work_off(ctx: &Ctx, last: i64) -> Result<bool> {
    let turn = ctx.part::<Turn>();
    let mut pace = turn.0.lock().await;
    // Careful, unless this batch ends well.
    if std::mem::take(&mut *pace) == Pace::Quick {
        let changes: Vec<Change> = ctx.db.all(oldest_changes(0, last)).await?;
        if !changes.iter().any(|change| change.suspect) {
            let any = index(ctx, changes).await?;
            *pace = Pace::Quick;
            return Ok(any);
        }
    }
    let waiting: Vec<Waiting> = ctx.db.all(oldest_waiting(0, last)).await?;
    let Some(newest) = waiting.last() else {
        return Ok(false);
    };
    if waiting.iter().any(|row| row.suspect) {
        index_suspects(ctx, &waiting).await?;
        return Ok(true);
    }
    let items: Vec<Item> = waiting
        .iter()
        .map(|row| Item::new(WORK, &row.name))
        .collect();
    ctx.db.run(set_aside::begin(&items)).await?;
    while index_between(ctx, 0, newest.id).await? {}
    ctx.db.run(set_aside::clear(&items)).await?;
    *pace = Pace::Quick;
    Ok(true)
}

/// Indexes each on its own. One that is set aside leaves the backlog, or every search would read
/// it.
async fn index_suspects(ctx: &Ctx, waiting: &[Waiting]) -> Result<()> {
    let mut outcome = Ok(());
    for row in waiting.iter().filter(|row| row.suspect) {
        match set_aside::attempt(
            &ctx.db,
            &Item::new(WORK, &row.name),
            index_between(ctx, row.id, row.id),
        )
        .await
        {
            Ok(Some(_)) => {}
            Ok(None) => {
                ctx.db
                    .run(sql!(
                        "DELETE FROM search_backlog WHERE $1 = $2",
                        item_name(),
                        row.name
                    ))
                    .await?;
            }
            Err(error) => outcome = Err(error),
        }
    }
    outcome
}

async fn index_between(ctx: &Ctx, first: i64, last: i64) -> Result<bool> {
    index(ctx, ctx.db.all(oldest_changes(first, last)).await?).await
}

/// Tells whether there was anything to index.
async fn index(ctx: &Ctx, changes: Vec<Change>) -> Result<bool> {
    if changes.is_empty() {
        return Ok(false);
    }
    let mentioned: Vec<UserId> = changes
        .iter()
        .flat_map(|change| change.body.mentions())
        .collect();
    let names = people::known_names(ctx, &mentioned).await?;
    let read = move || {
        changes
            .into_iter()
            .map(|change| (change.terms(&names), change))
            .collect()
    };
    let mut read: Vec<(Option<String>, Change)> = tokio::task::spawn_blocking(read).await?;

    let tx = ctx.db.begin().await?;
    tx.run(search::take_turn()).await?;
    let ours = take(&tx, Sql::list(read.iter().map(|(_, change)| change.id))).await?;
    let mut seen = HashSet::new();
    read.retain(|(_, change)| {
        ours.contains(&change.id) && seen.insert((change.note, change.post, change.bookmark))
    });
    if !read.is_empty() {
        tx.run(sql!(
            "INSERT INTO search_entries (note, post, bookmark, terms)
             SELECT column1, column2, column3, $2 FROM $1 AS given WHERE column4 IS NOT NULL",
            Sql::table(read.iter().map(|(terms, change)| cells![
                change.note,
                change.post,
                change.bookmark,
                terms
            ])),
            search::stored_terms(sql!("column4"))
        ))
        .await?;
    }
    tx.commit().await?;
    Ok(true)
}

/// Takes rows out of the backlog, and returns those that were still there: another pod may have
/// read a newer text.
async fn take(tx: &Tx, ids: Sql) -> Result<Vec<i64>> {
    let entry = sql!(
        "coalesce((SELECT id FROM search_entries WHERE note = search_backlog.note),
             (SELECT id FROM search_entries WHERE post = search_backlog.post),
             (SELECT id FROM search_entries WHERE bookmark = search_backlog.bookmark))"
    );
    // A text that changed while a pod was reading it has the older terms. Waiting for whoever else
    // is dropping them could deadlock, so such a row is left for the next batch.
    let forget = sql!(
        "DELETE FROM search_entries WHERE id IN (
             SELECT id FROM search_entries WHERE id IN (SELECT $2 FROM search_backlog WHERE id IN $1) :lock_or_skip)",
        ids,
        entry
    );
    tx.run(forget).await?;
    tx.values(sql!(
        "DELETE FROM search_backlog WHERE id IN $1 AND $2 IS NULL RETURNING id",
        ids,
        entry
    ))
    .await
}

/// What a row of the backlog is about, as in `note 17`.
fn item_name() -> Sql {
    sql!(
        "coalesce('note ' || CAST(note AS TEXT), 'post ' || CAST(post AS TEXT), 'bookmark ' || CAST(bookmark AS TEXT))"
    )
}

fn oldest_waiting(first: i64, last: i64) -> Sql {
    sql!(
        "SELECT *, $4 AS name, $5 AS suspect FROM search_backlog WHERE id BETWEEN $1 AND $2 ORDER BY id LIMIT $3",
        first,
        last,
        TEXTS_AT_ONCE,
        item_name(),
        set_aside::is_suspect(WORK, item_name())
    )
}

fn oldest_changes(first: i64, last: i64) -> Sql {
    sql!(
        "SELECT * FROM (
             SELECT *, sum(octet_length(body)) OVER (ORDER BY id) - octet_length(body) AS bytes_before FROM (
                 SELECT change.id, change.note, change.post, change.bookmark, coalesce(notes.author, kept.owner) AS owner,
                     notes.share_channel IS NOT NULL OR posts.id IS NOT NULL AS shared,
                     coalesce(notes.title, posts.title, kept.title, '') AS title,
                     coalesce(notes.tags, posts.tags, kept.tags, '[]') AS tags, coalesce(kept.remark, '') AS remark,
                     coalesce(notes.files, '[]') AS files, coalesce(notes.body, posts.body, kept.body, '') AS body,
                     change.suspect
                 FROM ($1) AS change
                     LEFT JOIN notes ON notes.id = change.note AND notes.state = 'done'
                     LEFT JOIN posts ON posts.id = change.post AND posts.state = 'live' AND posts.note IS NULL
                     LEFT JOIN bookmarks kept ON kept.id = change.bookmark AND kept.removed_at IS NULL
             ) AS texts
         ) AS measured WHERE bytes_before < $2 ORDER BY id",
        oldest_waiting(first, last),
        BYTES_AT_ONCE
    )
}

impl Change {
    fn terms(&self, names: &Names) -> Option<String> {
        let owner = self.owner.as_ref().map(|owner| terms::owned_by(&owner.0));
        let audience: Vec<&str> = self
            .shared
            .then_some(terms::SHARED)
            .into_iter()
            .chain(owner.as_deref())
            .collect();
        let words = terms::of(
            &self.title,
            &self.tags.0,
            &searchable(&self.remark, &self.body, &self.files.0, names),
        );
        (!audience.is_empty() && !words.is_empty()).then(|| audience.join(" ") + &words)
    }
}
