// SHIM: the whole file.
pub use crate::content::{bookmarks::BookmarkId, posts::views::said_in};

pub fn place_for(typed: &str) -> crate::home::Place {
    crate::content::bookmarks::views::archive_tagged(typed.strip_prefix('#'))
}
