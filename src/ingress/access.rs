//! Who is asking, and whether they may.

use super::Caller;
use crate::{
    error::Result,
    ids::TeamId,
    refusal,
    workspace::{Ctx, Person, Role, people},
};

/// The person behind a request for a route that needs the role `least`.
pub(super) async fn identify(ctx: &Ctx, caller: &Caller, least: Role) -> Result<Person> {
    let home_team_is_ours = caller
        .home_team
        .as_ref()
        .map(|team| ctx.identity.is_ours(team));
    // In an organisation, a member's home may be a sibling workspace; only Slack can tell.
    let is_foreign = home_team_is_ours == Some(false) && ctx.identity.enterprise.is_none();
    if is_foreign || !concerns_us(ctx, &caller.teams) {
        return Ok(people::stand_in(ctx, &caller.user, Role::Outsider));
    }
    // A route that is open to anyone is made for crowds, so it costs no query.
    if least == Role::Outsider && home_team_is_ours == Some(true) {
        let remembered = people::remembered(ctx, &caller.user);
        return Ok(remembered.unwrap_or_else(|| people::stand_in(ctx, &caller.user, Role::Guest)));
    }
    people::find(ctx, &caller.user).await
}

pub(super) fn authorise(person: &Person, least: Role) -> Result<()> {
    if person.role >= least {
        Ok(())
    } else if person.role == Role::Outsider {
        Err(refusal!("error-outsider"))
    } else if least == Role::Admin {
        Err(refusal!("error-admins-only"))
    } else {
        Err(refusal!("error-members-only"))
    }
}

/// Whether a request that names these workspaces and organisations is meant for this one.
pub(super) fn concerns_us(ctx: &Ctx, teams: &[TeamId]) -> bool {
    teams.is_empty() || teams.iter().any(|team| ctx.identity.is_ours(team))
}
