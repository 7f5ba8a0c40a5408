//! Creating and changing schedules. No change fires anything from the past.

pub(super) mod realign;
pub(super) mod retime;
mod snapshot;

pub use self::retime::{Effect, Notice, Retimed};
use self::snapshot::Snapshot;
use super::{
    Job, Kind, Plan, Schedule, ScheduleName, job,
    store::{
        retimings, runs,
        schedules::{self, NewSchedule},
    },
};
use crate::{
    clock::Time,
    db::{Commit, Tx},
    error::{Error, Result},
    outbox, refusal,
    workspace::{Ctx, audit::Actor},
};

/// A change is tried again when the schedule fires, or the settings change, between reading and
/// writing it.
const MAX_TRIES: usize = 8;

/// What an admin can do to a schedule.
#[derive(Clone, Debug)]
pub enum Change {
    /// Neither repeats nor loses an occurrence.
    Plan(Plan),
    /// Takes the plan's times as they come, whatever has or has not run.
    PlanFromNow(Plan),
    Pause,
    PauseUntil(Time),
    /// Ends a pause or, if there is none, takes back a Skip next.
    Resume,
    /// Only ends a pause, so that it is harmless twice.
    EndPause,
    SkipNext,
}

impl Change {
    /// The audit trail's word for it.
    fn action(&self) -> &'static str {
        match self {
            Self::Plan(_) | Self::PlanFromNow(_) => "schedule set",
            Self::Pause | Self::PauseUntil(_) => "schedule pause",
            Self::Resume | Self::EndPause => "schedule resume",
            Self::SkipNext => "schedule skip",
        }
    }
}

/// Adds an admin's own schedule. Fails if the name is taken or the plan never fires.
pub async fn add<J: Job>(
    ctx: &Ctx,
    actor: &Actor,
    name: &ScheduleName,
    job: &J,
    plan: &Plan,
) -> Result<()> {
    let next_at = plan
        .next_after(ctx.now(), &ctx.settings())
        .ok_or_else(never_fires)?;
    let insert = schedules::insert(NewSchedule {
        name: name.clone(),
        kind: Kind::Custom,
        job: J::NAME,
        payload: job::encode(job),
        plan,
        next_at: Some(next_at),
    });
    let commit = Commit::new(insert).if_changed(actor.did("schedule add", name.as_str()));
    if !ctx.db.commit("add a schedule", commit).await? {
        return Err(refusal!("schedule-name-taken", name = name.as_str()));
    }
    super::wake(ctx);
    Ok(())
}

/// Returns what the admin should hear of it.
pub async fn change(
    ctx: &Ctx,
    actor: &Actor,
    name: &ScheduleName,
    change: Change,
) -> Result<Vec<Notice>> {
    apply(ctx, actor, name, &change, None).await
}

/// [`change`], together with new data for the schedule's job, which must be a `J`.
pub async fn change_with_job<J: Job>(
    ctx: &Ctx,
    actor: &Actor,
    name: &ScheduleName,
    change: Change,
    job: &J,
) -> Result<Vec<Notice>> {
    apply(ctx, actor, name, &change, Some(&job::encode(job))).await
}

/// Holds no lock while it decides. Its write fails instead if what it read is out of date.
async fn apply(
    ctx: &Ctx,
    actor: &Actor,
    name: &ScheduleName,
    change: &Change,
    payload: Option<&str>,
) -> Result<Vec<Notice>> {
    for _ in 0..MAX_TRIES {
        let seen = Snapshot::read(ctx, name).await?;
        let update = seen.decide(change)?;
        let edit = schedules::edit(&seen.schedule, seen.settings.revision, update.edit, payload);
        let progress = update.retimed.as_ref().map(|retimed| &retimed.progress);
        let commit = Commit::new(edit)
            .if_changed(runs::insert(&update.runs))
            .if_changed(retimings::store(progress))
            .if_changed(actor.did(change.action(), name.as_str()));
        if ctx.db.commit("change a schedule", commit).await? {
            runs::count_ended(&update.runs);
            super::wake(ctx);
            return Ok(update
                .retimed
                .map(|retimed| retimed.notices)
                .unwrap_or_default());
        }
        ctx.reload_settings().await?;
    }
    Err(Error::fault("the schedule kept changing"))
}

/// What [`Change::Plan`] would do now.
pub async fn foresee(ctx: &Ctx, name: &ScheduleName, plan: &Plan) -> Result<Retimed> {
    Ok(Snapshot::read(ctx, name).await?.retimed(plan, false))
}

fn never_fires() -> Error {
    refusal!("schedule-never-fires")
}

/// Adds a run for this moment. The same `request`, as from a click delivered twice, adds one.
pub async fn run_now(ctx: &Ctx, actor: &Actor, name: &ScheduleName, request: &str) -> Result<()> {
    let schedule = Schedule::named(&ctx.db, name).await?;
    let commit = Commit::new(runs::insert_manual(schedule.id, request))
        .if_changed(actor.did("schedule run", name.as_str()));
    ctx.db.commit("run a schedule now", commit).await?;
    super::wake(ctx);
    Ok(())
}

/// Its history goes with it, and its messages that still wait are cancelled.
pub async fn remove(ctx: &Ctx, actor: &Actor, name: &ScheduleName) -> Result<()> {
    const DOING: &str = "remove a schedule";
    let schedule = Schedule::named(&ctx.db, name).await?;
    if schedule.kind() == Kind::BuiltIn {
        return Err(refusal!("schedule-built-in", name = name.as_str()));
    }
    // The first two wait for a pod that is claiming the schedule or queueing its message right now,
    // so that the retraction sees every message.
    let mut steps = vec![schedules::stop(schedule.id), runs::abort(schedule.id)];
    steps.extend(outbox::retract_unsent_of_runs(runs::ids_of(schedule.id)));
    steps.push(schedules::delete([schedule.id]));
    steps.push(actor.did("schedule remove", name.as_str()));

    let steps = &steps;
    let execute_steps = |tx: Tx| async move {
        for step in steps {
            tx.execute(DOING, step.clone()).await?;
        }
        Ok(())
    };
    ctx.db.transaction(DOING, execute_steps).await
}
