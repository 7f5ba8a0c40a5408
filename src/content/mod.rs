//! What the features share: notes, posts and bookmarks, and the one rule of who may see them.

pub mod entities;
pub mod notes;
