//! The table `retimings`, which is read together with each schedule's last run.

use std::collections::HashMap;

use sea_orm::sea_query::{ExprTrait, Func, IntoCondition, Query, SelectStatement};

use super::{
    runs::{NO_REQUEST, is_of_schedule},
    schedules,
};
use crate::{
    db::prelude::*,
    error::Result,
    scheduler::{
        ScheduleId, Status,
        edit::retime::Progress,
        entities::{
            retiming::{ActiveModel, Column, Entity},
            run, schedule,
        },
    },
};

const TIMES: [Column; 4] = [
    Column::ServedAt,
    Column::ServedFor,
    Column::CarriedAt,
    Column::CarriedFor,
];

/// `None` if the schedule has been removed.
pub async fn progress_of(db: &Conn, id: ScheduleId) -> Result<Option<Progress>> {
    let query = select_progress(schedule::Column::Id.eq(id));
    db.fetch_optional("read a schedule's progress", query.read_as())
        .await
}

/// Of the schedules that [`schedules::lock_dependent_on_settings`] finds.
pub async fn progress_of_dependent_on_settings(tx: &Tx) -> Result<HashMap<ScheduleId, Progress>> {
    let query = select_progress(schedules::depends_on_settings());
    let all: Vec<Progress> = tx
        .fetch_all("read the schedules' progress", query.read_as())
        .await?;
    Ok(all
        .into_iter()
        .map(|progress| (progress.schedule, progress))
        .collect())
}

fn select_progress(schedules: impl IntoCondition) -> SelectStatement {
    let mut last_run = Query::select();
    last_run
        .expr(Func::max(col(run::Column::ScheduledFor)))
        .from(run::Entity)
        .and_where(is_of_schedule())
        .and_where(is(run::Column::Request, NO_REQUEST))
        .and_where(is(run::Column::Status, Status::Missed).not());
    let mut query = Query::select();
    query
        .expr_as(col(schedule::Column::Id), "schedule")
        .expr_as(last_run, "last_run")
        .columns(TIMES)
        .from(schedule::Entity)
        .left_join(Entity, col(Column::Schedule).eq(col(schedule::Column::Id)))
        .cond_where(schedules);
    query
}

pub fn store<'a>(all: impl IntoIterator<Item = &'a Progress>) -> Write {
    let rows = all.into_iter().map(|progress| ActiveModel {
        schedule: Set(progress.schedule),
        served_at: Set(progress.served_at),
        served_for: Set(progress.served_for),
        carried_at: Set(progress.carried_at),
        carried_for: Set(progress.carried_for),
    });
    Insert::many(rows)
        .on_conflict(OnConflict::column(Column::Schedule).update_columns(TIMES))
        .into()
}
