//! The tables that this module owns.

pub mod retiming;
pub mod run;
pub mod schedule;
