//! A schedule's row, and what it means.

use chrono::TimeDelta;
use sea_orm::FromQueryResult;
use serde::Serialize;

use super::{
    Job,
    calendar::{Calendar, Cron, DaysOff, OnDaysOff, Timetable, Timing},
    store::schedules,
};
use crate::{
    clock::{Time, Zone},
    db::Conn,
    error::{Error, Result},
    refusal,
    workspace::Settings,
};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
    derive_more::Display,
    derive_more::FromStr,
    sea_orm::DeriveValueType,
)]
pub struct ScheduleId(i64);

#[derive(
    Clone,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    derive_more::Display,
    derive_more::From,
    derive_more::FromStr,
    sea_orm::DeriveValueType,
)]
#[from(String, &str)]
pub struct ScheduleName(String);

impl ScheduleName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    strum::Display,
    strum::EnumString,
    sea_orm::DeriveValueType,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
#[sea_orm(value_type = "String")]
pub enum Kind {
    /// Ships with the bot. Admins can pause and retime it.
    BuiltIn,
    /// An admin's own.
    Custom,
    /// The bot's upkeep and deferred work: hidden, never missed, and never queued behind itself.
    // "chore" is the name that 0.1.0 stores and prints.
    #[strum(serialize = "chore")]
    #[serde(rename = "chore")]
    Maintenance,
}

/// When a schedule fires.
#[derive(Clone, Debug)]
pub struct Plan {
    pub timing: Timing,
    /// `None` follows the workspace's zone.
    pub zone: Option<Zone>,
    pub on_days_off: OnDaysOff,
    /// How late an occurrence may still run.
    pub catch_up: TimeDelta,
}

impl Plan {
    pub fn new(timing: Timing, catch_up: TimeDelta) -> Self {
        Self {
            timing,
            zone: None,
            on_days_off: OnDaysOff::Run,
            catch_up,
        }
    }

    pub fn calendar(&self, settings: &Settings) -> Calendar {
        let zone = self.zone.as_ref().unwrap_or(&settings.zone).clone();
        Calendar {
            timing: self.timing.clone(),
            zone,
            on_days_off: self.on_days_off,
        }
    }

    pub(super) fn timetable<'a>(
        &self,
        settings: &Settings,
        days_off: &'a DaysOff,
    ) -> Timetable<'a> {
        Timetable {
            calendar: self.calendar(settings),
            days_off,
        }
    }

    pub fn next_after(&self, time: Time, settings: &Settings) -> Option<Time> {
        self.calendar(settings)
            .next_after(time, &days_off(settings))
    }
}

/// What can still be read of a plan whose row is corrupt.
pub struct PartialPlan {
    pub timing: Option<Timing>,
    pub zone: Option<Zone>,
    pub on_days_off: Option<OnDaysOff>,
    pub catch_up: TimeDelta,
}

pub(super) fn days_off(settings: &Settings) -> DaysOff {
    settings.days_off.iter().copied().collect()
}

/// Reads the column `catch_up`.
pub(super) fn catch_up_of(millis: i64) -> TimeDelta {
    TimeDelta::try_milliseconds(millis).unwrap_or_default()
}

/// The plan is kept as stored and parsed on demand, so that one corrupt row stops only itself.
#[derive(Clone, Debug, FromQueryResult)]
pub struct Schedule {
    pub id: ScheduleId,
    pub name: ScheduleName,
    kind: String,
    job: String,
    /// `None` where the scheduler reads many rows for their times alone.
    payload: Option<String>,
    cron: Option<String>,
    once_at: Option<i64>,
    zone: Option<String>,
    on_days_off: String,
    catch_up: i64,
    pub paused: bool,
    pub paused_until: Option<Time>,
    /// The occurrence that Skip next has set aside.
    pub skip_at: Option<Time>,
    pub next_at: Option<Time>,
    /// Why it cannot fire, if its row is corrupt.
    pub broken: Option<String>,
    pub(super) revision: i64,
}

/// These find only what admins see, and so no maintenance job.
impl Schedule {
    /// The built-in ones first, then by name.
    pub async fn list(db: &Conn) -> Result<Vec<Self>> {
        schedules::visible(db).await
    }

    /// By name.
    pub async fn list_built_in(db: &Conn) -> Result<Vec<Self>> {
        schedules::built_in(db).await
    }

    /// The admins' own by name, from the start or from behind `after`.
    pub async fn list_custom(
        db: &Conn,
        after: Option<&ScheduleName>,
        limit: u64,
    ) -> Result<Vec<Self>> {
        schedules::custom_after(db, after, limit).await
    }

    /// The admins' own, backwards from `before`.
    pub async fn list_custom_before(
        db: &Conn,
        before: &ScheduleName,
        limit: u64,
    ) -> Result<Vec<Self>> {
        schedules::custom_before(db, before, limit).await
    }

    pub async fn find(db: &Conn, name: &ScheduleName) -> Result<Option<Self>> {
        schedules::visible_named(db, name).await
    }

    /// Refuses a name that no schedule has.
    pub async fn named(db: &Conn, name: &ScheduleName) -> Result<Self> {
        Self::find(db, name).await?.ok_or_else(|| unknown(name))
    }

    /// The built-in schedule of `J`.
    pub async fn of<J: Job>(db: &Conn) -> Result<Self> {
        Self::named(db, &J::NAME.into()).await
    }
}

impl Schedule {
    pub fn kind(&self) -> Kind {
        self.kind.parse().unwrap_or(Kind::Custom)
    }

    /// Whether its job is a `J`.
    pub fn runs<J: Job>(&self) -> bool {
        self.job == J::NAME
    }

    /// `None` if its job is of another type, or cannot be read.
    pub fn job<J: Job>(&self) -> Option<J> {
        let payload = self.payload.as_ref().filter(|_| self.runs::<J>())?;
        serde_json::from_str(payload).ok()
    }

    pub fn is_paused(&self, now: Time) -> bool {
        self.paused || self.paused_until.is_some_and(|until| until > now)
    }

    /// Fails if the row is corrupt.
    pub fn plan(&self) -> Result<Plan> {
        Ok(Plan {
            timing: self.timing()?,
            zone: self.zone.as_deref().map(str::parse).transpose()?,
            on_days_off: self.on_days_off.parse()?,
            catch_up: catch_up_of(self.catch_up),
        })
    }

    /// The parts of the plan that are sound, from which an admin can repair the rest.
    pub fn partial_plan(&self) -> PartialPlan {
        PartialPlan {
            timing: self.timing().ok(),
            zone: self.zone.as_deref().and_then(|name| name.parse().ok()),
            on_days_off: self.on_days_off.parse().ok(),
            catch_up: catch_up_of(self.catch_up),
        }
    }

    fn timing(&self) -> Result<Timing> {
        if let Some(cron) = &self.cron {
            return Ok(Timing::Cron(Cron::stored(cron)?));
        }
        let time = self.once_at.and_then(Time::from_timestamp_millis);
        time.map(Timing::Once)
            .ok_or_else(|| Error::fault("it has no time"))
    }

    /// The first time at or after `earliest` that it will really fire, as things stand.
    pub fn fires_from(&self, earliest: Time, settings: &Settings) -> Option<Time> {
        let plan = self.plan().ok()?;
        // The stored time comes first: after a retiming, it need not be one of the plan's.
        let mut next = self.next_at?;
        if next < earliest {
            next = plan.next_after(just_before(earliest), settings)?;
        }
        if Some(next) == self.skip_at {
            plan.next_after(next, settings)
        } else {
            Some(next)
        }
    }
}

/// Turns a search for what is later than `time` into one that also finds `time`.
pub(super) fn just_before(time: Time) -> Time {
    time - TimeDelta::milliseconds(1)
}

pub(super) fn unknown(name: &ScheduleName) -> Error {
    refusal!("schedule-unknown", name = name.as_str())
}
