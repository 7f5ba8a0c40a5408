//! Putting messages into the outbox.

use sea_orm::sea_query::ExprTrait;

use crate::{
    db::prelude::*,
    error::Result,
    outbox::{
        Message, State,
        entities::message::{ActiveModel, Column},
        message::Payload,
    },
};

/// How many messages [`enqueue_all`] puts into one statement.
const MESSAGES_PER_STATEMENT: usize = 256;

/// The write that queues messages, in order. A key that is already there is left alone.
pub fn enqueue(messages: impl IntoIterator<Item = Message>) -> Write {
    let rows: Vec<ActiveModel> = messages.into_iter().map(into_row).collect();
    // Each row is given the time of its erasure fence as `sent_at`, which is not stored: `given`
    // can carry only the table's own columns.
    let work_began = given(Column::SentAt);
    // A message without a fence names no person, so it takes no erasure lock.
    let person = Expr::case(
        work_began.clone().is_not_null(),
        given(Column::Conversation),
    );
    let insert = Insert::many(rows)
        .set(Column::SentAt, Expr::null())
        .set(Column::CreatedAt, now())
        .set(Column::DueAt, now())
        .on_conflict(OnConflict::column(Column::Key).do_nothing());
    Write::from(insert).unless_erased_since(person, work_began)
}

/// Queues a long list in several statements, usually inside a transaction.
pub async fn enqueue_all(db: &Conn, messages: Vec<Message>) -> Result<()> {
    let mut messages = messages.into_iter().peekable();
    while messages.peek().is_some() {
        let some = enqueue(messages.by_ref().take(MESSAGES_PER_STATEMENT));
        db.execute("queue messages", some).await?;
    }
    Ok(())
}

fn into_row(message: Message) -> ActiveModel {
    let state = match message.maybe_sent_since {
        Some(_) => State::Unsure,
        None => State::Queued,
    };
    ActiveModel {
        lane: Set(message.lane()),
        key: Set(message.key),
        op: Set(message.op),
        conversation: Set(message.to),
        channel: Set(message.channel),
        thread_ts: Set(message.thread),
        target: Set(message.target),
        payload: Set(Some(to_json(&message.payload))),
        attachment: Set(message.attachment),
        priority: Set(message.priority as i64),
        subject: Set(message.subject),
        run: Set(message.run),
        state: Set(state),
        expires_at: Set(message.expires_at),
        look_since: Set(message.maybe_sent_since),
        sent_at: Set(message.unless_erased_since),
        ..Default::default()
    }
}

fn to_json(payload: &Payload) -> String {
    serde_json::to_string(payload).expect("a payload has only string keys")
}
