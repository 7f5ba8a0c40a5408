//! What the features share: notes, posts and bookmarks, and the one rule of who may see them.

pub mod bookmarks;
pub mod entities;
pub mod notes;
pub mod posts;
pub mod visibility;
