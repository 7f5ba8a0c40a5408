//! After a failover or a restored backup, SQL may have forgotten coupons that people hold.
//!
//! Both stop a drop the same way: it goes into review, and its unclaimed codes are withheld, so
//! that no drop takes them. A pause also keeps their places. Whatever an admin then does, other
//! than resuming, leaves them withheld.

use chrono::TimeDelta;

use super::{
    announcement,
    model::{CouponDrop, DropId, State},
    store,
};
use crate::{
    clock::Time,
    db::Conn,
    error::Result,
    outbox::{self, Key, Message},
    slack::Content,
    t,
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
    let drops = store::lock_unfinished(tx).await?;
    for drop in &drops {
        put_in_review(tx, drop, 0).await?;
        let audit_line = actor.did("drop close for review", drop.audit_detail());
        tx.execute("close a drop for review", audit_line).await?;
    }
    Ok(drops.iter().map(|drop| drop.id).collect())
}

/// Pauses the drops that could have given out a code after `intact_until`, and tells `admins`. Call
/// it inside a transaction.
pub async fn pause(tx: &Conn, intact_until: Time, admins: &[Person]) -> Result<Vec<DropId>> {
    let drops = store::lock_active_after(tx, intact_until - RECENTLY).await?;
    for drop in &drops {
        put_in_review(tx, drop, drop.stock - drop.issued).await?;
        let audit_line = Actor::Bot.did("drop pause", drop.audit_detail());
        tx.execute("pause a drop", audit_line).await?;
    }
    if let Some(first) = drops.first() {
        let notices = admins
            .iter()
            .filter(|admin| admin.active)
            .map(|admin| pause_notice(admin, drops.len(), first.now));
        outbox::enqueue_all(tx, notices.collect()).await?;
    }
    Ok(drops.iter().map(|drop| drop.id).collect())
}

fn pause_notice(admin: &Person, count: usize, time: Time) -> Message {
    let key = Key::new(
        "paused",
        format_args!("{}:{}", time.timestamp_millis(), admin.id),
    );
    let text = t!(admin.locale, "drops-paused-notice", count = count);
    Message::post(key, &admin.id, Content::words(&text))
}

/// Withholds the drop's unclaimed codes. Resuming would put `kept` of them back: all or none.
async fn put_in_review(tx: &Conn, drop: &CouponDrop, kept: i64) -> Result<()> {
    let stopped = CouponDrop {
        state: State::Review,
        kept,
        ..drop.clone()
    };
    let settings = Settings::load(tx).await?;
    let writes = [
        // What an earlier review withheld must never come back.
        store::codes::forget_kept_slots(drop.id),
        store::codes::withhold_unclaimed(drop),
        store::put_in_review(drop.id, kept),
        outbox::enqueue(announcement::update(&settings, &stopped)),
    ];
    for write in writes {
        tx.execute("withhold a drop's codes", write).await?;
    }
    Ok(())
}
