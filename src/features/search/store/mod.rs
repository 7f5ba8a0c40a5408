//! Search's queries.

mod scope;
mod status;
mod synonyms;
mod texts;

pub use scope::{Channel, RemarkedPost, channels_and_remarks, people_named};
pub use status::{Epoch, Status, status};
pub use synonyms::{replace_synonyms, synonyms};
pub use texts::{
    Found, Text, found, ids_after, readable_note, remarked_bookmarks_of, select_readable, sizes,
    texts,
};
