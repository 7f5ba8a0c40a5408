//! Faults, real networks and the browser. `scripts/test --all` runs these, one at a time.

mod browser;
mod friday;
#[path = "../support/mod.rs"]
mod support;

mod drops;
mod faults;
mod networks;
mod operations;
