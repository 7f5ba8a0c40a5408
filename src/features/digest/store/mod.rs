//! The digests that have been posted, and the posts that each one lists.

pub(super) mod cursors;
pub(super) mod posts;

use sea_orm::{Select, sea_query::ExprTrait};
use serde::{Deserialize, Serialize};

use super::{
    Edition,
    entities::{digest, entry},
    entry::Entry,
};
use crate::{
    clock::Time,
    db::prelude::*,
    error::{Error, Result},
    outbox::{self, Key, Subject},
    refusal,
};

/// The kind of subject that a digest's messages have in the outbox.
pub(super) const SUBJECT_KIND: &str = "digest";

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    derive_more::Display,
    derive_more::FromStr,
    sea_orm::DeriveValueType,
)]
pub struct DigestId(i64);

impl DigestId {
    pub(super) fn subject(self) -> Subject {
        Subject::new(SUBJECT_KIND, self)
    }

    /// The subject of the Markdown files that admins have asked for.
    pub(super) fn files_subject(self) -> Subject {
        Subject::new("digest-file", self)
    }
}

#[derive(FromQueryResult, Serialize)]
pub struct Digest {
    pub id: DigestId,
    pub starts_at: Time,
    pub ends_at: Time,
    /// How many posts it shows now.
    pub posts: i64,
    /// Whether its first message has reached Slack.
    pub delivered: bool,
    /// The key of its first message.
    #[serde(skip)]
    pub(super) message: Key,
    #[serde(skip)]
    revision: i64,
}

/// A post's line in a digest, as it was last drawn.
pub(super) type Listing = entry::Model;

/// One of a new digest's messages, with the posts that it lists.
pub(super) struct Page<'a> {
    pub key: Key,
    pub entries: &'a [Entry],
}

/// Newest first.
pub async fn list(db: &Conn, before: Option<DigestId>, limit: u64) -> Result<Vec<Digest>> {
    let newest = digests()
        .filter(digest::Column::Id.lt(before.unwrap_or(DigestId(i64::MAX))))
        .order_by_desc(digest::Column::Id)
        .limit(limit);
    db.fetch_all("list the digests", newest.read_as()).await
}

/// The digest with this id, or without one the latest.
pub async fn find(db: &Conn, id: Option<DigestId>) -> Result<Digest> {
    let Some(id) = id else {
        let latest = list(db, None, 1).await?.pop();
        return latest.ok_or_else(|| refusal!("digest-none-yet"));
    };
    let named = digests().filter(digest::Column::Id.eq(id));
    let found = db.fetch_optional("read a digest", named.read_as()).await?;
    found.ok_or_else(|| refusal!("digest-unknown", id = id.0))
}

/// Selects the fields of [`Digest`].
fn digests() -> Select<digest::Entity> {
    let shown_posts = entry::Entity::find()
        .select_only()
        .expr(col(entry::Column::Post).count())
        .filter(belongs_to_digest())
        .filter(col(entry::Column::Shown));
    digest::Entity::find()
        .expr_as(Expr::from(shown_posts.into_query()), "posts")
        .expr_as(outbox::is_sent(col(digest::Column::Message)), "delivered")
}

/// The id of the digest whose first message has this key.
pub(super) async fn find_by_message(db: &Conn, key: &Key) -> Result<Option<DigestId>> {
    let newest = digest::Entity::find()
        .select_only()
        .column(digest::Column::Id)
        .filter(digest::Column::Message.eq(key))
        .order_by_desc(digest::Column::Id)
        .limit(1);
    db.fetch_optional("find a message's digest", newest.read_tuple())
        .await
}

pub(super) async fn listings(db: &Conn, id: DigestId) -> Result<Vec<Listing>> {
    let listings = entry::Entity::find().filter(entry::Column::Digest.eq(id));
    db.fetch_all("read a digest's entries", listings).await
}

/// Records a new digest, which has at least one page.
///
/// It takes over the posts that earlier digests never delivered, so their parked messages are
/// cancelled.
pub(super) async fn add(tx: &Tx, edition: &Edition, pages: &[Page<'_>]) -> Result<DigestId> {
    tx.execute("cancel parked digests", cancel_parked()).await?;

    let first_message = &pages[0].key;
    let new_digest = digest::ActiveModel {
        message: Set(first_message.clone()),
        starts_at: Set(edition.starts_at),
        ends_at: Set(edition.ends_at),
        ..Default::default()
    };
    tx.execute("record a digest", Insert::one(new_digest))
        .await?;
    let id = find_by_message(tx, first_message).await?;
    let id = id.ok_or_else(|| Error::fault("a digest was gone as soon as it was recorded"))?;

    let listed = tx
        .execute("record a digest's entries", list_posts(id, edition, pages))
        .await?;
    if listed < edition.posts.len() as u64 {
        return Err(Error::fault(
            "an earlier digest was sent again while this one was being built",
        ));
    }

    // An earlier digest is left empty when this one has taken over all of its posts.
    let emptied =
        digest::Entity::delete_many().filter(exists(entry::Entity, belongs_to_digest()).not());
    tx.execute("delete emptied digests", emptied).await?;
    Ok(id)
}

/// Changes one row for each post, except for a post that an earlier digest delivers after all.
fn list_posts(id: DigestId, edition: &Edition, pages: &[Page<'_>]) -> Write {
    let mut listings = Vec::new();
    for page in pages {
        for Entry { post, .. } in page.entries {
            let position = listings.len() as i64;
            listings.push(entry::ActiveModel {
                post: Set(post.id),
                digest: Set(id),
                position: Set(position),
                message: Set(page.key.clone()),
                shown: Set(true),
                revision: Set(post.revision.clone()),
                honoured: Set(edition.honours(&post.author)),
                reactions: Set(Some(post.reactions)),
                replies: Set(Some(post.replies)),
            });
        }
    }
    let mut take_over = OnConflict::column(entry::Column::Post);
    take_over
        .update_columns([
            entry::Column::Digest,
            entry::Column::Position,
            entry::Column::Message,
            entry::Column::Shown,
            entry::Column::Revision,
            entry::Column::Honoured,
            entry::Column::Reactions,
            entry::Column::Replies,
        ])
        .action_and_where(is_undelivered());
    Insert::many(listings).on_conflict(&take_over).into()
}

/// Counts up a digest's revision. It changes no row if the digest was refreshed since it was read.
pub(super) fn advance_revision(as_read: &Digest) -> Write {
    digest::Entity::update_many()
        .col_expr(
            digest::Column::Revision,
            col(digest::Column::Revision).add(1_i64),
        )
        .filter(digest::Column::Id.eq(as_read.id))
        .filter(digest::Column::Revision.eq(as_read.revision))
        .into()
}

/// Records how each line is drawn now: as its entry in `edition`, or without one not at all.
pub(super) fn record_drawn<'a>(
    edition: &Edition,
    lines: impl IntoIterator<Item = (&'a Listing, Option<&'a Entry>)>,
) -> Write {
    let drawn = lines.into_iter().map(|(listing, shown)| {
        let post = shown.map(|shown| &shown.post);
        entry::ActiveModel {
            post: Set(listing.post),
            digest: Set(listing.digest),
            shown: Set(post.is_some()),
            revision: Set(post.map(|post| post.revision.clone()).unwrap_or_default()),
            honoured: Set(post.is_some_and(|post| edition.honours(&post.author))),
            ..Default::default()
        }
    });
    UpdateRows::by([entry::Column::Digest, entry::Column::Post], drawn).into()
}

/// Cancels the digest messages that are parked. Their posts go into the next digest.
pub(super) fn cancel_parked() -> Write {
    outbox::cancel_parked_posts(SUBJECT_KIND)
}

/// Forgets the posts of messages that never arrived, so that no later digest takes them over.
pub(super) fn forget_undelivered() -> Write {
    entry::Entity::delete_many().filter(is_undelivered()).into()
}

/// Whether an entry's message was parked, expired or cancelled.
fn is_undelivered() -> Expr {
    outbox::is_sent_or_pending(col(entry::Column::Message)).not()
}

fn belongs_to_digest() -> Expr {
    col(entry::Column::Digest).eq(col(digest::Column::Id))
}
