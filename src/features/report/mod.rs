//! Participation by month and channel, beside the period before. Only counted posts are in it,
//! never private notes.

mod page;
mod period;
mod tally;

pub use period::Period;
pub use tally::{Figures, Line, Report};

use super::{Registry, admin::Page};
use crate::{home, workspace::Role};

pub fn register(registry: &mut Registry) {
    registry
        .router
        .action(page::SEND_CSV, Role::Admin, page::send_csv);
    registry.admin_pages.push(Page {
        name: page::NAME,
        label: "admin-page-report",
        draw: home::draw_with(page::draw),
    });
}
