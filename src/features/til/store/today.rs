//! All that the Today tab shows, in one round trip.
//!
//! No query runs more often. Each of its lists reads one range of the index `notes_by_author`.

use std::cmp::Reverse;

use sea_orm::{
    Iterable,
    sea_query::{Asterisk, ExprTrait, JoinType, Query, SelectStatement, UnionType},
};
use serde::{Deserialize, Serialize};

use super::{
    activity::{self, FinishingTimes, Span},
    parts,
};
use crate::{
    clock::Time,
    content::{
        entities::note::{Column, Entity},
        notes::{Listed, NoteId, State, store::TRASH_KEPT_FOR},
    },
    db::prelude::*,
    error::Result,
    ids::{ChannelId, Ts, UserId},
    workspace::{entities::preference, preferences},
};

const PAGE_SIZE: usize = 10;

/// Which page of each list is shown, counted from 0. It is the tab's state, as JSON.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Pages {
    pub notes: u16,
    pub drafts: u16,
    pub trash: u16,
}

pub struct Request<'a> {
    pub person: &'a UserId,
    pub pages: Pages,
    pub now: Time,
    /// The start of the person's day.
    pub day_start: Time,
    /// The start of the activity grid.
    pub grid_start: Time,
}

pub struct Today {
    /// The notes that were finished today.
    pub notes: Page<Listed>,
    pub drafts: Page<Draft>,
    pub trash: Page<Trashed>,
    pub recent: FinishingTimes,
    pub preferences: preference::Model,
}

pub struct Page<T> {
    /// Newest first.
    pub items: Vec<T>,
    pub has_more: bool,
}

pub struct Draft {
    pub id: NoteId,
    pub excerpt: String,
    pub dm: ChannelId,
    pub thread_ts: Ts,
    pub created_at: Time,
    /// The time of deletion that a reminder announced.
    pub delete_at: Option<Time>,
}

pub struct Trashed {
    pub id: NoteId,
    pub excerpt: String,
    pub kept_until: Time,
}

/// A note in any of the three lists.
#[derive(FromQueryResult)]
struct NoteRow {
    id: NoteId,
    state: State,
    title: String,
    excerpt: String,
    tags: Json<Vec<String>>,
    /// The time that its list is ordered by: when it was finished, created or trashed.
    listed_at: Time,
    share_channel: Option<ChannelId>,
    dm: Option<ChannelId>,
    thread_ts: Option<Ts>,
    delete_at: Option<Time>,
}

/// The person's preferences, joined to each span of their recent notes. Either may be missing.
#[derive(FromQueryResult)]
struct PersonRow {
    #[sea_orm(nested)]
    preferences: Option<preference::Model>,
    #[sea_orm(nested)]
    span: Option<Span>,
}

pub async fn read(db: &Conn, request: &Request<'_>) -> Result<Today> {
    let lists = select_lists(request).read_as::<NoteRow>();
    let person = select_person(request).read_as::<PersonRow>();
    let (mut notes, person) = db.fetch_both("read Today", lists, person).await?;

    // A union keeps no order.
    notes.sort_by_key(|note| Reverse((note.listed_at, note.id)));
    let chosen = person.first().and_then(|row| row.preferences.clone());
    Ok(Today {
        notes: take_page(&mut notes, State::Done, NoteRow::into_listed),
        drafts: take_page(&mut notes, State::Draft, NoteRow::into_draft),
        trash: take_page(&mut notes, State::Trashed, NoteRow::into_trashed),
        recent: FinishingTimes::of_recent(person.into_iter().filter_map(|row| row.span)),
        preferences: chosen.unwrap_or_else(|| preferences::defaults(request.person)),
    })
}

fn select_lists(request: &Request) -> SelectStatement {
    let Request { person, pages, .. } = request;
    let mut notes = select_page(person, State::Done, Column::FinishedAt, pages.notes);
    notes.and_where(Column::FinishedAt.gte(request.day_start));
    let drafts = select_page(person, State::Draft, Column::CreatedAt, pages.drafts);
    let mut trash = select_page(person, State::Trashed, Column::DroppedAt, pages.trash);
    trash.and_where(Column::DroppedAt.gte(request.now - TRASH_KEPT_FOR));

    // SQLite allows a LIMIT in a member of a union only within a subquery.
    let wrap = |page| {
        let mut all = Query::select();
        all.column(Asterisk).from_subquery(page, "page");
        all
    };
    wrap(notes)
        .union(UnionType::All, wrap(drafts))
        .union(UnionType::All, wrap(trash))
        .take()
}

/// Selects a page of [`NoteRow`]s and one row more, which tells that there is another page.
fn select_page(person: &UserId, state: State, listed_at: Column, page: u16) -> SelectStatement {
    let excerpt = match state {
        State::Done => col(Column::Excerpt),
        _ => parts::first_excerpt(),
    };
    let skipped = u64::from(page) * PAGE_SIZE as u64;
    Entity::find()
        .select_only()
        .columns([Column::Id, Column::State, Column::Title, Column::Tags])
        .columns([Column::ShareChannel, Column::Dm, Column::ThreadTs])
        .column(Column::DeleteAt)
        .expr_as(excerpt, "excerpt")
        .expr_as(col(listed_at), "listed_at")
        .filter(Column::Author.eq(person))
        .filter(is(Column::State, state))
        .order_by_desc(listed_at)
        .order_by_desc(Column::Id)
        .limit(PAGE_SIZE as u64 + 1)
        .offset(skipped)
        .into_query()
}

/// Selects [`PersonRow`]s. Both parts are joined to a table of one row, so that either is read
/// without the other.
fn select_person(request: &Request) -> SelectStatement {
    let one_row = Query::select().expr_as(literal(1), "one").take();
    let spans = activity::recent_spans(request.person, request.grid_start);
    Query::select()
        .exprs(preference::Column::iter().map(col))
        .columns(Span::COLUMNS)
        .from_subquery(one_row, "one_row")
        .left_join(
            preference::Entity,
            col(preference::Column::Person).eq(request.person),
        )
        .join_subquery(JoinType::LeftJoin, spans, "spans", literal(true))
        .take()
}

/// Moves the rows of one list out of `rows`.
fn take_page<T>(rows: &mut Vec<NoteRow>, state: State, convert: fn(NoteRow) -> T) -> Page<T> {
    let of_state = rows.extract_if(.., |row| row.state == state);
    let mut items: Vec<T> = of_state.map(convert).collect();
    let has_more = items.len() > PAGE_SIZE;
    items.truncate(PAGE_SIZE);
    Page { items, has_more }
}

impl NoteRow {
    fn into_listed(self) -> Listed {
        Listed {
            id: self.id,
            title: self.title,
            excerpt: self.excerpt,
            tags: self.tags,
            finished_at: self.listed_at,
            share_channel: self.share_channel,
        }
    }

    fn into_draft(self) -> Draft {
        Draft {
            id: self.id,
            excerpt: self.excerpt,
            // Only finished notes can lack a thread.
            dm: self.dm.unwrap_or_default(),
            thread_ts: self.thread_ts.unwrap_or_default(),
            created_at: self.listed_at,
            delete_at: self.delete_at,
        }
    }

    fn into_trashed(self) -> Trashed {
        Trashed {
            id: self.id,
            excerpt: self.excerpt,
            kept_until: self.listed_at + TRASH_KEPT_FOR,
        }
    }
}
