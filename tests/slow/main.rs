//! Faults, real networks and the browser. `scripts/test --all` runs these, one at a time.

#[path = "../support/mod.rs"]
mod support;

mod faults;
