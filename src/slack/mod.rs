//! Talking to Slack: the Web API, Block Kit, and the one converter for people's text.

pub mod blocks;
mod client;
mod connector;
mod error;
mod inspect;
pub mod lenient;
pub mod markup;
mod message;
mod model;
mod page;
mod socket;
mod urls;

pub use blocks::Content;
pub use client::{HistoryRange, Posted, Slack, SlackResult, WhoAmI};
pub use connector::use_ring;
pub use error::SlackError;
pub use inspect::Inspection;
pub use message::{Message, Reaction};
pub use model::{CLOCK_MARGIN, Channel, File, User, time_of, ts_at};
pub use page::{Page, all_pages};
pub use urls::MAX_FILE_BYTES;
