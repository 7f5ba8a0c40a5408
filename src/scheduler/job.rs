//! The work that schedules can name.

use std::{collections::HashMap, sync::Arc};

use chrono::TimeDelta;
use futures::{FutureExt, future::BoxFuture};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    Done, Kind, Plan, Run, ScheduleName,
    calendar::Timing,
    store::{
        jobs::{self, StoredJob},
        schedules::{self, NewSchedule},
    },
};
use crate::{
    clock::Time,
    db::{Conn, Write},
    error::Result,
    ids::UserId,
    workspace::Ctx,
};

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

pub(super) type Handler = Arc<dyn Fn(Ctx, Run) -> BoxFuture<'static, Result<Done>> + Send + Sync>;

/// The types of job that this pod can run, each with its handler.
#[derive(Clone, Default)]
pub struct Jobs(HashMap<&'static str, Registered>);

#[derive(Clone)]
struct Registered {
    handler: Handler,
    /// Reads [`Job::person`] from a stored payload.
    person_of: fn(&str) -> Option<UserId>,
}

impl Jobs {
    pub fn register<J: Job, F>(
        &mut self,
        handler: impl Fn(Ctx, Run, J) -> F + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<Done>> + Send + 'static,
    {
        let decode_and_handle = move |ctx, run: Run| match run.decode_job() {
            Ok(job) => handler(ctx, run, job).boxed(),
            Err(error) => std::future::ready(Err(error)).boxed(),
        };
        let registered = Registered {
            handler: Arc::new(decode_and_handle),
            person_of: person_of::<J>,
        };
        self.0.insert(J::NAME, registered);
    }

    /// Finds the deferred jobs that work for `person`, and returns the write that deletes them.
    ///
    /// Their runs go with them, so one that is under way commits nothing more. Call it outside any
    /// transaction, since it reads every deferred job.
    pub async fn deletion_for(&self, db: &Conn, person: &UserId) -> Result<Write> {
        let deferred = jobs::maintenance(db).await?;
        let theirs = deferred
            .iter()
            .filter(|stored| self.person_of(stored).as_ref() == Some(person));
        Ok(schedules::delete(theirs.map(|stored| stored.id)))
    }

    fn person_of(&self, stored: &StoredJob) -> Option<UserId> {
        let registered = self.0.get(stored.job.as_str())?;
        (registered.person_of)(&stored.payload)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }

    /// `name` must be one of [`Jobs::names`].
    pub(super) fn handler(&self, name: &str) -> Handler {
        self.0[name].handler.clone()
    }
}

fn person_of<J: Job>(payload: &str) -> Option<UserId> {
    let job: J = serde_json::from_str(payload).ok()?;
    job.person().cloned()
}

pub(super) fn encode(job: &impl Job) -> String {
    serde_json::to_string(job).expect("a job's maps have texts as keys")
}

/// The write that has `job` run once at `time` on some pod, whatever dies meanwhile.
///
/// The same name again replaces the time and the payload. Call [`wake`](super::wake) after the
/// commit.
pub fn defer<J: Job>(name: impl Into<ScheduleName>, job: &J, time: Time) -> Write {
    schedules::upsert_one_off(NewSchedule {
        name: name.into(),
        kind: Kind::Maintenance,
        job: J::NAME,
        payload: encode(job),
        plan: &Plan::new(Timing::Once(time), TimeDelta::zero()),
        next_at: Some(time),
    })
}

/// The job that was last deferred under `name`. It can be read until it is pruned, also after it
/// has run.
pub async fn deferred<J: Job>(db: &Conn, name: impl Into<ScheduleName>) -> Result<Option<J>> {
    match jobs::named::<J>(db, name.into()).await? {
        Some(stored) => Ok(Some(serde_json::from_str(&stored.payload)?)),
        None => Ok(None),
    }
}

/// Replaces each stored job of type `J` for which `update` returns another. For a job that it has
/// returned, `update` must return `None`.
pub async fn update_jobs<J: Job>(db: &Conn, update: impl Fn(J) -> Option<J>) -> Result<()> {
    let updated = |stored: StoredJob| {
        let job = update(serde_json::from_str(&stored.payload).ok()?)?;
        Some(StoredJob {
            payload: encode(&job),
            ..stored
        })
    };
    // A schedule that fires or is edited between the read and the write is left for the next round.
    loop {
        let stored = jobs::of_type::<J>(db).await?;
        let changed: Vec<StoredJob> = stored.into_iter().filter_map(&updated).collect();
        let wanted = changed.len() as u64;
        if jobs::store_payloads(db, changed).await? == wanted {
            return Ok(());
        }
    }
}
