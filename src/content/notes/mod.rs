//! TIL notes: what one is, how it is stored, and the blocks that show it.
//!
//! A note is private until its author shares it, which posts a copy in a tech channel.

pub mod left_out;
mod note;
mod reading;
pub mod shared_copy;
pub mod sources;
pub mod store;
pub mod views;
mod writing;

pub use note::{Listed, Note, NoteId, State};
pub use writing::{MAX_NOTE_BYTES, Writing};

/// The action ids of the buttons that several features show.
pub mod action {
    pub const SAVE_TEXT: &str = "til:save-text";
    pub const OPEN: &str = "til:open";
    pub const SHARE: &str = "til:share";
    pub const MENU: &str = "til:menu";
    /// Opens any note that the person may read, where [`OPEN`] opens only their own.
    pub const READ: &str = "search:open";
}
