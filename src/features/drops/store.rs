//! Reading drops and their winners, and the one way to write to a drop.

use std::ops::Range;

use chrono::TimeDelta;
use serde::Serialize;

use super::model::{CouponDrop, DropId, SLOTS_PER_DROP};
use crate::{
    clock::Time,
    db::{Conn, Sql, Tx},
    error::Result,
    ids::{ChannelId, UserId},
    record, refusal, sql,
    workspace::Ctx,
};

/// Counted from a finished drop's last claim or change.
pub const KEPT_FOR: TimeDelta = TimeDelta::days(730);

pub(super) async fn select(db: &Conn, rest: Sql) -> Result<Vec<CouponDrop>> {
    db.all(sql!(
        "SELECT number, id, title, channel, state, quantity, issued, stock, kept, own_codes, opens_at, closes_at,
             shared_from, shared_to, announced, revision, :now AS now
         FROM drops WHERE $1",
        rest
    ))
    .await
}

pub async fn find(db: &Conn, id: DropId) -> Result<Option<CouponDrop>> {
    Ok(select(db, sql!("id = $1", id)).await?.pop())
}

pub async fn get(db: &Conn, id: DropId) -> Result<CouponDrop> {
    find(db, id)
        .await?
        .ok_or_else(|| refusal!("drop-unknown", id = id.to_string()))
}

/// Newest first, from below the drop numbered `before`.
pub async fn list(db: &Conn, before: Option<i64>, limit: i64) -> Result<Vec<CouponDrop>> {
    select(
        db,
        sql!(
            "number < $1 ORDER BY number DESC LIMIT $2",
            before.unwrap_or(i64::MAX),
            limit
        ),
    )
    .await
}

pub(super) fn next_revision() -> Sql {
    sql!("revision = :greatest(revision + 1, :now), touched_at = :now")
}

/// The condition for a drop's codes or claims at these places.
pub(super) fn in_slots(id: DropId, places: Range<i64>) -> Sql {
    sql!(
        "slot >= $1 AND slot < $2",
        id.slot(places.start),
        id.slot(places.end)
    )
}

/// One try at changing a drop: read through [`Turn::db`], decide, and commit if the drop is still
/// as it was read.
///
/// The first try takes no lock. A pod far from the database would lose every such race, so later
/// tries do.
pub(super) struct Turn<'a> {
    ctx: &'a Ctx,
    tx: Option<Tx>,
}

impl<'a> Turn<'a> {
    /// Whether each try locks.
    pub const TRIES: [bool; 3] = [false, true, true];

    pub async fn begin(ctx: &'a Ctx, id: DropId, lock: bool) -> Result<Self> {
        if !lock {
            return Ok(Self { ctx, tx: None });
        }
        let tx = ctx.db.begin().await?;
        tx.values::<DropId>(sql!("SELECT id FROM drops WHERE id = $1 :lock", id))
            .await?;
        Ok(Self { ctx, tx: Some(tx) })
    }

    pub fn db(&self) -> &Conn {
        self.tx.as_deref().unwrap_or(&self.ctx.db)
    }

    /// Tells whether `change` touched a row. If not, nothing happens.
    pub async fn commit(self, change: Sql, consequences: Vec<Sql>) -> Result<bool> {
        let Some(tx) = self.tx else {
            return self.ctx.db.atomically(change, consequences).await;
        };
        if tx.run(change).await? == 0 {
            return Ok(false);
        }
        for statement in consequences {
            tx.run(statement).await?;
        }
        tx.commit().await.map(|()| true)
    }
}

pub(super) fn unchanged(drop: &CouponDrop) -> Sql {
    sql!(
        "id = $1 AND revision = $2 AND issued = $3",
        drop.id,
        drop.revision,
        drop.issued
    )
}

/// For use within a query on `claims`.
pub(super) fn code_of_claim() -> Sql {
    sql!("(SELECT code FROM codes WHERE codes.slot = claims.slot)")
}

record! {
    #[derive(Serialize)]
    pub struct Winner {
        /// `None` once the person is erased.
        pub user_id: Option<String>,
        pub code: String,
        pub won_at: Time,
    }
}

/// In the order in which they won.
pub(super) async fn winners(db: &Conn, id: DropId) -> Result<Vec<Winner>> {
    let all = in_slots(id, 0..SLOTS_PER_DROP);
    db.all(sql!(
        "SELECT claimant AS user_id, $1 AS code, won_at FROM claims WHERE $2 ORDER BY slot",
        code_of_claim(),
        all
    ))
    .await
}

pub(super) async fn code_of(db: &Conn, id: DropId, claimant: &str) -> Result<Option<String>> {
    let held = sql!(
        "SELECT $1 FROM claims WHERE claimant = $2 AND drop_id = $3",
        code_of_claim(),
        claimant,
        id
    );
    Ok(db.values(held).await?.pop())
}

/// The coupon stays used. An API customer whose id happens to be the same is someone else.
pub(super) fn erase(person: &UserId) -> Vec<Sql> {
    let in_slack = sql!("EXISTS (SELECT 1 FROM drops WHERE id = drop_id AND channel IS NOT NULL)");
    vec![
        sql!(
            "UPDATE claims SET claimant = NULL WHERE claimant = $1 AND $2",
            person,
            in_slack
        ),
        sql!("DELETE FROM audiences WHERE person = $1", person),
    ]
}

pub(super) fn follow_channel(old: &ChannelId, new: &ChannelId) -> Sql {
    sql!(
        "UPDATE drops SET channel = $2, $3 WHERE channel = $1",
        old,
        new,
        next_revision()
    )
}

pub(super) fn prune() -> [Sql; 5] {
    let old = sql!(
        "touched_at < :now - $1 AND (state <> 'live' OR issued = quantity OR closes_at < :now - $1)",
        KEPT_FOR
    );
    let in_old = |table| {
        sql!(
            "DELETE FROM $1 WHERE slot IN (SELECT slot FROM drops JOIN $1 ON slot >= id * $3 AND slot < (id + 1) * $3 WHERE $2)",
            sql!(table),
            old,
            SLOTS_PER_DROP
        )
    };
    [
        in_old("claims"),
        in_old("codes"),
        sql!(
            "DELETE FROM codes WHERE withheld_from IN (SELECT id FROM drops WHERE $1)",
            old
        ),
        sql!(
            "DELETE FROM audiences WHERE drop_id IN (SELECT id FROM drops WHERE $1)",
            old
        ),
        // One that grew old since the first statement keeps its row until its codes and claims
        // have gone too.
        sql!(
            "DELETE FROM drops WHERE $1 AND touched_at < :now - $2",
            old,
            KEPT_FOR + TimeDelta::days(1)
        ),
    ]
}
