//! What a bookmark is.

use slack_morphism::{SlackTs, SlackUserId};

use crate::{
    db,
    error::Result,
    features::{posts::Place, til::Writing},
    record, slack,
    workspace::{Ctx, people},
};

pub const MAX_REMARK_CHARS: usize = 500;

crate::id! {
    pub struct BookmarkId(pub(super) i64);
}

impl BookmarkId {
    pub(super) fn of(owner: &SlackUserId, place: &Place) -> Self {
        Self(db::id_from(format_args!("{owner} {} {}", place.channel, place.ts)))
    }
}

record! {
    pub(super) struct Bookmark {
        pub id: BookmarkId,
        pub owner: SlackUserId,
        pub remark: String,
    }
}

/// What a bookmark keeps of a message that is no post.
pub(super) struct MessageCopy {
    pub author: Option<SlackUserId>,
    pub thread_ts: Option<SlackTs>,
    pub version: SlackTs,
    pub writing: Writing,
}

impl MessageCopy {
    pub async fn of(ctx: &Ctx, message: &slack::Message) -> Result<Self> {
        let body = message.markdown();
        let names = people::names(ctx, &body.mentions()).await?;
        Ok(Self {
            author: message.user.clone(),
            thread_ts: message.thread_ts.clone().filter(|root| *root != message.ts),
            version: message.version().clone(),
            writing: Writing::new(body, message.files.clone(), names),
        })
    }
}
