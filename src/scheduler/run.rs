//! One occurrence, as its job sees it.

use std::fmt::Display;

use sea_orm::FromQueryResult;
use serde::Serialize;

use super::{Job, ScheduleName, schedule::catch_up_of, store::leases};
use crate::{
    clock::Time,
    db::{Commit, Tx, Write},
    error::Result,
    outbox::{self, Key, Message, Priority},
    workspace::Ctx,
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
pub struct RunId(i64);

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    sea_orm::DeriveValueType,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[sea_orm(value_type = "String")]
pub enum Status {
    Pending,
    Running,
    Succeeded,
    Failed,
    /// Too late, or overtaken by a later occurrence.
    Missed,
    /// By an admin's Skip next, or by a job with nothing to act on.
    Skipped,
}

impl Status {
    /// Adds one run that has ended with this status to the metrics.
    pub(super) fn count(self) {
        metrics::counter!("tilbot_runs_total", "status" => <&str>::from(self)).increment(1);
    }
}

/// A run whose lease this pod holds.
#[derive(Clone, Debug, FromQueryResult)]
pub struct Run {
    pub id: RunId,
    pub schedule: ScheduleName,
    pub scheduled_for: Time,
    pub(super) job: String,
    payload: String,
    catch_up: i64,
    pub(super) is_maintenance: bool,
    /// Run now asked for it.
    is_manual: bool,
    /// It may be the repeat of one that the database forgot in a failover or a restore.
    in_doubt: bool,
    pub(super) started_at: Time,
    /// It is an occurrence, and a later one of its schedule is waiting too.
    pub(super) overtaken: bool,
    /// How often it has been started, this time included.
    pub(super) attempt: i64,
    pub(super) failures: i64,
}

/// Proof that a run was recorded as finished.
#[must_use]
pub struct Done(pub(super) Status);

#[derive(Debug, thiserror::Error)]
#[error("another pod has taken over this run")]
pub(super) struct LeaseLost;

impl Run {
    pub(super) fn decode_job<J: Job>(&self) -> Result<J> {
        Ok(serde_json::from_str(&self.payload)?)
    }

    /// The end of its catch-up window.
    pub fn too_late_at(&self) -> Time {
        self.scheduled_for
            .checked_add_signed(catch_up_of(self.catch_up))
            .unwrap_or(Time::MAX_UTC)
    }

    /// Made of the schedule, the time and `recipient`, so that it is the same after a restore.
    pub fn key(&self, recipient: impl Display) -> Key {
        let millis = self.scheduled_for.timestamp_millis();
        let manual = if self.is_manual { "m" } else { "" };
        Key::new(
            "run",
            format_args!("{}:{millis}{manual}:{recipient}", self.schedule),
        )
    }

    /// Ties a message to this run, for its history and against a repeat.
    pub fn own(&self, message: Message) -> Message {
        message
            .priority(Priority::Scheduled)
            .of_run(self.id.0, self.in_doubt.then_some(self.scheduled_for))
    }

    /// Commits a step of the work as one [`Commit`]. If the lease is lost, it writes nothing and
    /// fails.
    pub async fn commit(&self, ctx: &Ctx, writes: impl IntoIterator<Item = Write>) -> Result<()> {
        let commit = Commit::new(leases::renew(self)).if_changed_all(writes);
        require_lease(outbox::commit(ctx, "commit a step of a run", commit).await?)
    }

    /// [`Run::commit`] for the last step, which is committed together with the success.
    pub async fn finish(&self, ctx: &Ctx, writes: impl IntoIterator<Item = Write>) -> Result<Done> {
        let commit = Commit::new(leases::succeed(self)).if_changed_all(writes);
        require_lease(outbox::commit(ctx, "finish a run", commit).await?)?;
        Ok(Done(Status::Succeeded))
    }

    /// Ends a run that had nothing to act on. Its history shows `reason`.
    pub async fn skip(&self, ctx: &Ctx, reason: &str) -> Result<Done> {
        let skip = leases::end(self, Status::Skipped, Some(reason));
        require_lease(ctx.db.execute("skip a run", skip).await? > 0)?;
        Ok(Done(Status::Skipped))
    }

    /// For more work than [`Run::commit`] takes. The run's row stays locked, so nobody takes over
    /// meanwhile.
    pub async fn transaction<T, F>(
        &self,
        ctx: &Ctx,
        doing: &'static str,
        work: impl Fn(Tx) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let work = &work;
        let fenced = |tx: Tx| async move {
            require_lease(
                tx.execute("renew a run's lease", leases::renew(self))
                    .await?
                    > 0,
            )?;
            work(tx).await
        };
        let outcome = ctx.db.transaction(doing, fenced).await?;
        outbox::wake(ctx);
        Ok(outcome)
    }

    /// [`Run::transaction`] for the last step, which is committed together with the success.
    pub async fn finish_with<F>(
        &self,
        ctx: &Ctx,
        doing: &'static str,
        work: impl Fn(Tx) -> F,
    ) -> Result<Done>
    where
        F: Future<Output = Result<()>>,
    {
        let work = &work;
        let finish = |tx: Tx| async move {
            work(tx.clone()).await?;
            require_lease(tx.execute("finish a run", leases::succeed(self)).await? > 0)
        };
        self.transaction(ctx, doing, finish).await?;
        Ok(Done(Status::Succeeded))
    }
}

/// A fenced write that changed no row shows that the lease is lost.
fn require_lease(changed: bool) -> Result<()> {
    if changed {
        Ok(())
    } else {
        Err(LeaseLost.into())
    }
}
