//! The tables that this module owns.

pub mod home_state;
