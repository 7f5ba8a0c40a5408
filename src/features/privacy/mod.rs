//! Erasing everything that the bot holds on a person: their own choice, or an admin's once they have left.

mod handlers;
mod views;

use slack_morphism::SlackUserId;
pub use views::erase_button;

use super::{Registry, admin::Page};
use crate::{
    error::Result,
    home, outbox, sql,
    workspace::{Ctx, Role, audit::Actor, people},
};

const ERASE_SELF: &str = "privacy:erase";
const ERASE_OTHER: &str = "privacy:erase-other";

pub fn register(registry: &mut Registry) {
    registry.router.action(ERASE_SELF, Role::Guest, handlers::ask_self);
    registry.router.submission(ERASE_SELF, Role::Guest, handlers::erase_self);
    registry.router.action(ERASE_OTHER, Role::Admin, handlers::ask_other);
    registry.router.submission(ERASE_OTHER, Role::Admin, handlers::erase_other);
    registry.admin_pages.push(Page { name: "people", label: "privacy-page", draw: home::draw_with(handlers::page) });
}

/// All or nothing. What stays is their id, in the audit trail and in `erasures`, which keeps their old posts out.
pub async fn erase(ctx: &Ctx, actor: &Actor, person: &SlackUserId) -> Result<()> {
    let mut statements = vec![sql!(
        "INSERT INTO erasures (person, at) VALUES ($1, :now) ON CONFLICT (person) DO UPDATE SET at = excluded.at",
        person
    )];
    statements.extend(super::registry().erasers.iter().flat_map(|eraser| eraser(person)));
    statements.extend([
        home::forget(ctx, person).await,
        sql!("DELETE FROM outbox WHERE conversation = $1", person),
        sql!("DELETE FROM schedules WHERE kind = 'chore' AND payload LIKE $1", format!("%\"{person}\"%")),
        sql!("DELETE FROM preferences WHERE person = $1", person),
        actor.did("person erase", &person.0),
    ]);
    statements.extend(people::forget(ctx, person));
    let tx = ctx.db.begin().await?;
    for statement in statements {
        tx.run(statement).await?;
    }
    tx.commit().await?;
    outbox::wake(ctx);
    Ok(())
}
