//! The work that schedules can name.

use std::{collections::HashMap, sync::Arc};

use futures::{FutureExt, future::BoxFuture};
use serde::{Serialize, de::DeserializeOwned};

use super::{Done, Kind, Run, ScheduleId, ScheduleName, entities::schedule};
use crate::{clock::Time, db::prelude::*, error::Result, ids::UserId, workspace::Ctx};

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
        let decode_and_handle = move |ctx, run: Run| match run.payload() {
            Ok(job) => handler(ctx, run, job).boxed(),
            Err(error) => std::future::ready(Err(error)).boxed(),
        };
        let registered = Registered {
            handler: Arc::new(decode_and_handle),
            person_of: person_of::<J>,
        };
        self.0.insert(J::NAME, registered);
    }

    // SHIM
    pub fn add<F>(
        &mut self,
        name: &'static str,
        job: impl Fn(Ctx, Run) -> F + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<Done>> + Send + 'static,
    {
        let handler: Handler = Arc::new(move |ctx, run| job(ctx, run).boxed());
        let person_of = |_: &str| None;
        self.0.insert(name, Registered { handler, person_of });
    }

    /// Finds the deferred jobs that work for `person`, and returns the write that deletes them.
    ///
    /// Their runs go with them, so one that is under way commits nothing more. Call it outside any
    /// transaction, since it reads every deferred job.
    pub async fn deletion_for(&self, db: &Conn, person: &UserId) -> Result<Write> {
        use schedule::Column;
        let deferred = schedule::Entity::find()
            .select_only()
            .columns([Column::Id, Column::Job, Column::Payload])
            .filter(is(Column::Kind, Kind::Maintenance));
        let deferred: Vec<(ScheduleId, String, String)> = db
            .fetch_all("read the deferred jobs", deferred.read_tuple())
            .await?;
        let theirs = deferred.iter().filter_map(|(id, job, payload)| {
            let owner = (self.0.get(job.as_str())?.person_of)(payload)?;
            (owner == *person).then_some(*id)
        });
        Ok(schedule::Entity::delete_many()
            .filter(one_of(Column::Id, theirs))
            .into())
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }

    pub(super) fn handler(&self, name: &str) -> Handler {
        self.0[name].handler.clone()
    }
}

fn person_of<J: Job>(payload: &str) -> Option<UserId> {
    let job: J = serde_json::from_str(payload).ok()?;
    job.person().cloned()
}

/// The write that has `job` run once at `time` on some pod, whatever dies meanwhile.
///
/// The same name again replaces the time and the payload. Call [`wake`](super::wake) after the
/// commit.
pub fn defer<J: Job>(name: impl Into<ScheduleName>, job: &J, time: Time) -> Write {
    super::edit::defer(&name.into(), J::NAME, job, time).expect("payloads have string keys")
}

/// The job that was last deferred under `name`. It can be read until it is pruned, also after it
/// has run.
pub async fn deferred<J: Job>(db: &Conn, name: impl Into<ScheduleName>) -> Result<Option<J>> {
    use schedule::Column;
    let query = schedule::Entity::find()
        .select_only()
        .column(Column::Payload)
        .filter(Column::Name.eq(name.into()))
        .filter(Column::Job.eq(J::NAME));
    let payload: Option<String> = db
        .fetch_optional("read a deferred job", query.read_tuple())
        .await?;
    Ok(payload.as_deref().map(serde_json::from_str).transpose()?)
}
