//! What the bot does for people.

pub mod drops;
pub mod transfer;
