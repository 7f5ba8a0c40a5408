//! Who people are, and what they may do.
//!
//! Slack is the source, but `users.info` allows only 100 calls a minute. So SQL keeps each person's
//! profile, and each pod caches the profiles that it has read.

mod admins;
mod cache;
mod names;
mod store;

use std::{collections::HashMap, time::Duration};

pub use admins::{admins, store_admins};
pub use cache::KnownBots;
pub(super) use cache::ProfileCache;
use chrono::TimeDelta;
pub use names::{known_names, name_of, names};
pub use store::{deactivated, demote_admins_except, stored_name};
use tracing::Instrument;

use super::{Ctx, entities::person::Model as Profile};
use crate::{
    clock::{Time, Zone},
    db::Write,
    error::{Error, Result},
    i18n::Locale,
    ids::UserId,
    refusal,
    slack::{self, SlackError},
};

/// Short, so that an admin's rights end within a minute even if no event says so.
const ADMIN_TRUSTED_FOR: TimeDelta = TimeDelta::seconds(45);
/// `user_change` events keep other people current; this covers an event that was lost.
const PROFILE_TRUSTED_FOR: TimeDelta = TimeDelta::hours(1);
/// While Slack cannot say who someone is, they stay a member for this long after it last did.
const UNCONFIRMED_TRUSTED_FOR: TimeDelta = TimeDelta::hours(24);
/// Leaves most of Slack's three seconds to the handler.
const LOOKUP_TIMEOUT: Duration = Duration::from_millis(1200);

/// Ordered by what each may do.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumString,
    sea_orm::DeriveValueType,
)]
#[strum(serialize_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum Role {
    /// From another workspace, as in a shared channel, or deactivated.
    Outsider,
    Guest,
    Member,
    Admin,
}

#[derive(Clone, Debug)]
pub struct Person {
    pub id: UserId,
    pub name: String,
    pub locale: Locale,
    pub zone: Zone,
    /// For this bot: `TILBOT_ADMINS` and the `admins` setting are applied.
    pub role: Role,
    pub active: bool,
    /// When the work for them began. Pass it to [`Write::unless_erased_since`], so that the work
    /// stores nothing if they are erased meanwhile.
    pub as_of: Time,
}

impl Person {
    /// Call this when a write changed less than expected, to tell the person if erasure is why.
    pub async fn refuse_if_erased(&self, ctx: &Ctx) -> Result<()> {
        if store::is_erased_since(&ctx.db, &self.id, self.as_of).await? {
            return Err(refusal!("privacy-not-saved"));
        }
        Ok(())
    }

    /// "Fri, Jan 8, 19:00", in their language and zone.
    pub fn moment(&self, time: Time) -> String {
        self.locale.moment(self.zone.local(time))
    }
}

/// The person behind a request. When Slack cannot say who they are, they soon have no more than a
/// guest's rights.
pub async fn find(ctx: &Ctx, id: &UserId) -> Result<Person> {
    find_as_of(ctx, id, ctx.now()).await
}

/// Like [`find`], for work that was asked for at an earlier time.
pub async fn find_as_of(ctx: &Ctx, id: &UserId, as_of: Time) -> Result<Person> {
    let cached = ctx.profiles.get(id, ctx.now());
    let person = match cached {
        Some(profile) if profile.is_fresh(ctx) => profile.to_person(ctx),
        _ => find_uncached(ctx, id, as_of).await?,
    };
    Ok(Person { as_of, ..person })
}

async fn find_uncached(ctx: &Ctx, id: &UserId, as_of: Time) -> Result<Person> {
    let stored = store::find(&ctx.db, id).await?;
    if let Some(profile) = stored.as_ref().filter(|profile| profile.is_fresh(ctx)) {
        ctx.profiles.insert(profile, ctx.now());
        return Ok(profile.to_person(ctx));
    }
    Ok(match ask_slack(ctx, id, as_of).await {
        Ok(person) => person,
        Err(error) if is_unknown_user(&error) => stand_in(ctx, id, Role::Outsider),
        Err(_) => match stored {
            Some(profile) => profile.to_unconfirmed_person(ctx),
            None => stand_in(ctx, id, Role::Guest),
        },
    })
}

/// Asks in a task of its own, so that an answer that is too late for this request is still stored
/// for the next.
async fn ask_slack(ctx: &Ctx, id: &UserId, as_of: Time) -> Result<Person> {
    let ctx = ctx.clone();
    let id = id.clone();
    let lookup = async move {
        let user = ctx.slack.user(&id).await?;
        store_as_of(&ctx, &user, as_of).await
    };
    let task = tokio::spawn(lookup.in_current_span());
    tokio::time::timeout(LOOKUP_TIMEOUT, task).await??
}

/// The person, if this pod has met them lately. Costs nothing, and is not for granting rights.
pub fn remembered(ctx: &Ctx, id: &UserId) -> Option<Person> {
    let profile = ctx.profiles.get(id, ctx.now())?;
    Some(profile.to_person(ctx))
}

/// Their language when this pod last met them, for when SQL cannot be asked.
pub fn last_locale(ctx: &Ctx, id: &UserId) -> Option<Locale> {
    ctx.profiles.last_locale(id)
}

/// Those of `ids` whom SQL knows, however old that knowledge is. Not for granting rights.
pub async fn known(ctx: &Ctx, ids: &[UserId]) -> Result<HashMap<UserId, Person>> {
    let profiles = store::find_many(&ctx.db, ids).await?;
    Ok(profiles
        .iter()
        .map(|profile| (profile.id.clone(), profile.to_person(ctx)))
        .collect())
}

/// Stores what Slack has just said about someone. Neither SQL nor this pod keeps someone who was
/// erased after `as_of`.
async fn store_as_of(ctx: &Ctx, user: &slack::User, as_of: Time) -> Result<Person> {
    let from_slack = Profile::from_slack(ctx, user);
    let Some(stored) = store::upsert(&ctx.db, &from_slack, as_of).await? else {
        return Ok(from_slack.to_person(ctx));
    };
    ctx.profiles.insert(&stored, ctx.now());
    Ok(stored.to_person(ctx))
}

/// Handles a `user_change` event.
pub async fn note_change(ctx: &Ctx, user: &slack::User) -> Result<()> {
    ctx.profiles.remove(&user.id);
    store::update_from_event(&ctx.db, &Profile::from_slack(ctx, user)).await
}

/// The writes that erase a person's profile. They are looked up afresh if they ever come back.
pub fn forget(ctx: &Ctx, id: &UserId) -> [Write; 2] {
    ctx.profiles.remove(id);
    [store::delete(id), store::announce_change()]
}

/// Someone of whom we know only the id.
pub fn stand_in(ctx: &Ctx, id: &UserId, role: Role) -> Person {
    let settings = ctx.settings();
    Person {
        id: id.clone(),
        name: id.0.clone(),
        locale: settings.locale,
        zone: settings.zone.clone(),
        role,
        active: true,
        as_of: ctx.now(),
    }
}

/// Their role before this bot's own list of admins is applied.
pub fn role_in_slack(ctx: &Ctx, user: &slack::User) -> Role {
    let other_teams = user
        .enterprise_user
        .iter()
        .flat_map(|enterprise| &enterprise.teams);
    let mut teams = user.team_id.iter().chain(other_teams);
    let is_ours = user.team_id.is_none() || teams.any(|team| ctx.identity.is_ours(team));
    match &user.flags {
        flags if flags.is_stranger || !is_ours => Role::Outsider,
        flags if flags.is_restricted || flags.is_ultra_restricted => Role::Guest,
        flags if flags.is_admin || flags.is_owner => Role::Admin,
        _ => Role::Member,
    }
}

pub fn is_unknown_user(error: &Error) -> bool {
    error
        .cause::<SlackError>()
        .is_some_and(|error| error.is_any(&["user_not_found", "user_not_visible"]))
}

impl Profile {
    fn from_slack(ctx: &Ctx, user: &slack::User) -> Self {
        Self {
            id: user.id.clone(),
            name: user.display_name().to_owned(),
            locale: user.locale.as_deref().map(Locale::from_slack),
            zone: user.tz.as_deref().and_then(|zone| zone.parse().ok()),
            role: role_in_slack(ctx, user),
            active: !user.flags.deleted,
            fetched_at: ctx.now(),
        }
    }

    fn is_fresh(&self, ctx: &Ctx) -> bool {
        let trusted_for = match self.role_in_bot(ctx) {
            Role::Admin => ADMIN_TRUSTED_FOR,
            _ => PROFILE_TRUSTED_FOR,
        };
        ctx.now() - self.fetched_at < trusted_for
    }

    fn role_in_bot(&self, ctx: &Ctx) -> Role {
        let settings = ctx.settings();
        let is_named = ctx.config.admins.contains(&self.id) || settings.admins.contains(&self.id);
        match self.role {
            role if role == Role::Outsider || !self.active => Role::Outsider,
            _ if is_named => Role::Admin,
            // The `admins` setting replaces the workspace's own admins.
            Role::Admin if !settings.admins.is_empty() => Role::Member,
            role => role,
        }
    }

    fn to_person(&self, ctx: &Ctx) -> Person {
        let settings = ctx.settings();
        Person {
            id: self.id.clone(),
            name: self.name.clone(),
            locale: self.locale.unwrap_or(settings.locale),
            zone: self.zone.clone().unwrap_or_else(|| settings.zone.clone()),
            role: self.role_in_bot(ctx),
            active: self.active,
            as_of: ctx.now(),
        }
    }

    /// For a stale profile that Slack has not confirmed. Its rights shrink as it ages.
    fn to_unconfirmed_person(&self, ctx: &Ctx) -> Person {
        let highest_role = if ctx.now() - self.fetched_at < UNCONFIRMED_TRUSTED_FOR {
            Role::Member
        } else {
            Role::Guest
        };
        let last_known = self.to_person(ctx);
        Person {
            role: last_known.role.min(highest_role),
            ..last_known
        }
    }
}
