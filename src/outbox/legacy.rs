// SHIM: the whole file.

use super::message::Payload;
use crate::{
    db::{Json, Sql},
    sql,
};

/// The same for any condition on the outbox's columns. Both statements are guarded by `:changed`.
pub fn retract_where(condition: Sql) -> [Sql; 2] {
    // The deletion is queued for waiting messages too: one may be claimed between the two
    // statements.
    let delete = sql!(
        "INSERT INTO outbox (key, op, lane, conversation, target, payload, priority, state, created_at, due_at)
         SELECT 'delete:' || key, 'delete', lane, conversation, key, $2, 0, 'queued', :now, :now FROM outbox
         WHERE $1 AND op IN ('post', 'upload') AND state IN ('queued', 'sending', 'unsure', 'sent') AND :changed
         ORDER BY id DESC
         ON CONFLICT (key) DO NOTHING",
        condition,
        Json(Payload::Nothing)
    );
    // An update that is on its way is cancelled too, or Slack's refusal of it would park its text.
    let cancel = sql!(
        "UPDATE outbox SET state = 'cancelled', payload = NULL, attachment = NULL
         WHERE id IN (
                 SELECT id FROM outbox WHERE $1
                 UNION ALL SELECT id FROM outbox WHERE op = 'update' AND target IN (SELECT key FROM outbox WHERE $1))
             AND op IN ('post', 'upload', 'update') AND :changed
             AND (state IN ('queued', 'parked') OR (op = 'update' AND state IN ('sending', 'unsure')))",
        condition
    );
    [delete, cancel]
}
