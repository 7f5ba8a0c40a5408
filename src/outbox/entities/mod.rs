//! The tables that this module owns.

pub mod budget;
pub mod message;
pub mod parking;
