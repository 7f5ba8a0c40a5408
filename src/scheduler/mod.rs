//! Schedules that fire once across any number of pods. It knows no job by name.
//!
//! A *schedule* says when a [`Job`] runs. Each time that it names is an *occurrence*. Some pod
//! *claims* a due occurrence by recording it as a *run*, under the lock of the schedule's row. The
//! [`Runner`] of some pod then takes a *lease* on that run, and calls the job's handler. The job
//! writes through its [`Run`], which is *fenced*: once the lease is lost, it commits nothing.

mod attempt;
pub mod calendar;
mod claim;
mod defaults;
pub mod edit;
mod entities;
pub mod history;
mod job;
pub mod notices;
pub mod retraction;
mod run;
mod runner;
mod schedule;
mod store;

pub use defaults::{DefaultSchedule, ensure_schedules};
pub use edit::realign::realign;
pub use job::{Job, Jobs, defer, deferred, update_jobs};
pub use run::{Done, Run, RunId, Status};
pub use runner::Runner;
pub use schedule::{Kind, PartialPlan, Plan, Schedule, ScheduleId, ScheduleName};
pub use store::recovery::{interrupt_runs, record_success, skip_next};

use crate::workspace::Ctx;

/// Makes this pod look for due work now rather than at its next tick.
pub fn wake(ctx: &Ctx) {
    ctx.signals.scheduler.notify_one();
}
