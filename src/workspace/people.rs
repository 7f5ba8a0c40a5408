//! Who people are. Slack knows; SQL remembers, since `users.info` allows only 100 calls a minute.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicI64, Ordering},
    time::Duration,
};

use chrono::TimeDelta;
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use tracing::Instrument;

use super::Ctx;
use crate::{
    clock::{Time, Zone},
    column,
    db::{Sql, erasure},
    error::{Error, Result},
    i18n::Locale,
    ids::UserId,
    record, refusal,
    slack::{self, SlackError, markup::Names},
    sql,
};

/// How long a pod keeps a row in memory. A change empties every pod's memory at its next heartbeat.
const REMEMBERED_FOR: TimeDelta = TimeDelta::minutes(15);
/// So that rights end within a minute even if no event says so.
const ADMIN_TRUSTED_FOR: TimeDelta = TimeDelta::seconds(45);
/// `user_change` events keep other people current; this covers an event that was lost.
const PROFILE_TRUSTED_FOR: TimeDelta = TimeDelta::hours(1);
/// While Slack cannot say who someone is, they stay a member for this long after it last did.
const UNCONFIRMED_TRUSTED_FOR: TimeDelta = TimeDelta::hours(24);
/// Leaves most of Slack's three seconds to the handler.
const LOOKUP_TIMEOUT: Duration = Duration::from_millis(1200);
const MOST_REMEMBERED: usize = 5000;
/// Names that one note may ask Slack for. The rest are shown by id.
const MOST_LOOKUPS: usize = 20;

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
column!(Role as words);

#[derive(Clone, Debug)]
pub struct Person {
    pub id: UserId,
    pub name: String,
    pub locale: Locale,
    pub zone: Zone,
    /// For this bot: `TILBOT_ADMINS` and the `admins` setting are applied.
    pub role: Role,
    pub active: bool,
    /// When the work for them began. It writes nothing if they are erased after that.
    pub as_of: Time,
}

record! {
    /// A row of `people`. Its role is the one in Slack.
    #[derive(Clone)]
    struct Profile {
        id: UserId,
        name: String,
        locale: Option<Locale>,
        zone: Option<Zone>,
        role: Role,
        active: bool,
        fetched_at: Time,
    }
}

#[derive(Default)]
struct Memory(Mutex<HashMap<UserId, (Profile, Time)>>);

/// The count of changes to people that this pod's memory is up to.
#[derive(Default)]
struct SeenChanges(AtomicI64);

/// The person behind a request. When Slack cannot say who they are, they soon have no more than a
/// guest's rights.
pub async fn find(ctx: &Ctx, id: &UserId) -> Result<Person> {
    find_as_of(ctx, id, ctx.now()).await
}

/// The same for work that was asked for earlier.
pub async fn find_as_of(ctx: &Ctx, id: &UserId, as_of: Time) -> Result<Person> {
    if let Some(profile) = recall(ctx, id).filter(|profile| profile.is_fresh(ctx)) {
        return Ok(Person {
            as_of,
            ..profile.to_person(ctx)
        });
    }
    let person = match load(ctx, sql!("id = $1", id)).await?.pop() {
        Some(profile) if profile.is_fresh(ctx) => {
            remember(ctx, &profile);
            profile.to_person(ctx)
        }
        stored => confirm(ctx, id, stored, as_of).await,
    };
    Ok(Person { as_of, ..person })
}

/// Asks Slack, and falls back on what is stored.
async fn confirm(ctx: &Ctx, id: &UserId, stored: Option<Profile>, as_of: Time) -> Person {
    // In a task of its own, so that an answer that is too late for this request serves the next.
    let (pod, asked) = (ctx.clone(), id.clone());
    let lookup = async move { store_as_of(&pod, &pod.slack.user(&asked).await?, as_of).await };
    match (
        tokio::time::timeout(LOOKUP_TIMEOUT, tokio::spawn(lookup.in_current_span())).await,
        stored,
    ) {
        (Ok(Ok(Ok(person))), _) => person,
        (Ok(Ok(Err(error))), _) if is_unknown_user(&error) => stand_in(ctx, id, Role::Outsider),
        (_, None) => stand_in(ctx, id, Role::Guest),
        (_, Some(stored)) => {
            let most = if ctx.now() - stored.fetched_at < UNCONFIRMED_TRUSTED_FOR {
                Role::Member
            } else {
                Role::Guest
            };
            let last_known = stored.to_person(ctx);
            Person {
                role: last_known.role.min(most),
                ..last_known
            }
        }
    }
}

/// The person, if this pod has met them lately. Costs nothing, and is not for granting rights.
pub fn remembered(ctx: &Ctx, id: &UserId) -> Option<Person> {
    recall(ctx, id).map(|profile| profile.to_person(ctx))
}

fn recall(ctx: &Ctx, id: &UserId) -> Option<Profile> {
    let (profile, read_at) = ctx.part::<Memory>().0.lock().get(id).cloned()?;
    (ctx.now() - read_at < REMEMBERED_FOR).then_some(profile)
}

/// For the heartbeat, which reads how many changes there have been.
pub(super) fn follow_changes(ctx: &Ctx, changes: i64) {
    if ctx.part::<SeenChanges>().0.swap(changes, Ordering::Relaxed) != changes {
        ctx.part::<Memory>().0.lock().clear();
    }
}

fn announce_change() -> Sql {
    sql!("UPDATE installation SET people_revision = people_revision + 1 WHERE :changed")
}

/// Their language when this pod last met them, for when SQL cannot be asked.
pub fn last_locale(ctx: &Ctx, id: &UserId) -> Option<Locale> {
    ctx.part::<Memory>().0.lock().get(id)?.0.locale
}

/// Those of `ids` whom SQL knows, however old that knowledge is. Not for granting rights.
pub async fn known(ctx: &Ctx, ids: &[UserId]) -> Result<HashMap<UserId, Person>> {
    let mut people = HashMap::new();
    for ids in ids.chunks(1000) {
        let profiles = load(ctx, sql!("id IN $1", Sql::list(ids))).await?;
        people.extend(
            profiles
                .into_iter()
                .map(|profile| (profile.id.clone(), profile.to_person(ctx))),
        );
    }
    Ok(people)
}

/// The names of those whom SQL knows.
pub async fn known_names(ctx: &Ctx, ids: &[UserId]) -> Result<Names> {
    Ok(known(ctx, ids)
        .await?
        .into_iter()
        .map(|(id, person)| (id, person.name))
        .collect())
}

/// Names for the mentions in a note, quickly: someone whom Slack does not name in time is left out.
pub async fn names(ctx: &Ctx, ids: &[UserId]) -> Result<Names> {
    let names = known_names(ctx, ids).await?;
    let unknown: Vec<UserId> = ids
        .iter()
        .filter(|id| !names.contains_key(id))
        .take(MOST_LOOKUPS)
        .cloned()
        .collect();
    let look_up = |id: UserId| async move {
        name_of(ctx, &ctx.slack.user(&id).await?)
            .await
            .map(|name| (id, name))
    };
    let lookups = stream::iter(unknown)
        .map(look_up)
        .buffer_unordered(MOST_LOOKUPS);
    let found: Vec<Result<(UserId, String)>> = lookups
        .take_until(tokio::time::sleep(LOOKUP_TIMEOUT))
        .collect()
        .await;
    Ok(names
        .into_iter()
        .chain(found.into_iter().flatten())
        .collect())
}

/// For someone who is only mentioned. That stores them, unless they were erased.
pub async fn name_of(ctx: &Ctx, user: &slack::User) -> Result<String> {
    store_as_of(ctx, user, Time::UNIX_EPOCH).await?;
    Ok(user.display_name().to_owned())
}

pub async fn store(ctx: &Ctx, user: &slack::User) -> Result<Person> {
    store_as_of(ctx, user, ctx.now()).await
}

/// Neither SQL nor this pod keeps someone who was erased after `as_of`.
async fn store_as_of(ctx: &Ctx, user: &slack::User, as_of: Time) -> Result<Person> {
    let given = Profile {
        id: user.id.clone(),
        name: user.display_name().to_owned(),
        locale: user.locale.as_deref().map(Locale::from_slack),
        zone: user.tz.as_deref().and_then(|zone| zone.parse().ok()),
        role: role_in_slack(ctx, user),
        active: !user.flags.deleted,
        fetched_at: ctx.now(),
    };
    // Events carry no language, so a stored one is kept.
    let upsert = sql!(
        "INSERT INTO people (id, name, locale, zone, role, active, fetched_at) SELECT $1, $2, $3, $4, $5, $6, :now WHERE $7
         ON CONFLICT (id) DO UPDATE SET name = excluded.name, locale = coalesce(excluded.locale, people.locale),
             zone = excluded.zone, role = excluded.role, active = excluded.active, fetched_at = excluded.fetched_at
         RETURNING id, name, locale, zone, role, active, fetched_at",
        given.id,
        given.name,
        given.locale,
        given.zone,
        given.role,
        given.active,
        erasure::none_since(&given.id, as_of)
    );
    let stored: Option<Profile> = ctx.db.first(upsert).await?;
    Ok(stored
        .inspect(|stored| remember(ctx, stored))
        .unwrap_or(given)
        .to_person(ctx))
}

/// Handles `user_change`, which mostly reports a status that we do not keep. Events come out of
/// order, so the next request asks Slack again.
pub async fn note_change(ctx: &Ctx, user: &slack::User) -> Result<()> {
    ctx.part::<Memory>().0.lock().remove(&user.id);
    let changed = sql!(
        "UPDATE people SET fetched_at = 0, name = $2, active = $3, role = $4,
             locale = coalesce($5, locale), zone = coalesce($6, zone)
         WHERE id = $1 AND NOT coalesce((name, active, role, locale, zone) = ($2, $3, $4, $5, $6), FALSE)",
        user.id,
        user.display_name(),
        !user.flags.deleted,
        role_in_slack(ctx, user),
        user.locale.as_deref().map(Locale::from_slack),
        user.tz.as_deref().and_then(|zone| zone.parse::<Zone>().ok())
    );
    ctx.db
        .atomically(changed, [announce_change()])
        .await
        .map(drop)
}

/// For erasing a person. They are looked up afresh if they ever come back.
pub fn forget(ctx: &Ctx, id: &UserId) -> [Sql; 2] {
    ctx.part::<Memory>().0.lock().remove(id);
    [
        sql!("DELETE FROM people WHERE id = $1", id),
        announce_change(),
    ]
}

/// The admins to tell about trouble.
pub async fn admins(ctx: &Ctx) -> Result<Vec<Person>> {
    let named: Vec<UserId> = ctx
        .config
        .admins
        .iter()
        .chain(&ctx.settings().admins)
        .cloned()
        .collect();
    let profiles = load(ctx, sql!("role = 'admin' OR id IN $1", Sql::list(&named))).await?;
    let mut admins: Vec<Person> = profiles
        .iter()
        .map(|profile| profile.to_person(ctx))
        .collect();
    for id in named {
        if !admins.iter().any(|admin| admin.id == id) {
            admins.push(stand_in(ctx, &id, Role::Admin));
        }
    }
    admins.retain(|person| person.role == Role::Admin);
    Ok(admins)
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

pub fn role_in_slack(ctx: &Ctx, user: &slack::User) -> Role {
    let also_in = user
        .enterprise_user
        .iter()
        .flat_map(|enterprise| &enterprise.teams);
    let ours = user.team_id.is_none()
        || user
            .team_id
            .iter()
            .chain(also_in)
            .any(|team| ctx.identity.is_ours(team));
    match &user.flags {
        flags if flags.is_stranger || !ours => Role::Outsider,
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

async fn load(ctx: &Ctx, condition: Sql) -> Result<Vec<Profile>> {
    ctx.db
        .all(sql!(
            "SELECT id, name, locale, zone, role, active, fetched_at FROM people WHERE $1",
            condition
        ))
        .await
}

fn remember(ctx: &Ctx, profile: &Profile) {
    let memory = ctx.part::<Memory>();
    let mut memory = memory.0.lock();
    if memory.len() >= MOST_REMEMBERED {
        memory.clear();
    }
    memory.insert(profile.id.clone(), (profile.clone(), ctx.now()));
}

impl Profile {
    fn is_fresh(&self, ctx: &Ctx) -> bool {
        let trusted_for = if self.to_person(ctx).role == Role::Admin {
            ADMIN_TRUSTED_FOR
        } else {
            PROFILE_TRUSTED_FOR
        };
        ctx.now() - self.fetched_at < trusted_for
    }

    fn to_person(&self, ctx: &Ctx) -> Person {
        let settings = ctx.settings();
        let named = ctx.config.admins.contains(&self.id) || settings.admins.contains(&self.id);
        let role = match self.role {
            role if role == Role::Outsider || !self.active => Role::Outsider,
            _ if named => Role::Admin,
            Role::Admin if !settings.admins.is_empty() => Role::Member,
            role => role,
        };
        Person {
            id: self.id.clone(),
            name: self.name.clone(),
            locale: self.locale.unwrap_or(settings.locale),
            zone: self.zone.clone().unwrap_or_else(|| settings.zone.clone()),
            role,
            active: self.active,
            as_of: ctx.now(),
        }
    }
}

impl Person {
    /// The condition of every write that stores something of theirs.
    pub fn not_erased(&self) -> Sql {
        erasure::none_since(&self.id, self.as_of)
    }

    /// For telling why a write changed less than it might have.
    pub async fn refuse_if_erased(&self, ctx: &Ctx) -> Result<()> {
        if ctx.db.value(sql!("SELECT $1", self.not_erased())).await? {
            Ok(())
        } else {
            Err(refusal!("privacy-not-saved"))
        }
    }

    /// "Fri, Jan 8, 19:00", in their language and zone.
    pub fn moment(&self, time: Time) -> String {
        self.locale.moment(self.zone.local(time))
    }
}
