//! Participation by month and channel, beside the period before. Only counted posts are in it,
//! never private notes.

mod handlers;
mod period;
mod store;
mod tally;
mod views;

pub use period::Period;
pub use tally::{Figures, Line, Report};

use super::Registry;
use crate::{
    home::{self, admin::Page},
    workspace::Role,
};

const ADMIN_PAGE: &str = "report";
const SEND_CSV: &str = "report:csv";
const MONTHS_ON_PAGE: u32 = 6;
const MONTHS_IN_CSV: u32 = 12;

pub fn register(registry: &mut Registry) {
    registry
        .router
        .action(SEND_CSV, Role::Admin, handlers::send_csv);
    registry.admin_pages.push(Page {
        name: ADMIN_PAGE,
        label: "admin-page-report",
        draw: home::draw_with(handlers::admin_page),
    });
}
