//! Keeps one bad item from stopping background work, or from killing one pod after another.
//!
//! An attempt is recorded before the work and cleared after it, so a crash counts like an error.
//! That costs two round trips, so busy work records only when it has cause: after a failure, or on
//! a pod that has just started.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
};

use chrono::TimeDelta;
use sea_orm::sea_query::ExprTrait;

use super::entities::set_aside_item::{ActiveModel, Column, Entity};
use crate::{
    clock::Time,
    db::prelude::*,
    error::{Result, contain_panic},
};

const MAX_ATTEMPTS: i64 = 3;
/// Attempts closer together than this count as one, since several pods may take up an item at once.
const ATTEMPT_SPACING: TimeDelta = TimeDelta::seconds(5);
const KEPT_FOR: TimeDelta = TimeDelta::days(30);
const KEY: [Column; 2] = [Column::Work, Column::Item];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

    fn to_row(&self, attempts: i64) -> ActiveModel {
        ActiveModel {
            work: Set(self.work.to_owned()),
            item: Set(self.name.clone()),
            attempts: Set(attempts),
            ..Default::default()
        }
    }
}

#[derive(DerivePartialModel)]
#[sea_orm(entity = "Entity")]
pub struct SetAside {
    pub work: String,
    pub item: String,
    pub set_aside_at: Time,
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
    let counted = begin([item]).returning([col(Column::Attempts)]);
    let attempts: i64 = db
        .fetch_one("record an attempt", counted.read_tuple())
        .await?;
    // The count stays at zero if the item was set aside a moment ago, perhaps by another pod.
    if attempts == 0 {
        return Ok(None);
    }
    if attempts > MAX_ATTEMPTS {
        tracing::error!(
            work = item.work,
            item = item.name,
            "set aside an item that keeps failing"
        );
        db.execute("set an item aside", report(item)).await?;
        return Ok(None);
    }
    let outcome = contain_panic(work).await?;
    db.execute("clear an item's attempts", clear([item]))
        .await?;
    Ok(Some(outcome))
}

/// Records an attempt on each item.
pub fn begin<'a>(items: impl IntoIterator<Item = &'a Item>) -> Write {
    // Sorted, so that two pods lock the rows in the same order and cannot deadlock.
    let items: BTreeSet<&Item> = items.into_iter().collect();
    let is_new_attempt = col(Column::TriedAt).lte(ago(ATTEMPT_SPACING));
    let increment = if_else(is_new_attempt.clone(), literal(1), literal(0));
    let tried_at = if_else(is_new_attempt, now(), col(Column::TriedAt));
    let mut count = OnConflict::columns(KEY);
    count
        .value(Column::Attempts, col(Column::Attempts).add(increment))
        .value(Column::TriedAt, tried_at);
    Insert::many(items.iter().map(|item| item.to_row(1)))
        .set(Column::TriedAt, now())
        .on_conflict(&count)
        .into()
}

/// Forgets the attempts on each item, and that it was set aside.
pub fn clear<'a>(items: impl IntoIterator<Item = &'a Item>) -> Write {
    let mut names_by_work: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for item in items {
        names_by_work.entry(item.work).or_default().push(&item.name);
    }
    let mut is_listed = Condition::any();
    for (work, names) in names_by_work {
        is_listed = is_listed.add(Column::Work.eq(work).and(one_of(Column::Item, names)));
    }
    // The subquery locks the rows in order, so that two pods cannot deadlock.
    let locked = Entity::find()
        .select_only()
        .columns(KEY)
        .filter(is_listed)
        .order_by_asc(Column::Work)
        .order_by_asc(Column::Item)
        .lock_exclusive();
    Entity::delete_many()
        .filter(Expr::tuple(KEY.map(col)).in_subquery(locked.into_query()))
        .into()
}

/// Marks an item as set aside, so that `doctor` names it. For work that counts its own attempts.
pub fn report(item: &Item) -> Write {
    let mut replace = OnConflict::columns(KEY);
    replace.update_columns([Column::Attempts, Column::TriedAt, Column::SetAsideAt]);
    Insert::one(item.to_row(0))
        .set(Column::TriedAt, now())
        .set(Column::SetAsideAt, now())
        .on_conflict(&replace)
        .into()
}

/// Drops the records that nothing has touched for a month.
pub fn expire() -> Write {
    Entity::delete_many()
        .filter(col(Column::TriedAt).lt(ago(KEPT_FOR)))
        .into()
}

/// Newest first.
pub async fn list(db: &Conn) -> Result<Vec<SetAside>> {
    let items = Entity::find()
        .filter(Column::SetAsideAt.is_not_null())
        .order_by_desc(Column::SetAsideAt)
        .order_by_asc(Column::Work)
        .order_by_asc(Column::Item);
    db.fetch_all("read what is set aside", items.read_partial())
        .await
}
