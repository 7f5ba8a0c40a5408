//! Copying a message for a bookmark.

use crate::{
    content::{bookmarks::MessageCopy, notes::Writing, posts::DIGEST_JOB},
    error::Result,
    outbox::Key,
    slack::{self, Message, markup::Markdown},
    workspace::{Ctx, people},
};

pub(super) async fn copy_of(ctx: &Ctx, message: &Message) -> Result<MessageCopy> {
    // A digest quotes posts that may be taken back later, so only its heading is copied.
    let body = if Key::on(ctx, message).is_some_and(|key| is_of_a_digest(&key)) {
        Markdown::from_mrkdwn(&message.text)
    } else {
        message.markdown()
    };
    let names = people::names(ctx, &body.mentions()).await?;
    Ok(MessageCopy {
        author: message.user.clone(),
        posted_at: slack::time_of(&message.ts).unwrap_or_else(|| ctx.now()),
        thread_ts: message.thread_ts.clone().filter(|root| *root != message.ts),
        version: message.version().clone(),
        writing: Writing::new(body, message.files.clone(), names),
    })
}

/// Whether this is the key of a digest's first message, or of one in its thread.
fn is_of_a_digest(key: &Key) -> bool {
    key.to_string()
        .trim_start_matches("part:")
        .starts_with(&format!("run:{DIGEST_JOB}:"))
}
