//! After a failover or a restored backup, SQL may have forgotten coupons that people hold.
//!
//! Both stop a drop the same way: it goes into review, and its unclaimed codes are withheld, so
//! that no drop takes them. A pause also keeps their places. Whatever an admin then does, other
//! than resuming, leaves them withheld.

use chrono::TimeDelta;

use super::{
    announcement,
    manage::describe,
    model::{CouponDrop, DropId, State},
    store,
};
use crate::{
    clock::Time,
    db::{Conn, Sql},
    error::Result,
    outbox::{self, Key, Message},
    slack::Content,
    sql, t,
    workspace::{Person, Settings, audit::Actor},
};

/// A drop that ended this shortly before a failover may have been topped up or extended in the time
/// that is lost.
const RECENTLY: TimeDelta = TimeDelta::days(1);

/// Closes every drop that could have given out a code since the backup, until an admin reopens it
/// with new codes. Call it inside a transaction.
///
/// A drop that had sold out or run out of time counts if it has codes left, since it may have been
/// topped up or extended. So does a paused one, which may have been resumed.
pub async fn close_for_review(tx: &Conn, actor: &Actor) -> Result<Vec<DropId>> {
    let doubtful = sql!(
        "($1) OR (state = 'review' AND kept > 0) ORDER BY number :lock",
        has_codes_to_give()
    );
    let drops = store::select(tx, doubtful).await?;
    for drop in &drops {
        stop(tx, drop, 0).await?;
        tx.run(actor.did("drop close for review", describe(drop)))
            .await?;
    }
    Ok(drops.iter().map(|drop| drop.id).collect())
}

/// Pauses the drops that could have given out a code after `intact_until`, and tells `admins`. Call
/// it inside a transaction.
pub async fn pause(tx: &Conn, intact_until: Time, admins: &[Person]) -> Result<Vec<DropId>> {
    let doubtful = sql!(
        "$1 AND (touched_at > $2 OR (issued < quantity AND coalesce(closes_at > $2, TRUE))) ORDER BY number :lock",
        has_codes_to_give(),
        intact_until - RECENTLY
    );
    let drops = store::select(tx, doubtful).await?;
    for drop in &drops {
        stop(tx, drop, drop.stock - drop.issued).await?;
        tx.run(Actor::Bot.did("drop pause", describe(drop))).await?;
    }
    if let Some(first) = drops.first() {
        let notice = |admin: &Person| {
            let key = Key::new(
                "paused",
                format_args!("{}:{}", first.now.timestamp_millis(), admin.id),
            );
            Message::post(
                key,
                &admin.id,
                Content::words(&t!(
                    admin.locale,
                    "drops-paused-notice",
                    count = drops.len()
                )),
            )
        };
        outbox::enqueue_all(
            tx,
            admins
                .iter()
                .filter(|admin| admin.active)
                .map(notice)
                .collect(),
        )
        .await?;
    }
    Ok(drops.iter().map(|drop| drop.id).collect())
}

fn has_codes_to_give() -> Sql {
    sql!("state = 'live' AND opens_at <= :now AND issued < stock")
}

async fn stop(tx: &Conn, drop: &CouponDrop, kept: i64) -> Result<()> {
    let unclaimed = store::in_slots(drop.id, drop.issued..drop.stock);
    let stopped = CouponDrop {
        state: State::Review,
        kept,
        ..drop.clone()
    };
    let steps = [
        // What an earlier review withheld must never come back.
        sql!(
            "UPDATE codes SET kept_slot = NULL WHERE withheld_from = $1 AND kept_slot IS NOT NULL",
            drop.id
        ),
        sql!(
            "UPDATE codes SET kept_slot = slot, slot = NULL, withheld_from = $1 WHERE $2",
            drop.id,
            unclaimed
        ),
        sql!(
            "UPDATE drops SET state = 'review', stock = issued, kept = $2, $3 WHERE id = $1",
            drop.id,
            kept,
            store::next_revision()
        ),
    ];
    let update = announcement::update(&Settings::load(tx).await?, &stopped);
    for step in steps.into_iter().chain(outbox::enqueue_legacy(update)) {
        tx.run(step).await?;
    }
    Ok(())
}

/// Undoes what a pause did to the codes.
pub(super) fn put_back_codes(id: DropId) -> Sql {
    sql!(
        "UPDATE codes SET slot = kept_slot, kept_slot = NULL, withheld_from = NULL
         WHERE withheld_from = $1 AND kept_slot IS NOT NULL AND :changed",
        id
    )
}
