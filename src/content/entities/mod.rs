//! The tables that this module owns.

pub mod bookmark;
pub mod draft_part;
pub mod note;
pub mod post;
pub mod removed_note;
pub mod tech_channel;
