//! Notes: their text, their drafts and their shared copies.
