//! The schedules that ship with the bot.

use chrono::TimeDelta;

use super::{
    Job, Kind, Plan,
    calendar::Timing,
    store::schedules::{self, NewSchedule},
};
use crate::{error::Result, workspace::Ctx};

/// How JSON spells a unit struct.
const NO_DATA: &str = "null";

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

    fn new(job: &'static str, kind: Kind, cron: &str, catch_up: TimeDelta) -> Self {
        let cron = cron.parse().expect("our own expressions are valid");
        let plan = Plan::new(Timing::Cron(cron), catch_up);
        Self { job, kind, plan }
    }
}

/// Creates those that are missing, and leaves the others as the admins have set them.
pub async fn ensure_schedules(ctx: &Ctx, defaults: &[DefaultSchedule]) -> Result<()> {
    // Reading first spares a read-only database the inserts.
    let names = defaults.iter().map(|default| default.job);
    let stored = schedules::existing_names(&ctx.db, names).await?;
    for default in defaults {
        if stored.iter().any(|name| name.as_str() == default.job) {
            continue;
        }
        let insert = schedules::insert(NewSchedule {
            name: default.job.into(),
            kind: default.kind,
            job: default.job,
            payload: NO_DATA.into(),
            plan: &default.plan,
            next_at: default.plan.next_after(ctx.now(), &ctx.settings()),
        });
        ctx.db.execute("add a default schedule", insert).await?;
    }
    Ok(())
}
