//! The work that schedules can name.

use futures::FutureExt;
use serde::{Serialize, de::DeserializeOwned};

use super::{Done, Jobs, Run, ScheduleName};
use crate::{clock::Time, db::Write, error::Result, ids::UserId, workspace::Ctx};

/// A kind of work, whose value is the payload that a schedule stores as JSON. A job without data is
/// a unit struct.
///
/// A job may be started again after any failure, and writes only through its [`Run`], which is
/// fenced.
pub trait Job: Serialize + DeserializeOwned + Send + 'static {
    /// Stored with each schedule, so a released name never changes.
    const NAME: &'static str;

    /// The person whom the job works for. Erasing them deletes it.
    fn person(&self) -> Option<&UserId> {
        None
    }
}

impl Jobs {
    pub fn register<J: Job, F>(
        &mut self,
        handler: impl Fn(Ctx, Run, J) -> F + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<Done>> + Send + 'static,
    {
        self.add(J::NAME, move |ctx, run| match run.payload() {
            Ok(job) => handler(ctx, run, job).boxed(),
            Err(error) => std::future::ready(Err(error)).boxed(),
        });
    }
}

/// The write that has `job` run once at `time` on some pod, whatever dies meanwhile.
///
/// The same name again replaces the time and the payload. Call [`wake`](super::wake) after the
/// commit.
pub fn defer<J: Job>(name: impl Into<ScheduleName>, job: &J, time: Time) -> Write {
    super::edit::defer(&name.into(), J::NAME, job, time).expect("payloads have string keys")
}
