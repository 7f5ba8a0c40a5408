//! For a database that may have forgotten which of its waiting messages were sent.

use crate::{db::Conn, error::Result, sql};

/// A file is known in Slack only by the id that it got when it was staged, so one without an id
/// cannot be looked for. Returns how many there were.
pub async fn park_files(tx: &Conn, reason: &str) -> Result<u64> {
    let parked = sql!(
        "UPDATE outbox SET state = 'parked', error = $1
         WHERE op = 'upload' AND file IS NULL AND state IN ('queued', 'sending', 'unsure')",
        reason
    );
    tx.run(parked).await
}

/// Returns how many messages were waiting. Changes and deletions need no look: repeating one adds
/// no message.
pub async fn look_before_sending(tx: &Conn) -> Result<u64> {
    // An admin may have retried them since. With this, a retry looks first.
    tx.run(sql!("UPDATE outbox SET look_since = created_at WHERE state = 'parked' AND op IN ('post', 'upload')"))
        .await?;
    // `due_at` stays, so that a send under way keeps its time to settle.
    let doubted = sql!(
        "UPDATE outbox SET state = 'unsure', look_since = CASE WHEN look_since < created_at THEN look_since ELSE created_at END
         WHERE op IN ('post', 'upload') AND state IN ('queued', 'sending', 'unsure')"
    );
    tx.run(doubted).await
}
