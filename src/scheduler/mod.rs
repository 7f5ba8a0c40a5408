//! Schedules that fire once across any number of pods. It knows no job by name.
//!
//! [`claim`] turns due schedules into runs under the row's lock; [`runner`] does their work under a
//! lease.

pub mod calendar;
mod claim;
pub mod edit;
mod entities;
pub mod history;
mod job;
mod run;
mod runner;
mod schedule;

use std::{collections::HashMap, sync::Arc, time::Instant};

use futures::{FutureExt, future::BoxFuture};
pub use job::{Job, defer};
use parking_lot::Mutex;
pub use run::{Done, Run, RunId, Status, interrupt_runs};
pub use runner::run;
pub use schedule::{Kind, Plan, Schedule, ScheduleId, ScheduleName};
use tokio::sync::Notify;

use crate::{error::Result, workspace::Ctx};

type Handler = Arc<dyn Fn(Ctx, Run) -> BoxFuture<'static, Result<Done>> + Send + Sync>;

/// The work that schedules can name.
///
/// A job may be started again after any failure, and writes only through its [`Run`], which is
/// fenced.
#[derive(Clone, Default)]
pub struct Jobs(HashMap<&'static str, Handler>);

impl Jobs {
    pub fn add<F>(
        &mut self,
        name: &'static str,
        job: impl Fn(Ctx, Run) -> F + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<Done>> + Send + 'static,
    {
        self.0
            .insert(name, Arc::new(move |ctx, run| job(ctx, run).boxed()));
    }
}

#[derive(Default)]
struct Shared {
    wake: Notify,
    turned_at: Mutex<Option<Instant>>,
}

/// Makes this pod look for due work now rather than at its next tick.
pub fn wake(ctx: &Ctx) {
    ctx.part::<Shared>().wake.notify_one();
}

/// When this pod last looked for due work without a failure. Readiness goes by it.
pub fn last_turn(ctx: &Ctx) -> Option<Instant> {
    *ctx.part::<Shared>().turned_at.lock()
}
