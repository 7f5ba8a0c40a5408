//! Search by meaning. It knows nothing of SQL or Slack, or of who may see what.
//!
//! 1. [`fetch`] downloads the model, and [`Model::load`] opens it.
//! 2. [`Model::embed_text`] gives an [`Embedding`]: a vector for each passage of
//!    a text. One pod computes it and stores its bytes.
//! 3. Every pod keeps a bit for each dimension in a [`VectorIndex`], which
//!    proposes the texts nearest to a [`Question`].
//! 4. [`mix`] ranks those and the hits by words, from their stored embeddings.
//!    [`related`] does so for the neighbours of a note.

mod embedding;
mod index;
mod model;
mod passages;
mod rank;
mod vector;

pub use embedding::Embedding;
pub use index::{CANDIDATES, VectorIndex};
pub use model::{Fetched, MODEL_NAME, Model, Progress, Text, fetch};
pub use rank::{FoundBy, Hit, Question, WordHit, mix, related};
pub use vector::Vector;
