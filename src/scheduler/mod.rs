//! Schedules.

pub mod calendar;
