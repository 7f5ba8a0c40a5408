//! Search by words: a derived, disposable index that knows nothing of SQL or Slack.
//!
//! A [`Writer`] cuts each [`Document`] into terms (`text`) and keeps them on disk (`index`). A
//! search goes:
//!
//! 1. `query` parses what was typed into words, phrases and filters.
//! 2. `corpus` narrows the index to the documents that the [`Viewer`] may see. Every later step,
//!    statistics included, reads only those. So an answer reveals nothing of the others, and is the
//!    same in every pod.
//! 3. `spelling` repairs the words that occur nowhere.
//! 4. `plan` makes a *clause* of each word: the *patterns* of terms that count as it, `thesaurus`
//!    included.
//! 5. `rank` scores the clauses with BM25F, and `excerpt` finds the same patterns in a hit's text.
//!
//! Search by [`meaning`] is a separate engine, whose hits are mixed with these.
//!
//! Everything here blocks, so call it from a blocking thread.

mod corpus;
mod document;
mod error;
mod excerpt;
mod find;
mod index;
pub mod meaning;
mod pattern;
mod plan;
mod query;
mod rank;
mod related;
mod spelling;
#[cfg(test)]
mod tests;
mod text;
mod thesaurus;

pub use document::{Audience, ChannelKey, Channels, Document, Filter, Key, PersonKey, Viewer};
pub use error::IndexError;
pub use excerpt::{Excerpt, Highlighter};
pub use find::{Hit, Matched, Request, Results};
pub use index::{Change, Reader, Snapshot, Writer};
pub use query::{Query, QueryError};
pub use spelling::Correction;
pub use thesaurus::{Thesaurus, ThesaurusError};
