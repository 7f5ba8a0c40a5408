//! What an operator does: deploy, restart, upgrade, back up and restore.

mod deployment;
mod restore;
mod rollout;
mod upgrade;
