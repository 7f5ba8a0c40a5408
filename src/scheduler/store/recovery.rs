//! Writes for the recovery after a restore or a failover, when the database may have forgotten
//! what was done.

use sea_orm::sea_query::ExprTrait;

use super::{runs::is_live, schedules};
use crate::{
    clock::Time,
    db::prelude::*,
    scheduler::{
        Job, Status,
        entities::{run, schedule},
    },
};

/// Takes every run from its pod, to be started again at once. It counts as no failure.
pub fn interrupt_runs() -> Write {
    run::Entity::update_many()
        .col_expr(run::Column::Status, literal(Status::Pending))
        .col_expr(run::Column::DueAt, now())
        .filter(is(run::Column::Status, Status::Running))
        .into()
}

/// Skips the next occurrence of `J`'s built-in schedule.
pub fn skip_next<J: Job>() -> Write {
    use schedule::Column;
    schedule::Entity::update_many()
        .col_expr(Column::SkipAt, col(Column::NextAt))
        .col_expr(Column::Revision, schedules::next_revision())
        .filter(Column::Name.eq(J::NAME))
        .into()
}

/// Records that a run of `J`'s built-in schedule succeeded, so that it is not run again. Execute
/// the writes in order.
///
/// A run that Run now started is `manual`. It is not recorded anew if it was forgotten, since
/// nothing would start it again.
pub fn record_success<J: Job>(scheduled_for: Time, finished_at: Time, manual: bool) -> Vec<Write> {
    use run::Column;
    let schedule_id = schedules::id_of(&J::NAME.into());
    let finish = run::Entity::update_many()
        .col_expr(Column::Status, literal(Status::Succeeded))
        .col_expr(Column::FinishedAt, Expr::val(finished_at))
        .filter(col(Column::Schedule).eq(schedule_id.clone()))
        .filter(Column::ScheduledFor.eq(scheduled_for))
        .filter(is_live());
    if manual {
        return vec![finish.into()];
    }
    let forgotten = run::ActiveModel {
        scheduled_for: Set(scheduled_for),
        status: Set(Status::Succeeded),
        claimed_at: Set(scheduled_for),
        due_at: Set(scheduled_for),
        finished_at: Set(Some(finished_at)),
        ..Default::default()
    };
    let record = Insert::one(forgotten)
        .set(Column::Schedule, schedule_id)
        .or_ignore();
    vec![finish.into(), record.into()]
}
