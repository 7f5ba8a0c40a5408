//! Talking to Slack: the Web API, Block Kit, and the one converter for people's text.

pub mod blocks;
mod client;
mod connector;
mod error;
mod inspect;
pub mod markup;
mod model;
mod socket;
mod urls;

pub use blocks::Content;
pub use client::{Page, Posted, Slack, SlackResult, Stretch, WhoAmI, all_pages};
pub use connector::use_ring;
pub use error::SlackError;
pub use inspect::Inspection;
pub use model::{Channel, File, Message, Reaction, User, time_of, ts_at};
pub use urls::MAX_FILE_BYTES;

crate::column!(markup::Markdown as String, |text| text.as_str().replace('\0', ""), |text| Ok(markup::Markdown::new(
    text
)));
