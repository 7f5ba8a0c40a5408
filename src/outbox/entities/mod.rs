//! The tables that this module owns.

#![allow(dead_code, reason = "some tables are never read as whole models")]

pub mod budget;
pub mod message;
pub mod parking;
