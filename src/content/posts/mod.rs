//! Posts: the tech channels' messages, kept for search, the digest and the report.
//!
//! A post is a person's message outside any thread, or the bot's copy of a shared note. A post that
//! goes away leaves an empty row, its tombstone, so that a late event cannot bring it back.

mod arrival;
pub mod channels;
mod chatter;
pub mod history;
mod jobs;
mod post;
pub mod store;
pub mod views;

pub use arrival::{Arrival, Origin};
pub use jobs::{ContentWithdrawn, DIGEST_JOB, ExpirePosts, ReadInChannels};
pub use post::{Place, Post, PostId, State};
