//! Notes can come and go as Markdown files: a folder on the command line, or a zip in Slack.
//!
//! A zip is handled by a job, so that the work outlives the pod that was asked.

pub mod export;
mod export_zip;
pub mod folder;
mod front_matter;
pub mod import;
mod import_zip;
pub mod naming;
pub mod note_file;
pub mod source;
mod store;
#[cfg(test)]
mod tests;
mod views;
pub mod zipped;

use super::Registry;
use crate::workspace::Role::Guest;

const EXPORT: &str = "transfer:export";

pub fn register(registry: &mut Registry) {
    registry.home_sections.buttons.push(views::export_button);
    registry.router.action(EXPORT, Guest, export_zip::request);
    registry.job(export_zip::export);
    registry.router.listen(import_zip::on_event);
    registry.job(import_zip::import);
}
