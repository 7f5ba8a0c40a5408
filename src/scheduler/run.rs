//! One occurrence, as its job sees it.

use std::fmt::Display;

use chrono::TimeDelta;
use serde::{Serialize, de::DeserializeOwned};

use super::ScheduleName;
use crate::{
    clock::Time,
    column,
    db::{Sql, Tx},
    error::Result,
    outbox::{self, Key, Message, Priority},
    record, sql,
    workspace::Ctx,
};

pub(super) const LEASE: TimeDelta = TimeDelta::seconds(20);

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
crate::column!(RunId wraps i64);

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
column!(Status as words);

impl Status {
    pub(super) fn count(self) {
        metrics::counter!("tilbot_runs_total", "status" => <&str>::from(self)).increment(1);
    }
}

record! {
    #[derive(Clone, Debug)]
    pub struct Run {
        pub id: RunId,
        pub schedule: ScheduleName,
        pub scheduled_for: Time,
        pub(super) job: String,
        payload: String,
        catch_up: TimeDelta,
        pub(super) is_chore: bool,
        request: String,
        /// It may be the repeat of one that the database forgot in a failover or a restore.
        in_doubt: bool,
        pub(super) started_at: Time,
        /// It is an occurrence, and a later one of its schedule is waiting too.
        pub(super) overtaken: bool,
        pub(super) attempt: i64,
        pub(super) failures: i64,
    }
}

/// Proof that a run was recorded as finished.
#[must_use]
pub struct Done(pub(super) Status);

#[derive(Debug, thiserror::Error)]
#[error("another pod has taken over this run")]
pub(super) struct LeaseLost;

impl Run {
    pub fn payload<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(serde_json::from_str(&self.payload)?)
    }

    /// The end of its catch-up window.
    pub fn too_late_at(&self) -> Time {
        self.scheduled_for
            .checked_add_signed(self.catch_up)
            .unwrap_or(Time::MAX_UTC)
    }

    /// Made of the schedule, the time and `recipient`, so that it is the same after a restore.
    pub fn key(&self, recipient: impl Display) -> Key {
        let manual = if self.request.is_empty() { "" } else { "m" };
        Key::new(
            "run",
            format_args!(
                "{}:{}{manual}:{recipient}",
                self.schedule,
                self.scheduled_for.timestamp_millis()
            ),
        )
    }

    /// Ties a message to this run, for its history and against a repeat.
    pub fn own(&self, message: Message) -> Message {
        message
            .priority(Priority::Scheduled)
            .of_run(self.id.0, self.in_doubt.then_some(self.scheduled_for))
    }

    /// Commits a step of the work, unless the lease is lost. Guard each statement with `:changed`.
    pub async fn commit(&self, ctx: &Ctx, statements: impl IntoIterator<Item = Sql>) -> Result<()> {
        held(outbox::commit_legacy(ctx, self.renewal(), statements).await?)
    }

    /// Commits the last step and the success together. Guard each statement with `:changed`.
    pub async fn finish(
        &self,
        ctx: &Ctx,
        statements: impl IntoIterator<Item = Sql>,
    ) -> Result<Done> {
        held(outbox::commit_legacy(ctx, self.success(), statements).await?)
            .map(|()| Done(Status::Succeeded))
    }

    /// Ends a run that had nothing to act on. Its history shows `reason`.
    pub async fn skip(&self, ctx: &Ctx, reason: &str) -> Result<Done> {
        let skipped = self.fenced(sql!(
            "status = 'skipped', finished_at = :now, error = $1",
            reason
        ));
        held(ctx.db.run(skipped).await? > 0).map(|()| Done(Status::Skipped))
    }

    /// For more work than [`Run::commit`] takes. The run's row stays locked, so nobody takes over
    /// meanwhile.
    pub async fn begin(&self, ctx: &Ctx) -> Result<Tx> {
        let tx = ctx.db.begin().await?;
        held(tx.run(self.renewal()).await? > 0).map(|()| tx)
    }

    pub async fn finish_in(&self, ctx: &Ctx, tx: Tx) -> Result<Done> {
        held(tx.run(self.success()).await? > 0)?;
        tx.commit().await?;
        outbox::wake(ctx);
        Ok(Done(Status::Succeeded))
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
            held(tx.execute("renew a run's lease", self.renewal()).await? > 0)?;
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
            held(tx.execute("record a run's success", self.success()).await? > 0)
        };
        self.transaction(ctx, doing, finish).await?;
        Ok(Done(Status::Succeeded))
    }

    pub(super) fn renewal(&self) -> Sql {
        self.fenced(sql!("due_at = :now + $1", LEASE))
    }

    fn success(&self) -> Sql {
        self.fenced(sql!(
            "status = 'succeeded', finished_at = :now, error = NULL"
        ))
    }

    /// After a failover the id and the attempt may both come again, but not with the same start.
    pub(super) fn fenced(&self, change: Sql) -> Sql {
        sql!(
            "UPDATE runs SET $1 WHERE id = $2 AND attempt = $3 AND started_at = $4 AND status = 'running'",
            change,
            self.id,
            self.attempt,
            self.started_at
        )
    }
}

fn held(changed: bool) -> Result<()> {
    if changed {
        Ok(())
    } else {
        Err(LeaseLost.into())
    }
}
