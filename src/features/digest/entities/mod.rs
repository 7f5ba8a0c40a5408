//! The tables that this module owns.

pub mod cursor;
pub mod digest;
pub mod entry;
