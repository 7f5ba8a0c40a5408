//! Import and export.

pub mod folder;
mod front_matter;
pub mod naming;
pub mod note_file;
pub mod source;
#[cfg(test)]
mod tests;
pub mod zipped;
