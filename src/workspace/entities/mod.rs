//! The tables that this module owns. Other stores may join them, and write none of them.

pub mod audit_line;
pub mod continuity;
pub mod day_off;
pub mod erasure;
pub mod installation;
pub mod lineage;
pub mod person;
pub mod pod;
pub mod preference;
pub mod set_aside_item;
pub mod setting;
