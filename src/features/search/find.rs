//! Running a search for one person.

use std::{cmp::Reverse, collections::HashSet};

use super::{
    Query,
    excerpt::Excerpt,
    index,
    rank::rank,
    terms::{self, searchable},
};
use crate::{
    clock::Time,
    db::{
        Json, Sql,
        search::{Match, first_entries, unindexed},
    },
    error::Result,
    features::{
        archive::BookmarkId,
        posts::{self, PostId},
        til::{self, Note, NoteId},
    },
    ids::{ChannelId, Ts, UserId},
    record,
    slack::{
        File,
        markup::{Markdown, Names},
    },
    sql,
    workspace::{Ctx, Person, Role, people},
};

pub const MAX_RESULTS: usize = 1000;
/// How many texts are read and ranked, unless more results than that are wanted.
const CANDIDATES: usize = 30;
/// Long texts match many queries, and reading them is most of a search's time. The candidates share
/// this much each, shortest first; those that do not fit are ranked by their opening.
const BYTES_A_CANDIDATE: usize = 12 * 1024;
/// A search reads this many texts of the backlog itself. If there are more, it indexes them first.
const MOST_UNINDEXED: usize = 30;
const OPENING: &str = "substr(text, 1, 2000)";

record! {
    /// A shared TIL has both a note and a post.
    #[derive(Debug)]
    pub struct Found {
        in_index: bool,
        /// Its row in the index, or else in the backlog.
        entry: i64,
        pub note: Option<NoteId>,
        pub post: Option<PostId>,
        pub bookmark: Option<BookmarkId>,
        pub author: Option<UserId>,
        /// If the bot has met them.
        pub author_name: Option<String>,
        pub at: Time,
        pub channel: Option<ChannelId>,
        ts: Option<Ts>,
        thread_ts: Option<Ts>,
        pub title: String,
        pub tags: Json<Vec<String>>,
        remark: String,
        files: Json<Vec<File>>,
        body: Markdown,
        /// False if `body` is only the opening.
        whole: bool,
    }
}

pub struct Hit {
    pub found: Found,
    pub excerpt: Excerpt,
    /// The message's address in Slack. A private note has none.
    pub link: Option<String>,
}

/// Whose things, besides their own, a person may find.
enum Reach {
    EveryTechChannel,
    Channels(Vec<ChannelId>),
}

impl Reach {
    async fn of(ctx: &Ctx, person: &Person) -> Self {
        match person.role {
            Role::Member | Role::Admin => Self::EveryTechChannel,
            // If Slack cannot say where they are, they still find their own things.
            Role::Guest => {
                Self::Channels(til::share::open_to(ctx, person).await.unwrap_or_default())
            }
            Role::Outsider => Self::Channels(Vec::new()),
        }
    }

    /// These terms only spare the reading of other people's private notes. The tables decide.
    fn audience(&self, person: &Person) -> Vec<String> {
        let shared = !matches!(self, Self::Channels(channels) if channels.is_empty());
        [terms::owned_by(&person.id.0)]
            .into_iter()
            .chain(shared.then(|| terms::SHARED.into()))
            .collect()
    }

    fn covers(&self, channel: &'static str) -> Sql {
        match self {
            Self::EveryTechChannel => sql!("TRUE"),
            Self::Channels(channels) => sql!("$1 IN $2", sql!(channel), Sql::list(channels)),
        }
    }

    /// For a query on `notes`.
    fn readable_note(&self, person: &Person) -> Sql {
        let shared = posts::channel_visible(sql!("notes.share_channel"));
        let covered = self.covers("notes.share_channel");
        sql!(
            "(notes.state = 'done' AND (notes.author = $1 OR ($2 AND $3)))",
            person.id,
            shared,
            covered
        )
    }
}

pub(super) async fn readable_note(ctx: &Ctx, person: &Person, id: NoteId) -> Result<Option<Note>> {
    let readable = Reach::of(ctx, person).await.readable_note(person);
    Ok(
        til::store::select(&ctx.db, sql!("id = $1 AND $2", id, readable))
            .await?
            .pop(),
    )
}

/// Best first.
pub async fn find(ctx: &Ctx, person: &Person, query: &Query, limit: usize) -> Result<Vec<Hit>> {
    let reach = Reach::of(ctx, person).await;
    let tiers = query.tiers(reach.audience(person));
    let candidates = candidates(person, &reach, &tiers, limit.clamp(CANDIDATES, MAX_RESULTS));
    let mut found: Vec<Found> = ctx.db.all(candidates.clone()).await?;
    if found.iter().filter(|found| !found.in_index).count() > MOST_UNINDEXED {
        index::catch_up(ctx).await?;
        found = ctx.db.all(candidates).await?;
    }
    let mentioned: Vec<UserId> = found
        .iter()
        .flat_map(|found| found.body.mentions())
        .collect();
    let names = people::known_names(ctx, &mentioned).await?;
    let (ctx, query, own) = (ctx.clone(), query.clone(), terms::owned_by(&person.id.0));
    let choose = move || {
        found.retain(|found| found.in_index || found.would_be_offered(&tiers, &own, &names));
        best(&ctx, &query, found, &names, limit)
    };
    Ok(tokio::task::spawn_blocking(choose).await?)
}

impl Found {
    fn would_be_offered(&self, tiers: &[Match], audience: &str, names: &Names) -> bool {
        let terms = match (self.bookmark, self.post) {
            // The post's own words are indexed with the post.
            (Some(_), Some(_)) => terms::of("", &[], &self.remark),
            _ => terms::of(
                &self.title,
                &self.tags.0,
                &searchable(&self.remark, &self.body, &self.files.0, names),
            ),
        };
        let terms = terms.split(' ').chain([audience]).collect();
        tiers.iter().any(|tier| tier.is_met_by(&terms))
    }
}

fn candidates(person: &Person, reach: &Reach, tiers: &[Match], most: usize) -> Sql {
    let readable_post = sql!("$1 AND $2", posts::visible(), reach.covers("posts.channel"));
    let allowed = sql!(
        "CASE WHEN entry.note IS NOT NULL THEN (SELECT $1 FROM notes WHERE notes.id = entry.note)
             WHEN entry.post IS NOT NULL THEN (SELECT $2 FROM posts WHERE posts.id = entry.post)
             ELSE (SELECT owner = $3 AND removed_at IS NULL FROM bookmarks WHERE bookmarks.id = entry.bookmark) END",
        reach.readable_note(person),
        readable_post,
        person.id
    );
    let hits = sql!(
        "SELECT id, note, post, bookmark, TRUE AS in_index FROM search_entries WHERE id IN ($1)
         UNION ALL SELECT * FROM (SELECT *, FALSE AS in_index FROM $4 AS entry WHERE $2 LIMIT $3) AS backlog",
        first_entries(tiers, &allowed, most as i64),
        allowed,
        MOST_UNINDEXED as i64 + 1,
        unindexed()
    );
    let found = sql!(
        "SELECT in_index, hit.id AS entry, notes.id AS note, kept.id AS bookmark,
             coalesce(posts.id, (SELECT id FROM posts copy
                 WHERE copy.channel = notes.share_channel AND copy.ts = notes.share_ts LIMIT 1)) AS post,
             coalesce(notes.author, posts.author, kept.author) AS author,
             coalesce(notes.finished_at, posts.posted_at, kept.saved_at) AS at,
             coalesce(notes.share_channel, posts.channel, kept.channel) AS channel,
             coalesce(notes.share_ts, posts.ts, kept.ts) AS ts, kept.thread_ts,
             coalesce(notes.title, posts.title, kept.title) AS title, coalesce(notes.tags, posts.tags, kept.tags) AS tags,
             coalesce(kept.remark, '') AS remark, coalesce(notes.files, '[]') AS files,
             coalesce(notes.body, posts.body, kept.body) AS text
         FROM ($1) AS hit LEFT JOIN bookmarks kept ON kept.id = hit.bookmark
             LEFT JOIN posts ON posts.id = coalesce(hit.post, kept.post) AND $2
             LEFT JOIN notes ON notes.id = coalesce(hit.note, posts.note)",
        hits,
        readable_post
    );
    sql!(
        "SELECT in_index, entry, note, bookmark, post, author, at, channel, ts, thread_ts, title, tags, remark, files,
             whole, (SELECT name FROM people WHERE people.id = author) AS author_name,
             CASE WHEN whole THEN text ELSE $3 END AS body
         FROM (SELECT *, NOT in_index OR sum(octet_length(text))
                 OVER (PARTITION BY in_index ORDER BY octet_length(text), entry) <= $2 AS whole
             FROM ($1) AS found) AS measured",
        found,
        (most * BYTES_A_CANDIDATE) as i64,
        sql!(OPENING)
    )
}

fn best(ctx: &Ctx, query: &Query, found: Vec<Found>, names: &Names, limit: usize) -> Vec<Hit> {
    let ranked = |found: Found| {
        let text = searchable(&found.remark, &found.body, &found.files.0, names);
        Some((
            rank(query, &found.title, &found.tags.0, &text, found.whole)?,
            found,
        ))
    };
    let mut ranked: Vec<_> = found.into_iter().filter_map(ranked).collect();
    ranked
        .sort_by_key(|((rank, _), found)| Reverse((*rank, found.at, !found.in_index, found.entry)));
    // A text that changed while it was being indexed is in the backlog too.
    let mut seen = HashSet::new();
    ranked.retain(|(_, found)| seen.insert((found.note, found.post, found.bookmark)));
    let hits = ranked.into_iter().map(|((_, excerpt), found)| {
        let place = found.channel.as_ref().zip(found.ts.as_ref());
        let link = place.map(|(channel, ts)| {
            ctx.identity
                .permalink(channel, ts, found.thread_ts.as_ref())
        });
        Hit {
            found,
            excerpt,
            link,
        }
    });
    // A message can match both as a post and as a bookmark.
    let mut links = HashSet::new();
    hits.filter(|hit| {
        hit.link
            .as_ref()
            .is_none_or(|link| links.insert(link.clone()))
    })
    .take(limit)
    .collect()
}
