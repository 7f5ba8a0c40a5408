//! `tilbot recover`: makes a restored database safe to serve from, though it has forgotten what came after the backup.

use serde::Serialize;

use crate::{
    clock::Time,
    db::Sql,
    error::{Error, Result},
    features::{digest, drops, til},
    sql,
    workspace::{Ctx, audit::Actor, pods},
};

#[derive(Serialize)]
pub struct Recovery {
    /// They were waiting, and are now sent only if their conversation lacks them.
    pub messages_in_doubt: u64,
    pub files_parked: u64,
    /// When Slack got the newest digest that the database had forgotten.
    pub forgotten_digest: Option<Time>,
    pub drops_to_review: Vec<drops::DropId>,
}

/// All or nothing, and harmless to repeat before the pods start.
pub async fn recover(ctx: &Ctx, actor: &Actor) -> Result<Recovery> {
    if let Some(pod) = pods::live(&ctx.db).await?.first() {
        let region = &pod.region;
        return Err(Error::fault(format!("a pod in {region} is serving from this database; stop every pod first")));
    }
    let forgotten = digest::Forgotten::find(ctx).await?;
    let tx = ctx.db.begin().await?;
    let files_parked = tx.run(park_files()).await?;
    let messages_in_doubt = tx.run(doubt_messages()).await?;
    let steps = [
        // An admin may have retried them since. With this, a retry looks first.
        sql!("UPDATE outbox SET look_since = created_at WHERE state = 'parked' AND op IN ('post', 'upload')"),
        // A run that is claimed late looks before it sends, as do those that have come due since.
        sql!("UPDATE runs SET claimed_at = :now WHERE status IN ('pending', 'running')"),
        // Redis keys carry the id, so all that Redis remembers of the lost time is left behind.
        sql!("UPDATE installation SET id = $1", rand::random_range(0..i64::MAX)),
        actor.did("recover", ""),
    ];
    let of_digest = forgotten.iter().flat_map(digest::Forgotten::acknowledge);
    for step in steps.into_iter().chain(til::spare_after_restore()).chain(of_digest) {
        tx.run(step).await?;
    }
    let drops_to_review = drops::close_for_review(&tx, actor).await?;
    tx.commit().await?;
    let forgotten_digest = forgotten.map(|digest| digest.posted_at);
    Ok(Recovery { messages_in_doubt, files_parked, forgotten_digest, drops_to_review })
}

/// A file is known in Slack only by the id that it got when it was staged, so one without an id cannot be looked for.
fn park_files() -> Sql {
    sql!(
        "UPDATE outbox SET state = 'parked', error = 'restored_from_backup'
         WHERE op = 'upload' AND file IS NULL AND state IN ('queued', 'sending', 'unsure')"
    )
}

/// Changes and deletions need no look: repeating one adds no message.
fn doubt_messages() -> Sql {
    sql!(
        "UPDATE outbox SET state = 'unsure', due_at = :now,
             look_since = CASE WHEN look_since < created_at THEN look_since ELSE created_at END
         WHERE op IN ('post', 'upload') AND state IN ('queued', 'sending', 'unsure')"
    )
}
