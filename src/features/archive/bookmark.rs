//! What a bookmark is.

use crate::{
    clock::Time,
    error::Result,
    features::{digest, til::Writing},
    ids::{Ts, UserId},
    outbox::Key,
    record,
    slack::{self, markup::Markdown},
    workspace::{Ctx, people},
};

pub const MAX_REMARK_CHARS: usize = 500;

pub use crate::content::bookmarks::BookmarkId;

record! {
    pub(super) struct Bookmark {
        pub id: BookmarkId,
        pub owner: UserId,
        pub remark: String,
    }
}

/// What a bookmark keeps of a message that is no post.
pub(super) struct MessageCopy {
    pub author: Option<UserId>,
    pub posted_at: Time,
    pub thread_ts: Option<Ts>,
    pub version: Ts,
    pub writing: Writing,
}

impl MessageCopy {
    pub async fn of(ctx: &Ctx, message: &slack::Message) -> Result<Self> {
        // A digest quotes posts that may be taken back later, so only its heading is copied.
        let is_digest = Key::on(ctx, message).is_some_and(|key| digest::is_its_message(&key));
        let body = if is_digest {
            Markdown::from_mrkdwn(&message.text)
        } else {
            message.markdown()
        };
        let names = people::names(ctx, &body.mentions()).await?;
        Ok(Self {
            author: message.user.clone(),
            posted_at: slack::time_of(&message.ts).unwrap_or_else(|| ctx.now()),
            thread_ts: message.thread_ts.clone().filter(|root| *root != message.ts),
            version: message.version().clone(),
            writing: Writing::new(body, message.files.clone(), names),
        })
    }
}
