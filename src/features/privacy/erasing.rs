//! An erasure begins in one commit, which stops all writing for the person. It then deletes in
//! batches, and any pod can take it up where it was interrupted.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use crate::{
    clock::Time,
    db::{Sql, erasure},
    error::Result,
    features::{self, posts, search},
    home,
    ids::UserId,
    outbox,
    scheduler::{self, Done, Run},
    sql,
    workspace::{Ctx, audit::Actor, people},
};

/// A transaction starts no further statement after this long, so that others never wait long for
/// its locks.
const LONGEST_TURN: Duration = Duration::from_millis(250);
/// Long enough for a writer that is waiting for SQLite to try again.
const BETWEEN_TURNS: Duration = Duration::from_millis(110);

/// What stays is their id, in the audit trail and in `erasures`, which keeps their old posts out.
pub async fn erase(ctx: &Ctx, actor: &Actor, person: &UserId) -> Result<()> {
    begin(ctx, actor, person).await?;
    complete(ctx, person).await
}

pub(super) async fn begin(ctx: &Ctx, actor: &Actor, person: &UserId) -> Result<()> {
    let mark = sql!(
        "INSERT INTO erasures (person, at, under_way) VALUES ($1, :now, TRUE)
         ON CONFLICT (person) DO UPDATE SET at = excluded.at, under_way = TRUE, scrubbed = FALSE",
        person
    );
    let tx = ctx.db.begin().await?;
    for statement in [
        erasure::wait_for_writers(person),
        mark,
        actor.did("person erase", &person.0),
    ] {
        tx.run(statement).await?;
    }
    tx.commit().await
}

pub(super) async fn complete(ctx: &Ctx, person: &UserId) -> Result<()> {
    delete_rows(ctx, person).await?;
    if let Err(error) = scrub(ctx, std::slice::from_ref(person)).await {
        tracing::warn!(%error, "an erasure has not reached Redis or the database's files yet; a pod will try again");
    }
    Ok(())
}

/// Completes interrupted erasures. Each is also scrubbed a second time, for a click that crossed
/// the first.
pub(super) async fn job(ctx: Ctx, run: Run) -> Result<Done> {
    let mut outcome = Ok(());
    for person in ctx
        .db
        .values(sql!("SELECT person FROM erasures WHERE under_way"))
        .await?
    {
        outcome = outcome.and(delete_rows(&ctx, &person).await);
    }
    let unscrubbed = sql!("SELECT person FROM erasures WHERE NOT scrubbed AND NOT under_way");
    let people: Vec<UserId> = ctx.db.values(unscrubbed).await?;
    // A message in doubt keeps its text until its deletion has had its turn, so it wants a scrub
    // after that.
    let settled = sql!(
        "SELECT :least(:now, coalesce(min(created_at), :now)) FROM outbox
         WHERE state IN ('queued', 'sending', 'unsure') AND op = 'delete'"
    );
    let settled_until: Time = ctx.db.value(settled).await?;
    let done = sql!(
        "UPDATE erasures SET scrubbed = TRUE WHERE NOT under_way AND at < $1",
        settled_until
    );
    if !people.is_empty() {
        match scrub(&ctx, &people).await {
            Ok(()) => _ = ctx.db.run(done).await?,
            Err(error) => {
                tracing::warn!(%error, "could not scrub Redis or the database's files after an erasure")
            }
        }
    }
    outcome?;
    run.finish(&ctx, []).await
}

async fn delete_rows(ctx: &Ctx, person: &UserId) -> Result<()> {
    let mut statements = statements(person);
    loop {
        let tx = ctx.db.begin().await?;
        // Once another pod has completed it, whatever is there is new.
        if tx
            .run(sql!(
                "UPDATE erasures SET at = :now WHERE person = $1 AND under_way",
                person
            ))
            .await?
            == 0
        {
            return Ok(());
        }
        let started = Instant::now();
        while let Some(statement) = statements
            .front()
            .filter(|_| started.elapsed() < LONGEST_TURN)
            .cloned()
        {
            if tx.run(statement).await? == 0 {
                statements.pop_front();
            }
        }
        if statements.is_empty() {
            let end = sql!(
                "UPDATE erasures SET at = :now, under_way = FALSE WHERE person = $1",
                person
            );
            for statement in people::forget(ctx, person)
                .into_iter()
                .chain([posts::after_withdrawal(ctx)?, end])
            {
                tx.run(statement).await?;
            }
        }
        tx.commit().await?;
        outbox::wake(ctx);
        if statements.is_empty() {
            scheduler::wake(ctx);
            return Ok(());
        }
        tokio::time::sleep(BETWEEN_TURNS).await;
    }
}

/// In turn, each runs until it changes no row.
fn statements(person: &UserId) -> VecDeque<Sql> {
    // Their runs go with them, so an import or export that is under way commits nothing more.
    let jobs = sql!(
        "kind = 'chore' AND payload LIKE $1",
        format!("%\"{person}\"%")
    );
    let jobs = sql!(
        "DELETE FROM schedules WHERE $1",
        Sql::batch_of("schedules", jobs)
    );
    // First, since a draft's opener makes a draft when it arrives. And last, since changing a note
    // queues its card.
    let messages = sql!(
        "DELETE FROM outbox WHERE $1",
        Sql::batch_of("outbox", sql!("conversation = $1", person))
    );
    let mut statements = VecDeque::from([jobs, messages.clone()]);
    statements.extend(
        features::registry()
            .erasers
            .iter()
            .flat_map(|eraser| eraser(person)),
    );
    statements.extend([
        messages,
        sql!("DELETE FROM preferences WHERE person = $1", person),
    ]);
    statements
}

/// Clears what no transaction reaches. A step that fails keeps none of the others from running.
async fn scrub(ctx: &Ctx, people: &[UserId]) -> Result<()> {
    // A text that was being indexed as it was deleted leaves its terms until the index catches up.
    let mut outcome = search::index::catch_up(ctx).await;
    for person in people {
        outcome = outcome.and(home::forget(ctx, person).await);
    }
    outcome.and(erasure::scrub_files(&ctx.db).await)
}
