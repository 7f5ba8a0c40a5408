//! Posts: the tech channels' messages, kept for search, the digest and the report.

mod jobs;
mod post;
pub mod store;
pub mod views;

pub use jobs::{ContentWithdrawn, DIGEST_JOB, ExpirePosts, ReadInChannels};
pub use post::{Place, Post, PostId, State};

pub use crate::features::posts::removal::unshare_deleted_copies; // SHIM
pub mod history {
    pub use crate::features::posts::reread::{name_mentions, names, since as read_since}; // SHIM
}
