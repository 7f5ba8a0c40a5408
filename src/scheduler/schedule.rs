//! A schedule's row, and what it means.

use chrono::TimeDelta;
use serde::Serialize;

use super::calendar::{Calendar, Cron, DaysOff, OnDaysOff, Timetable, Timing};
use crate::{
    clock::{Time, Zone},
    column,
    db::{Conn, Sql},
    error::{Error, Result},
    record, refusal, sql,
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
crate::column!(ScheduleId wraps i64);

#[derive(
    Clone,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    derive_more::Display,
    derive_more::From,
    sea_orm::DeriveValueType,
)]
#[from(String, &str)]
pub struct ScheduleName(String);
column!(ScheduleName wraps String);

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
    #[strum(serialize = "chore")]
    #[serde(rename = "chore")]
    Maintenance,
}

// SHIM
#[allow(non_upper_case_globals)]
impl Kind {
    pub const Chore: Self = Self::Maintenance;
}

column!(Kind as words);
column!(OnDaysOff as words);

/// When a schedule fires, and with what.
#[derive(Clone, Debug)]
pub struct Plan {
    pub timing: Timing,
    /// `None` follows the workspace's zone.
    pub zone: Option<Zone>,
    pub on_days_off: OnDaysOff,
    /// How late an occurrence may still run.
    pub catch_up: TimeDelta,
    /// JSON for the job.
    pub payload: String,
}

impl Plan {
    pub fn new(timing: Timing, catch_up: TimeDelta) -> Self {
        Self {
            timing,
            zone: None,
            on_days_off: OnDaysOff::Run,
            catch_up,
            payload: "null".into(),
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

    /// The values of the columns `cron, once_at, zone, on_days_off, catch_up, payload`.
    pub(super) fn columns(&self) -> Sql {
        let (cron, once_at) = match &self.timing {
            Timing::Cron(cron) => (Some(cron.to_string()), None),
            Timing::Once(time) => (None, Some(*time)),
        };
        sql!(
            "$1, $2, $3, $4, $5, $6",
            cron,
            once_at,
            self.zone,
            self.on_days_off,
            self.catch_up,
            self.payload
        )
    }
}

pub(super) fn days_off(settings: &Settings) -> DaysOff {
    settings.days_off.iter().copied().collect()
}

record! {
    /// The plan is kept as stored and parsed on demand, so that one corrupt row stops only itself.
    #[derive(Clone, Debug)]
    pub struct Schedule {
        pub id: ScheduleId,
        pub name: ScheduleName,
        kind: String,
        pub job: String,
        pub payload: String,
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
}

impl Schedule {
    /// All that admins see: built-in ones first, then by name.
    pub async fn list(db: &Conn) -> Result<Vec<Self>> {
        Self::select(db, sql!("kind <> 'chore' ORDER BY kind, name")).await
    }

    pub async fn named(db: &Conn, name: &ScheduleName) -> Result<Self> {
        let found = Self::select(db, sql!("name = $1 AND kind <> 'chore'", name))
            .await?
            .pop();
        found.ok_or_else(|| refusal!("schedule-unknown", name = name.as_str()))
    }

    /// The built-in schedule of `J`.
    pub async fn of<J: super::Job>(db: &Conn) -> Result<Self> {
        Self::named(db, &J::NAME.into()).await
    }

    /// `rest` follows `WHERE`.
    pub async fn select(db: &Conn, rest: Sql) -> Result<Vec<Self>> {
        db.all(sql!(
            "SELECT $1, payload FROM schedules WHERE $2",
            sql!(COLUMNS),
            rest
        ))
        .await
    }

    /// For locking many rows. A server that is stuck writing a long reply to a frozen pod is not
    /// idle, so it would never end the transaction.
    pub(super) async fn select_without_payload(db: &Conn, rest: Sql) -> Result<Vec<Self>> {
        db.all(sql!(
            "SELECT $1, '' AS payload FROM schedules WHERE $2",
            sql!(COLUMNS),
            rest
        ))
        .await
    }

    pub fn kind(&self) -> Kind {
        self.kind.parse().unwrap_or(Kind::Custom)
    }

    pub fn is_paused(&self, now: Time) -> bool {
        self.paused || self.paused_until.is_some_and(|until| until > now)
    }

    pub fn plan(&self) -> Result<Plan> {
        let timing = match (
            &self.cron,
            self.once_at.and_then(Time::from_timestamp_millis),
        ) {
            (Some(cron), _) => Timing::Cron(Cron::stored(cron)?),
            (None, Some(time)) => Timing::Once(time),
            (None, None) => return Err(Error::fault("it has no time")),
        };
        Ok(Plan {
            timing,
            zone: self.zone.as_deref().map(str::parse).transpose()?,
            on_days_off: self.on_days_off.parse()?,
            catch_up: TimeDelta::try_milliseconds(self.catch_up).unwrap_or(TimeDelta::zero()),
            payload: self.payload.clone(),
        })
    }

    /// The first time at or after `earliest` that it will really fire, as things stand.
    pub fn fires_from(&self, earliest: Time, settings: &Settings) -> Option<Time> {
        let plan = self.plan().ok()?;
        // After a retiming, the next time need not be one of the plan's.
        let next = Some(self.next_at?).filter(|next_at| *next_at >= earliest);
        let next =
            next.or_else(|| plan.next_after(earliest - TimeDelta::milliseconds(1), settings))?;
        if Some(next) == self.skip_at {
            plan.next_after(next, settings)
        } else {
            Some(next)
        }
    }
}

const COLUMNS: &str = "id, name, kind, job, cron, once_at, zone, on_days_off, catch_up, paused, paused_until, \
                       skip_at, next_at, broken, revision";
