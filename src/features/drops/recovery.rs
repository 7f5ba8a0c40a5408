//! After a restored backup, SQL may have forgotten coupons that people hold.

use super::{
    announcement,
    manage::describe,
    model::{DropId, State},
    store,
};
use crate::{
    db::Conn,
    error::Result,
    outbox, sql,
    workspace::{Settings, audit::Actor},
};

/// Closes every drop that could have given out a code since the backup, until an admin reopens it with new codes.
/// Its unclaimed codes are withheld: no drop takes them again. Call it inside a transaction.
///
/// A drop that had sold out or run out of time counts if it has codes left, since it may have been topped up or
/// extended.
pub async fn close_for_review(tx: &Conn, actor: &Actor) -> Result<Vec<DropId>> {
    let doubtful = sql!("state = 'live' AND opens_at <= :now AND issued < stock ORDER BY number :lock");
    let (drops, settings) = (store::select(tx, doubtful).await?, Settings::load(tx).await?);
    let mut closed = Vec::new();
    for mut drop in drops {
        let unclaimed = store::in_slots(drop.id, drop.issued..drop.stock);
        drop.state = State::Review;
        let steps = [
            sql!("UPDATE codes SET slot = NULL, withheld_from = $1 WHERE $2", drop.id, unclaimed),
            sql!(
                "UPDATE drops SET state = 'review', stock = issued, $2 WHERE id = $1",
                drop.id,
                store::next_revision()
            ),
            actor.did("drop close for review", describe(&drop)),
        ];
        for step in steps.into_iter().chain(outbox::enqueue(announcement::update(&settings, &drop))) {
            tx.run(step).await?;
        }
        closed.push(drop.id);
    }
    Ok(closed)
}
