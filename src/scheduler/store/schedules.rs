//! The table `schedules`.

use sea_orm::{
    Iterable, Select,
    sea_query::{ExprTrait, LockBehavior, LockType},
};

use crate::{
    clock::Time,
    db::prelude::*,
    error::Result,
    scheduler::{
        Kind, Plan, Schedule, ScheduleId, ScheduleName,
        calendar::{OnDaysOff, Timing},
        entities::schedule::{ActiveModel, Column, Entity},
    },
    workspace::settings,
};

pub async fn visible(db: &Conn) -> Result<Vec<Schedule>> {
    let query = find_visible()
        .order_by_asc(Column::Kind)
        .order_by_asc(Column::Name);
    db.fetch_all("list the schedules", query.read_as()).await
}

pub async fn visible_named(db: &Conn, name: &ScheduleName) -> Result<Option<Schedule>> {
    let query = find_visible().filter(Column::Name.eq(name.clone()));
    db.fetch_optional("read a schedule", query.read_as()).await
}

pub async fn built_in(db: &Conn) -> Result<Vec<Schedule>> {
    let query = Entity::find()
        .filter(is(Column::Kind, Kind::BuiltIn))
        .order_by_asc(Column::Name);
    db.fetch_all("list the built-in schedules", query.read_as())
        .await
}

pub async fn custom_after(
    db: &Conn,
    after: Option<&ScheduleName>,
    limit: u64,
) -> Result<Vec<Schedule>> {
    let mut query = find_custom().order_by_asc(Column::Name).limit(limit);
    if let Some(after) = after {
        query = query.filter(Column::Name.gt(after.clone()));
    }
    db.fetch_all("list the admins' schedules", query.read_as())
        .await
}

pub async fn custom_before(db: &Conn, before: &ScheduleName, limit: u64) -> Result<Vec<Schedule>> {
    let query = find_custom()
        .filter(Column::Name.lt(before.clone()))
        .order_by_desc(Column::Name)
        .limit(limit);
    db.fetch_all("list the admins' schedules", query.read_as())
        .await
}

fn find_visible() -> Select<Entity> {
    Entity::find().filter(is_maintenance().not())
}

/// A schedule whose kind is corrupt counts as custom, so that an admin can see and remove it.
fn find_custom() -> Select<Entity> {
    find_visible().filter(is(Column::Kind, Kind::BuiltIn).not())
}

pub(super) fn is_maintenance() -> Expr {
    is(Column::Kind, Kind::Maintenance)
}

pub(super) fn id_of(name: &ScheduleName) -> Expr {
    lookup(Column::Id, Column::Name.eq(name.clone()))
}

/// Those of `names` that a schedule has.
pub async fn existing_names(
    db: &Conn,
    names: impl IntoIterator<Item = &str>,
) -> Result<Vec<ScheduleName>> {
    let query = select(Column::Name, one_of(Column::Name, names));
    db.fetch_all("read the schedules' names", query.read_tuple())
        .await
}

/// `SELECT … FOR UPDATE` on the due schedules, without those that another pod has locked.
pub async fn lock_due(tx: &Tx, limit: u64) -> Result<Vec<Schedule>> {
    let query = find_without_payload()
        .filter(col(Column::NextAt).lte(now()))
        .order_by_asc(Column::NextAt)
        .limit(limit)
        .lock_with_behavior(LockType::Update, LockBehavior::SkipLocked);
    tx.fetch_all("lock the due schedules", query.read_as())
        .await
}

/// Locks the schedules whose times depend on the workspace's zone or days off.
///
/// It waits for those that a pod is claiming, since that claim gives them a next time by the old
/// settings.
pub async fn lock_dependent_on_settings(tx: &Tx) -> Result<Vec<Schedule>> {
    let query = find_without_payload()
        .filter(depends_on_settings())
        .order_by_asc(Column::Name)
        .lock_exclusive();
    tx.fetch_all("lock the schedules for new settings", query.read_as())
        .await
}

pub(super) fn depends_on_settings() -> Condition {
    let follows_zone = Column::Zone.is_null();
    let minds_days_off = is(Column::OnDaysOff, OnDaysOff::Run).not();
    Condition::all()
        .add(is_maintenance().not())
        .add(Column::Broken.is_null())
        .add(follows_zone.or(minds_days_off))
}

/// For locking many rows, where the reply must stay short.
///
/// The server ends the transaction of a frozen pod once it is idle. While it is stuck writing a
/// long reply it is not idle, and the locks would stay.
fn find_without_payload() -> Select<Entity> {
    let columns = Column::iter().filter(|column| !matches!(column, Column::Payload));
    Entity::find()
        .select_only()
        .columns(columns)
        .expr_as(literal(None::<String>), "payload")
}

/// Where a claim leaves a schedule.
pub struct Advance {
    pub id: ScheduleId,
    pub next_at: Option<Time>,
    pub broken: Option<String>,
}

/// Also forgets a pause, which is over if the schedule was due, and a skip that has been used.
pub async fn advance(tx: &Tx, advances: Vec<Advance>) -> Result<()> {
    let rows = advances.into_iter().map(|advance| ActiveModel {
        id: Set(advance.id),
        next_at: Set(advance.next_at),
        broken: Set(advance.broken),
        paused_until: Set(None),
        ..Default::default()
    });
    let skip_is_ahead = col(Column::SkipAt).gte(given(Column::NextAt));
    let update = UpdateRows::by([Column::Id], rows)
        .set(
            Column::SkipAt,
            Expr::case(skip_is_ahead, col(Column::SkipAt)),
        )
        .set(Column::Revision, next_revision());
    tx.execute("advance the claimed schedules", update).await?;
    Ok(())
}

/// The times that a retiming moves.
#[derive(Clone, Copy)]
pub struct Times {
    pub next_at: Option<Time>,
    pub skip_at: Option<Time>,
    pub paused_until: Option<Time>,
}

/// The rows must be locked.
pub async fn store_times(tx: &Tx, all: Vec<(ScheduleId, Times)>) -> Result<()> {
    let rows = all.into_iter().map(|(id, times)| ActiveModel {
        id: Set(id),
        next_at: Set(times.next_at),
        skip_at: Set(times.skip_at),
        paused_until: Set(times.paused_until),
        ..Default::default()
    });
    let update = UpdateRows::by([Column::Id], rows).set(Column::Revision, next_revision());
    tx.execute("retime the schedules", update).await?;
    Ok(())
}

/// What an admin's change writes to a schedule's row.
pub enum Edit<'a> {
    /// Without `until`, the pause lasts until an admin ends it.
    Pause {
        until: Option<Time>,
        next_at: Option<Time>,
    },
    EndPause {
        next_at: Option<Time>,
    },
    SkipAt(Option<Time>),
    /// `times` is `None` if the plan gives the same times as before.
    Plan {
        plan: &'a Plan,
        times: Option<Times>,
    },
    /// Nothing but the revision.
    Nothing,
}

/// Changes no row if the schedule has changed since it was `seen`, or the settings have.
pub fn edit(
    seen: &Schedule,
    settings_revision: i64,
    edit: Edit<'_>,
    payload: Option<&str>,
) -> Write {
    let mut row = edited_columns(edit);
    if let Some(payload) = payload {
        row.payload = Set(payload.to_owned());
    }
    Entity::update_many()
        .set(row)
        .col_expr(Column::Revision, next_revision())
        .filter(Column::Id.eq(seen.id))
        .filter(Column::Revision.eq(seen.revision))
        .filter(settings::revision().eq(settings_revision))
        .into()
}

fn edited_columns(edit: Edit<'_>) -> ActiveModel {
    match edit {
        Edit::Pause { until, next_at } => ActiveModel {
            paused: Set(until.is_none()),
            paused_until: Set(until),
            next_at: Set(next_at),
            ..Default::default()
        },
        Edit::EndPause { next_at } => ActiveModel {
            paused: Set(false),
            paused_until: Set(None),
            next_at: Set(next_at),
            ..Default::default()
        },
        Edit::SkipAt(time) => ActiveModel {
            skip_at: Set(time),
            ..Default::default()
        },
        Edit::Plan { plan, times } => {
            let mut row = plan_columns(plan);
            row.broken = Set(None);
            if let Some(times) = times {
                row.next_at = Set(times.next_at);
                row.skip_at = Set(times.skip_at);
                row.paused_until = Set(times.paused_until);
            }
            row
        }
        Edit::Nothing => Default::default(),
    }
}

fn plan_columns(plan: &Plan) -> ActiveModel {
    let mut row = ActiveModel {
        cron: Set(None),
        once_at: Set(None),
        zone: Set(plan.zone.as_ref().map(ToString::to_string)),
        on_days_off: Set(plan.on_days_off.to_string()),
        catch_up: Set(plan.catch_up.num_milliseconds()),
        ..Default::default()
    };
    match &plan.timing {
        Timing::Cron(cron) => row.cron = Set(Some(cron.to_string())),
        Timing::Once(time) => row.once_at = Set(Some(time.timestamp_millis())),
    }
    row
}

pub(super) fn next_revision() -> Expr {
    col(Column::Revision).add(literal(1))
}

pub struct NewSchedule<'a> {
    pub name: ScheduleName,
    pub kind: Kind,
    pub job: &'static str,
    pub payload: String,
    pub plan: &'a Plan,
    pub next_at: Option<Time>,
}

impl NewSchedule<'_> {
    fn into_insert(self) -> Insert<Entity> {
        Insert::one(ActiveModel {
            name: Set(self.name),
            kind: Set(self.kind.to_string()),
            job: Set(self.job.to_owned()),
            payload: Set(self.payload),
            next_at: Set(self.next_at),
            ..plan_columns(self.plan)
        })
    }
}

/// Changes no row if the name is taken.
pub fn insert(new: NewSchedule<'_>) -> Write {
    new.into_insert().or_ignore().into()
}

/// A schedule that has the name already takes the new time and payload.
pub fn upsert_one_off(new: NewSchedule<'_>) -> Write {
    let mut replace = OnConflict::column(Column::Name);
    replace
        .update_columns([Column::OnceAt, Column::NextAt, Column::Payload])
        .value(Column::Revision, next_revision());
    new.into_insert().on_conflict(&replace).into()
}

/// Keeps the schedule from being claimed again.
pub fn stop(id: ScheduleId) -> Write {
    let stopped = ActiveModel {
        next_at: Set(None),
        ..Default::default()
    };
    Entity::update_many()
        .set(stopped)
        .filter(Column::Id.eq(id))
        .into()
}

/// Their runs go with them.
pub fn delete(ids: impl IntoIterator<Item = ScheduleId>) -> Write {
    Entity::delete_many().filter(one_of(Column::Id, ids)).into()
}
