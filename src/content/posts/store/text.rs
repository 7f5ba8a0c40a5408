//! Writing the text of posts. Only [`save`] does that, and only [`tombstones`](super::tombstones)
//! drops it.

use std::cmp::Ordering;

use sea_orm::sea_query::ExprTrait;

use super::{id_or_first, is_live, is_replaceable};
use crate::{
    clock::Time,
    content::{
        entities::{
            note,
            post::{ActiveModel, Column, Entity},
            tech_channel,
        },
        posts::{Arrival, Origin, State},
        visibility::post_is_visible,
    },
    db::{Group, prelude::*},
    error::Result,
    ids::{ChannelId, Ts, UserId},
    slack::markup::Markdown,
    workspace::Ctx,
};

/// The group commit of events: posts that arrive together share one insert.
#[derive(Default)]
pub struct NewPosts(Group<Arrival>);

impl NewPosts {
    pub async fn save(&self, ctx: &Ctx, arrival: Arrival) -> Result<()> {
        let save_all = |arrivals| save(ctx, arrivals, Source::Event);
        self.0.join(arrival, save_all).await
    }
}

/// Where a message came from, which decides what it may overwrite. A newer version always wins.
#[derive(Clone, Copy)]
pub enum Source {
    /// It may be late, so the same version changes nothing.
    Event,
    /// The same version also brings back a post that went missing before the reading began.
    History { began: Time },
    /// The post's own row. The same version replaces it, unless it has gone missing meanwhile.
    Table,
}

impl Source {
    fn replaces_same_version(self) -> Expr {
        match self {
            Self::Event => literal(false),
            Self::History { began } => is_live().or(Column::StoredAt.lt(began)),
            Self::Table => is_live(),
        }
    }
}

/// Stores posts in one round trip. A post is left out if something newer is there, it is past the
/// retention period, its author was erased or its channel is closed.
pub async fn save(ctx: &Ctx, mut arrivals: Vec<Arrival>, source: Source) -> Result<()> {
    let cutoff = ctx.settings().post_retention.cutoff(ctx.now());
    arrivals.retain(|arrival| {
        matches!(arrival.origin, Origin::Shared(_)) || arrival.place.posted_at() >= cutoff
    });
    // Statements that lock rows in the same order cannot deadlock.
    arrivals.sort_by(by_place_then_newest);
    // A statement may write a row only once.
    arrivals.dedup_by(|a, b| a.place == b.place);
    ctx.db
        .execute("store posts", upsert(arrivals, source))
        .await?;
    Ok(())
}

fn by_place_then_newest(a: &Arrival, b: &Arrival) -> Ordering {
    a.place.cmp(&b.place).then(b.version.cmp(&a.version))
}

fn upsert(arrivals: Vec<Arrival>, source: Source) -> Write {
    let same_place = col(Column::Channel)
        .eq(given(Column::Channel))
        .and(col(Column::Ts).eq(given(Column::Ts)));
    let note_author = lookup(
        note::Column::Author,
        col(note::Column::Id).eq(given(Column::Note)),
    );
    let author = coalesce([given(Column::Author), note_author]);
    let insert = Insert::many(arrivals.into_iter().map(row))
        .set(Column::Id, id_or_first(same_place, given(Column::Id)))
        .set(Column::Author, author.clone())
        .set(Column::State, literal(State::Live))
        .set(Column::StoredAt, now())
        .only_if(author.clone().is_not_null())
        .only_if(channel_accepts_it())
        .on_conflict(&replace_if_newer(source));
    Write::from(insert).unless_erased_since(author, given(Column::PostedAt))
}

fn row(arrival: Arrival) -> ActiveModel {
    let (author, note) = match arrival.origin {
        Origin::Typed(author) => (Some(author), None),
        Origin::Shared(note) => (None, Some(note)),
    };
    ActiveModel {
        id: Set(arrival.place.first_id()),
        posted_at: Set(arrival.place.posted_at()),
        channel: Set(arrival.place.channel),
        ts: Set(arrival.place.ts),
        version: Set(arrival.version),
        author: Set(author),
        note: Set(note),
        counts: Set(arrival.counts),
        named: Set(arrival.named),
        title: Set(arrival.writing.title),
        excerpt: Set(arrival.writing.excerpt),
        tags: Set(Json(arrival.writing.tags)),
        body: Set(arrival.writing.body),
        file_names: Set(arrival.file_names),
        ..Default::default()
    }
}

/// A channel that has not been checked yet accepts posts, which stay hidden until it has been.
fn channel_accepts_it() -> Expr {
    use tech_channel::Column::{Channel, ClosedAt, Since};
    let is_its_channel = col(Channel).eq(given(Column::Channel));
    let refuses = ClosedAt
        .is_not_null()
        .or(col(Since).gt(given(Column::PostedAt)));
    exists(tech_channel::Entity, is_its_channel.and(refuses)).not()
}

fn replace_if_newer(source: Source) -> OnConflict {
    let is_newer = excluded(Column::Version).gt(col(Column::Version));
    let is_same = excluded(Column::Version).eq(col(Column::Version));
    OnConflict::column(Column::Id)
        .update_columns([
            Column::State,
            Column::StoredAt,
            Column::Version,
            Column::Author,
            Column::Note,
            Column::Counts,
            Column::Named,
            Column::Title,
            Column::Excerpt,
            Column::Tags,
            Column::Body,
            Column::FileNames,
        ])
        .action_and_where(is_replaceable())
        .action_and_where(is_newer.or(is_same.and(source.replaces_same_version())))
        .to_owned()
}

/// A post whose title and excerpt still show mentions by id.
#[derive(DerivePartialModel)]
#[sea_orm(entity = "Entity")]
pub struct Unnamed {
    pub channel: ChannelId,
    pub ts: Ts,
    pub posted_at: Time,
    pub version: Ts,
    pub author: UserId,
    pub counts: bool,
    pub body: Markdown,
    pub file_names: String,
}

/// A page of the visible ones, newest first. `before` is the time and ts of the last one on the
/// page before.
pub async fn unnamed(db: &Conn, before: Option<(Time, Ts)>, limit: u64) -> Result<Vec<Unnamed>> {
    let position = Expr::tuple([col(Column::PostedAt), col(Column::Ts)]);
    let is_older =
        before.map(|(posted_at, ts)| position.lt(Expr::tuple([posted_at.into(), ts.into()])));
    let page = Entity::find()
        .filter(col(Column::Named).not())
        .filter(Condition::all().add_option(is_older))
        .filter(post_is_visible())
        .order_by_desc(Column::PostedAt)
        .order_by_desc(Column::Ts)
        .limit(limit);
    db.fetch_all("find posts with unnamed mentions", page.read_partial())
        .await
}
