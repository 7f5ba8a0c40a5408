//! A draft's parts: our copy of the messages in its thread.

use sea_orm::sea_query::ExprTrait;

use crate::{
    content::{
        entities::{
            draft_part::{ActiveModel, Column, Entity},
            note,
        },
        notes::NoteId,
    },
    db::prelude::*,
    error::Result,
    ids::{ChannelId, Ts, UserId},
    slack::{
        Message,
        markup::{Markdown, Names},
        time_of,
    },
};

const EXCERPT_CHARS: usize = 80;

/// Stores a message. An older version never overwrites a newer one, and nothing overwrites a
/// deletion.
pub fn save(note: NoteId, author: &UserId, dm: &ChannelId, message: &Message) -> Write {
    let body = message.markdown();
    let mut excerpt = body.excerpt(&Names::new(), EXCERPT_CHARS);
    if excerpt.is_empty()
        && let Some(file) = message.files.first()
    {
        excerpt.clone_from(&file.name);
    }
    let part = ActiveModel {
        dm: Set(dm.clone()),
        ts: Set(message.ts.clone()),
        note: Set(Some(note)),
        version: Set(message.version().clone()),
        excerpt: Set(excerpt),
        body: Set(body),
        ..Default::default()
    };
    let is_not_newer = col(Column::Version).lte(excluded(Column::Version));
    let upsert = Insert::one(part).on_conflict(
        OnConflict::columns([Column::Dm, Column::Ts])
            .update_columns([Column::Version, Column::Excerpt, Column::Body])
            .action_and_where(Column::GoneAt.is_null().and(is_not_newer)),
    );
    Write::from(upsert).unless_erased_since(author, time_of(&message.ts))
}

/// Records a message's deletion, even one that arrives before the message. Returns the draft that
/// lost a part by it, if one did, and its author.
pub async fn mark_gone(db: &Conn, dm: &ChannelId, ts: &Ts) -> Result<Option<(NoteId, UserId)>> {
    let deletion = ActiveModel {
        dm: Set(dm.clone()),
        ts: Set(ts.clone()),
        version: Set(ts.clone()),
        ..Default::default()
    };
    let upsert = Insert::one(deletion)
        .set(Column::GoneAt, now())
        .on_conflict(
            OnConflict::columns([Column::Dm, Column::Ts])
                .values(gone())
                .action_and_where(Column::GoneAt.is_null()),
        );
    let author = lookup(
        note::Column::Author,
        col(note::Column::Id).eq(col(Column::Note)),
    );
    let query = Write::from(upsert)
        .returning([col(Column::Note), author])
        .read_tuple();
    let part: Option<(Option<NoteId>, Option<UserId>)> =
        db.fetch_optional("delete a draft's part", query).await?;
    Ok(part.and_then(|(note, author)| note.zip(author)))
}

/// Makes a draft's parts agree with all of its `messages`, as they were just read from Slack.
pub async fn reconcile(
    db: &Conn,
    note: NoteId,
    author: &UserId,
    dm: &ChannelId,
    messages: &[Message],
) -> Result<()> {
    let is_present = one_of(Column::Ts, messages.iter().map(|message| &message.ts));
    let mut missing = Entity::update_many()
        .filter(Column::Note.eq(note))
        .filter(Column::GoneAt.is_null())
        .filter(is_present.not())
        .into_query();
    missing.values(gone());
    db.execute("delete a draft's parts", missing).await?;
    for message in messages {
        let part = save(note, author, dm, message);
        db.execute("save a draft's part", part).await?;
    }
    Ok(())
}

/// What a part's columns become when its message is deleted.
fn gone() -> [(Column, Expr); 3] {
    [
        (Column::GoneAt, now()),
        (Column::Excerpt, literal("")),
        (Column::Body, literal("")),
    ]
}

/// The text of each part that is still there, in order.
pub async fn bodies(db: &Conn, note: NoteId) -> Result<Vec<Markdown>> {
    let bodies = Entity::find()
        .select_only()
        .column(Column::Body)
        .filter(Column::Note.eq(note))
        .filter(Column::GoneAt.is_null())
        .order_by_asc(Column::Ts);
    db.fetch_all("read a draft's parts", bodies.read_tuple())
        .await
}

pub async fn body(db: &Conn, note: NoteId, ts: &Ts) -> Result<Option<Markdown>> {
    let body = select(Column::Body, Column::Note.eq(note).and(Column::Ts.eq(ts)));
    db.fetch_optional("read a draft's part", body.read_tuple())
        .await
}

/// In a query on `notes`, the draft's first words, or an empty text.
pub(super) fn first_excerpt() -> Expr {
    coalesce([of_first_part(Column::Excerpt), literal("")])
}

/// In a query on `notes`, the message that has the draft's first words.
pub(super) fn first_ts() -> Expr {
    of_first_part(Column::Ts)
}

fn of_first_part(column: Column) -> Expr {
    let has_words = Condition::all()
        .add(col(Column::Note).eq(col(note::Column::Id)))
        .add(Column::GoneAt.is_null())
        .add(col(Column::Excerpt).ne(literal("")));
    let mut first = select(column, has_words);
    first.order_by(Column::Ts, sea_orm::Order::Asc).limit(1);
    first.into()
}
