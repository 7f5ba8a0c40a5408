//! Keeps one bad item from stopping background work, or from killing one pod after another.
//!
//! An attempt is recorded before the work and cleared after it, so a crash counts like an error.
//! That costs two round trips, so busy work records only when it has cause: after a failure, or on
//! a pod that has just started.

use std::{fmt::Display, panic::AssertUnwindSafe};

use futures::FutureExt;

use crate::{
    cells,
    clock::Time,
    db::{Conn, Sql},
    error::{Error, Result},
    record, sql,
};

const MAX_ATTEMPTS: i64 = 3;
/// Attempts closer together than this count as one, since several pods may take up an item at once.
const ATTEMPT_SPACING_MILLIS: i64 = 5_000;
const KEPT_MILLIS: i64 = 30 * 24 * 60 * 60 * 1000;

#[derive(Clone, Debug)]
pub struct Item {
    work: &'static str,
    name: String,
}

impl Item {
    /// `doctor` prints both, as in `search indexing` and `note 17`. The name holds ids, and never
    /// anyone's text.
    pub fn new(work: &'static str, name: impl Display) -> Self {
        Self {
            work,
            name: name.to_string(),
        }
    }
}

record! {
    pub struct SetAside {
        pub work: String,
        pub item: String,
        pub set_aside_at: Time,
    }
}

/// Runs `work`, unless three attempts in a row have failed, panicked or never ended.
///
/// `None` means that the item is set aside, and that the caller must take it out of its queue. If
/// it comes back later, it gets three new attempts, and a success clears its record.
pub async fn attempt<T>(
    db: &Conn,
    item: &Item,
    work: impl Future<Output = Result<T>>,
) -> Result<Option<T>> {
    let attempts: i64 = db
        .value(sql!("$1 RETURNING attempts", begin([item])))
        .await?;
    // Set aside within the last attempt's spacing, perhaps by another pod.
    if attempts == 0 {
        return Ok(None);
    }
    if attempts > MAX_ATTEMPTS {
        tracing::error!(
            work = item.work,
            item = item.name,
            "set aside an item that keeps failing"
        );
        db.run(report(item)).await?;
        return Ok(None);
    }
    let outcome = AssertUnwindSafe(work).catch_unwind().await;
    let done =
        outcome.map_err(|_| Error::fault(format!("{} panicked on {}", item.work, item.name)))??;
    db.run(clear([item])).await?;
    Ok(Some(done))
}

/// Records an attempt on each item. Pass at least one.
pub fn begin<'a>(items: impl IntoIterator<Item = &'a Item>) -> Sql {
    let is_new = sql!("set_aside.tried_at <= :now - $1", ATTEMPT_SPACING_MILLIS);
    // The order keeps two pods from deadlocking, and SQLite needs a WHERE before ON CONFLICT.
    sql!(
        "INSERT INTO set_aside (work, item, attempts, tried_at)
         SELECT DISTINCT column1, column2, 1, :now FROM $1 AS given WHERE TRUE ORDER BY column1, column2
         ON CONFLICT (work, item) DO UPDATE SET
             attempts = set_aside.attempts + CASE WHEN $2 THEN 1 ELSE 0 END,
             tried_at = CASE WHEN $2 THEN :now ELSE set_aside.tried_at END",
        table(items),
        is_new
    )
}

/// Forgets the attempts on each item, and that it was set aside. Pass at least one.
pub fn clear<'a>(items: impl IntoIterator<Item = &'a Item>) -> Sql {
    sql!(
        "DELETE FROM set_aside WHERE (work, item) IN (
             SELECT work, item FROM set_aside WHERE (work, item) IN (SELECT column1, column2 FROM $1 AS given)
             ORDER BY work, item :lock)",
        table(items)
    )
}

/// Has `doctor` name an item, for work that counts its own attempts. It respects `:changed`.
pub fn report(item: &Item) -> Sql {
    sql!(
        "INSERT INTO set_aside (work, item, attempts, tried_at, set_aside_at) SELECT $1, $2, 0, :now, :now WHERE :changed
         ON CONFLICT (work, item) DO UPDATE SET attempts = 0, tried_at = :now, set_aside_at = :now",
        item.work,
        item.name
    )
}

/// A condition: whether the item that the expression `name` names has an unfinished attempt or is
/// set aside.
pub fn is_suspect(work: &'static str, name: Sql) -> Sql {
    sql!(
        "EXISTS (SELECT 1 FROM set_aside WHERE work = $1 AND item = $2)",
        work,
        name
    )
}

/// Drops the records that nothing has touched for 30 days.
pub fn expire() -> Sql {
    sql!(
        "DELETE FROM set_aside WHERE tried_at < :now - $1",
        KEPT_MILLIS
    )
}

/// Newest first.
pub async fn list(db: &Conn) -> Result<Vec<SetAside>> {
    db.all(sql!(
        "SELECT work, item, set_aside_at FROM set_aside WHERE set_aside_at IS NOT NULL
         ORDER BY set_aside_at DESC, work, item"
    ))
    .await
}

fn table<'a>(items: impl IntoIterator<Item = &'a Item>) -> Sql {
    Sql::table(items.into_iter().map(|item| cells![item.work, item.name]))
}
