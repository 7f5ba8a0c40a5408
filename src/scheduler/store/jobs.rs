//! The jobs that the table `schedules` holds as JSON.

use super::schedules::{is_maintenance, next_revision};
use crate::{
    db::prelude::*,
    error::Result,
    scheduler::{
        Job, ScheduleId, ScheduleName,
        entities::schedule::{ActiveModel, Column, Entity},
    },
};

#[derive(DerivePartialModel)]
#[sea_orm(entity = "Entity")]
pub struct StoredJob {
    pub id: ScheduleId,
    pub job: String,
    pub payload: String,
    pub revision: i64,
}

/// The recurring maintenance jobs, and every deferred job.
pub async fn maintenance(db: &Conn) -> Result<Vec<StoredJob>> {
    let query = Entity::find().filter(is_maintenance());
    db.fetch_all("read the deferred jobs", query.read_partial())
        .await
}

pub async fn of_type<J: Job>(db: &Conn) -> Result<Vec<StoredJob>> {
    let query = Entity::find().filter(Column::Job.eq(J::NAME));
    db.fetch_all("read the jobs of a type", query.read_partial())
        .await
}

pub async fn named<J: Job>(db: &Conn, name: ScheduleName) -> Result<Option<StoredJob>> {
    let query = Entity::find()
        .filter(Column::Name.eq(name))
        .filter(Column::Job.eq(J::NAME));
    db.fetch_optional("read a deferred job", query.read_partial())
        .await
}

/// Leaves out the schedules that have changed since they were read. Returns how many it stored.
pub async fn store_payloads(db: &Conn, jobs: Vec<StoredJob>) -> Result<u64> {
    let rows = jobs.into_iter().map(|job| ActiveModel {
        id: Set(job.id),
        revision: Set(job.revision),
        payload: Set(job.payload),
        ..Default::default()
    });
    let update =
        UpdateRows::by([Column::Id, Column::Revision], rows).set(Column::Revision, next_revision());
    db.execute("update the schedules' jobs", update).await
}
