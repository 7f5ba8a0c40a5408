//! Erasing a person, in three steps.
//!
//! 1. One commit begins the erasure. From then on nothing is written for the person.
//! 2. Their rows are deleted in short transactions. Any pod can resume this after an interruption.
//! 3. What no transaction reaches is scrubbed: Redis, the search index and SQLite's files.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use crate::{
    content::posts::ContentWithdrawn,
    db::{self, Tx, Write},
    error::Result,
    features::{Reaction, Registry},
    home,
    ids::UserId,
    outbox,
    scheduler::{self, Done, Job, Jobs, Run},
    workspace::{Ctx, audit::Actor, erasures, people, preferences},
};

/// A transaction starts no further statement after this long, so that others never wait long for
/// its locks.
const TRANSACTION_BUDGET: Duration = Duration::from_millis(250);
/// Long enough for a writer that is waiting for SQLite to try again.
const PAUSE_BETWEEN_TRANSACTIONS: Duration = Duration::from_millis(110);

/// Erases what the features have registered that they hold on a person.
pub struct Erasure {
    erasers: Vec<fn(&UserId) -> Vec<Write>>,
    scrubbers: Vec<Reaction<Vec<UserId>>>,
    jobs: Jobs,
}

#[derive(Serialize, Deserialize)]
pub(super) struct CompleteErasures;

impl Job for CompleteErasures {
    const NAME: &'static str = "complete-erasures";
}

/// How far one transaction got.
enum Progress {
    /// This many of the deletions have nothing more to delete.
    Partial(usize),
    Finished,
}

impl Erasure {
    /// Every feature must have registered.
    pub fn new(registry: &Registry) -> Self {
        Self {
            erasers: registry.erasers.clone(),
            scrubbers: registry.scrubbers.clone(),
            jobs: registry.jobs.clone(),
        }
    }

    /// Only the person's id stays: in the audit trail, and in `erasures`, which keeps their old
    /// posts from being read in again.
    pub async fn erase(&self, ctx: &Ctx, actor: &Actor, person: &UserId) -> Result<()> {
        self.begin(ctx, actor, person).await?;
        self.complete(ctx, person).await
    }

    pub(super) async fn begin(&self, ctx: &Ctx, actor: &Actor, person: &UserId) -> Result<()> {
        let work = |tx: Tx| async move {
            db::erasure::hold_writers(&tx, person).await?;
            tx.execute("record an erasure", erasures::begin(person))
                .await?;
            tx.execute("audit an erasure", actor.did("person erase", &person.0))
                .await?;
            Ok(())
        };
        ctx.db.transaction("begin an erasure", work).await
    }

    pub(super) async fn complete(&self, ctx: &Ctx, person: &UserId) -> Result<()> {
        self.delete_rows(ctx, person).await?;
        if let Err(error) = self.scrub(ctx, std::slice::from_ref(person)).await {
            tracing::warn!(
                %error,
                "an erasure has not reached Redis or the database's files yet; a pod will try again"
            );
        }
        Ok(())
    }

    /// The job that resumes interrupted erasures.
    pub(super) async fn complete_all(self: Arc<Self>, ctx: Ctx, run: Run) -> Result<Done> {
        let mut outcome = Ok(());
        for person in erasures::under_way(&ctx.db).await? {
            outcome = outcome.and(self.delete_rows(&ctx, &person).await);
        }
        self.scrub_again(&ctx).await?;
        outcome?;
        run.finish(&ctx, []).await
    }

    /// Every erasure is scrubbed a second time, because a click that was in flight during the first
    /// may have cached something.
    async fn scrub_again(&self, ctx: &Ctx) -> Result<()> {
        let people = erasures::unscrubbed(&ctx.db).await?;
        if people.is_empty() {
            return Ok(());
        }
        // A message that Slack may have keeps its text in the outbox until its deletion is done. An
        // erasure whose deletions are still waiting therefore needs another scrub later.
        let done_until = outbox::deletions_done_until(&ctx.db).await?;
        if let Err(error) = self.scrub(ctx, &people).await {
            tracing::warn!(
                %error,
                "could not scrub Redis or the database's files after an erasure"
            );
            return Ok(());
        }
        ctx.db
            .execute("record a scrub", erasures::mark_scrubbed(done_until))
            .await?;
        Ok(())
    }

    async fn delete_rows(&self, ctx: &Ctx, person: &UserId) -> Result<()> {
        let deletions = self.deletions(ctx, person).await?;
        let mut remaining = deletions.as_slice();
        loop {
            let work = |tx| delete_some(ctx, tx, person, remaining);
            let progress = ctx.db.transaction("erase a person", work).await?;
            outbox::wake(ctx);
            match progress {
                Progress::Partial(done) => remaining = &remaining[done..],
                Progress::Finished => break,
            }
            tokio::time::sleep(PAUSE_BETWEEN_TRANSACTIONS).await;
        }
        scheduler::wake(ctx);
        Ok(())
    }

    /// The writes that erase a person. In this order, each is repeated until it changes no row.
    async fn deletions(&self, ctx: &Ctx, person: &UserId) -> Result<Vec<Write>> {
        let mut deletions = vec![
            // A job's runs go with it, so an import or export under way commits nothing more.
            self.jobs.deletion_for(&ctx.db, person).await?,
            // Before the notes, because the message that opens a draft creates one on arrival.
            outbox::erase_conversation(person),
        ];
        for eraser in &self.erasers {
            deletions.extend(eraser(person));
        }
        // Again after the notes, because changing a note queues its card.
        deletions.push(outbox::erase_conversation(person));
        deletions.push(preferences::erase(person));
        Ok(deletions)
    }

    /// A step that fails keeps none of the others from running.
    async fn scrub(&self, ctx: &Ctx, people: &[UserId]) -> Result<()> {
        let mut outcome = Ok(());
        for scrubber in &self.scrubbers {
            outcome = outcome.and(scrubber(ctx.clone(), people.to_vec()).await);
        }
        for person in people {
            outcome = outcome.and(home::forget(ctx, person).await);
        }
        // Last, because the steps above may delete text from the database.
        outcome.and(db::erasure::scrub_files(&ctx.db).await)
    }
}

/// Works through `deletions` for as long as one transaction may, and after the last one finishes
/// the erasure.
async fn delete_some(ctx: &Ctx, tx: Tx, person: &UserId, deletions: &[Write]) -> Result<Progress> {
    let progress = erasures::record_progress(person);
    // If another pod has finished the erasure, the person's rows are new ones and must stay.
    if tx.execute("record an erasure's progress", progress).await? == 0 {
        return Ok(Progress::Finished);
    }

    let started = Instant::now();
    let mut done = 0;
    while let Some(deletion) = deletions.get(done) {
        if started.elapsed() >= TRANSACTION_BUDGET {
            return Ok(Progress::Partial(done));
        }
        if tx
            .execute("delete a person's rows", deletion.clone())
            .await?
            == 0
        {
            done += 1;
        }
    }

    for write in people::forget(ctx, person) {
        tx.execute("forget a person", write).await?;
    }
    tx.execute("announce withdrawn content", ContentWithdrawn::soon(ctx))
        .await?;
    tx.execute("finish an erasure", erasures::finish(person))
        .await?;
    Ok(Progress::Finished)
}
