//! Notes can come and go as Markdown files: a folder on the command line, or a zip in Slack.

pub mod export;
pub mod folder;
mod front_matter;
mod handlers;
pub mod import;
pub mod naming;
pub mod note_file;
pub mod source;
#[cfg(test)]
mod tests;
mod views;
pub mod zipped;

pub use handlers::zips_in;
pub use views::export_button;

use super::Registry;
use crate::workspace::Role;

const EXPORT: &str = "transfer:export";
const IMPORT_JOB: &str = "import-zip";
const EXPORT_JOB: &str = "export-zip";

pub fn register(registry: &mut Registry) {
    registry
        .router
        .action(EXPORT, Role::Guest, handlers::request_export);
    registry.router.listen(handlers::receive_zip);
    registry.jobs.add(IMPORT_JOB, handlers::import_zip);
    registry.jobs.add(EXPORT_JOB, handlers::export_zip);
}
