//! The schedules that ship with the bot.

use chrono::TimeDelta;

use super::{Job, Kind, Plan, calendar::Timing, edit, entities::schedule};
use crate::{db::prelude::*, error::Result, workspace::Ctx};

/// A recurring schedule of a job without data. It has the job's name, and is created at start-up.
#[derive(Clone, Debug)]
pub struct DefaultSchedule {
    job: &'static str,
    kind: Kind,
    plan: Plan,
}

impl DefaultSchedule {
    /// One that admins can pause and retime. An occurrence may run up to `catch_up` late.
    pub fn built_in<J: Job>(cron: &str, catch_up: TimeDelta) -> Self {
        Self::new(J::NAME, Kind::BuiltIn, cron, catch_up)
    }

    /// One that admins do not see.
    pub fn maintenance<J: Job>(cron: &str) -> Self {
        Self::new(J::NAME, Kind::Maintenance, cron, TimeDelta::zero())
    }

    // SHIM: private once nothing registers a job by a string.
    pub fn new(job: &'static str, kind: Kind, cron: &str, catch_up: TimeDelta) -> Self {
        let cron = cron.parse().expect("our own expressions are valid");
        let plan = Plan::new(Timing::Cron(cron), catch_up);
        Self { job, kind, plan }
    }
}

/// Creates those that are missing, and leaves the others as the admins have set them.
pub async fn ensure_schedules(ctx: &Ctx, defaults: &[DefaultSchedule]) -> Result<()> {
    // Reading first spares a read-only database the inserts.
    let names = defaults.iter().map(|default| default.job);
    let stored = select(
        schedule::Column::Name,
        one_of(schedule::Column::Name, names),
    );
    let stored: Vec<String> = ctx
        .db
        .fetch_all("read the schedules' names", stored.read_tuple())
        .await?;
    for default in defaults {
        if stored.iter().all(|name| name != default.job) {
            edit::ensure(ctx, default.job, default.kind, &default.plan).await?;
        }
    }
    Ok(())
}
