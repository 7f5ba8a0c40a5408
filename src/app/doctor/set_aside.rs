//! Names the items on which background work has given up.

use super::Report;
use crate::{db::Conn, workspace::set_aside};

const CHECK: &str = "set aside";
const MAX_NAMED: usize = 20;
const FIX: &str = "Other work goes on. Search the pods' logs at that time for the cause, and \
                   report it as a bug. A note or post is indexed again when it is edited.";

/// Needs a database with no pending migrations.
pub(super) async fn examine(db: &Conn, report: &mut Report) {
    let items = match set_aside::list(db).await {
        Ok(items) => items,
        Err(error) => {
            return report.warn(
                CHECK,
                format!("The list cannot be read: {error}"),
                "Run this again.",
            );
        }
    };
    if items.is_empty() {
        report.ok(CHECK, "Background work has set nothing aside.");
    }
    for aside in items.iter().take(MAX_NAMED) {
        let when = aside.set_aside_at.format("%F %R UTC");
        report.warn(
            CHECK,
            format!(
                "{} kept failing on {}, and set it aside at {when}.",
                aside.work, aside.item
            ),
            FIX,
        );
    }
    if items.len() > MAX_NAMED {
        let finding = format!("{} older items are set aside too.", items.len() - MAX_NAMED);
        report.warn(CHECK, finding, "The table set_aside lists them all.");
    }
}
