//! Every statement on the tables `schedules`, `runs` and `retimings`.

pub mod history;
pub mod jobs;
pub mod leases;
pub mod recovery;
pub mod retimings;
pub mod runs;
pub mod schedules;
