//! The queries on `pods`.

use sea_orm::sea_query::{ExprTrait, Func, Query};

use super::{
    GONE_AFTER, KEPT_FOR, PodId,
    continuity::{self, Checkpoint},
    own_id,
};
use crate::{
    cache::CacheId,
    clock::Time,
    db::prelude::*,
    error::Result,
    workspace::{
        Ctx,
        entities::{
            installation, lineage,
            pod::{ActiveModel, Column, Entity},
        },
        settings,
    },
};

#[derive(DerivePartialModel)]
#[sea_orm(entity = "Entity")]
pub struct LivePod {
    pub region: String,
    pub cache: Option<CacheId>,
}

/// What the database answers to a heartbeat.
pub(super) struct HeartbeatReply {
    pub now: Time,
    pub settings_revision: i64,
    pub people_revision: i64,
    pub cache_is_split: bool,
    /// `None` if continuity does not hold.
    pub checkpoint: Option<Checkpoint>,
}

/// Records that this pod is alive, and reads all that it follows in the same round trip.
pub(super) async fn heartbeat(ctx: &Ctx, cache: Option<CacheId>) -> Result<HeartbeatReply> {
    let reply = record_heartbeat(ctx, cache).returning([
        col(Column::SeenAt),
        settings::revision(),
        lookup(installation::Column::PeopleRevision, Condition::all()),
        another_pod_lacks(own_id(ctx), cache),
        continuity::holds(ctx),
        col(Column::TrustedAt),
        continuity::last_loss(),
        lookup(lineage::Column::IsSynchronous, Condition::all()),
    ]);
    let (
        now,
        settings_revision,
        people_revision,
        cache_is_split,
        continuity_holds,
        trusted_at,
        lost_at,
        is_synchronous,
    ) = ctx
        .db
        .fetch_one("record a heartbeat", reply.read_tuple())
        .await?;
    let checkpoint = Checkpoint {
        trusted_at,
        lost_at,
        is_synchronous,
    };
    Ok(HeartbeatReply {
        now,
        settings_revision,
        people_revision,
        cache_is_split,
        checkpoint: bool::then_some(continuity_holds, checkpoint),
    })
}

fn record_heartbeat(ctx: &Ctx, cache: Option<CacheId>) -> Write {
    let pod = ActiveModel {
        id: Set(own_id(ctx)),
        region: Set(ctx.config.region.clone()),
        cache: Set(cache),
        ..Default::default()
    };
    // While continuity does not hold, `trusted_at` stays as it is, since it may be the only sign of
    // that. Otherwise it grows with every heartbeat, even if the clock went back.
    let trusted_at = if_else(
        excluded(Column::TrustedAt).eq(never()),
        col(Column::TrustedAt),
        greatest(col(Column::TrustedAt).add(1), excluded(Column::TrustedAt)),
    );
    let mut update = OnConflict::column(Column::Id);
    update
        .update_columns([Column::Cache, Column::SeenAt, Column::VouchesFor])
        .value(Column::TrustedAt, trusted_at);
    Insert::one(pod)
        .set(Column::SeenAt, now())
        .set(
            Column::TrustedAt,
            if_else(continuity::holds(ctx), now(), never()),
        )
        .set(Column::VouchesFor, continuity::vouched_lineage(ctx))
        .on_conflict(&update)
        .into()
}

/// Whether a live pod has another Redis than `cache`. Having none never counts as the same.
fn another_pod_lacks(own: PodId, cache: Option<CacheId>) -> Expr {
    let has_same = coalesce([col(Column::Cache).eq(Expr::val(cache)), literal(false)]);
    exists(Entity, is_other_live_pod(own).and(has_same.not()))
}

/// Records how many sockets this pod holds, and returns how many all the live pods do.
pub async fn record_sockets(db: &Conn, own: PodId, held: i64) -> Result<i64> {
    let sum = coalesce([Func::sum(col(Column::Sockets)).into(), literal(0)]);
    let mut held_by_others = Query::select();
    held_by_others
        .expr(sum.cast_as("BIGINT"))
        .from(Entity)
        .and_where(is_other_live_pod(own));
    let record = Entity::update_many()
        .col_expr(Column::Sockets, Expr::val(held))
        .filter(Column::Id.eq(own));
    let held_by_others = Write::from(record).returning([held_by_others.into()]);
    let held_by_others: i64 = db
        .fetch_one("count the sockets", held_by_others.read_tuple())
        .await?;
    Ok(held + held_by_others)
}

/// By region.
pub async fn live(db: &Conn) -> Result<Vec<LivePod>> {
    let pods = Entity::find()
        .filter(is_live())
        .order_by_asc(Column::Region);
    db.fetch_all("read the live pods", pods.read_partial())
        .await
}

pub(super) async fn delete(db: &Conn, id: PodId) -> Result<()> {
    let delete = Entity::delete_many().filter(Column::Id.eq(id));
    db.execute("remove this pod's row", delete).await?;
    Ok(())
}

pub fn prune() -> Write {
    let trusted_at = coalesce([col(Column::TrustedAt), never()]);
    let last_sign = greatest(col(Column::SeenAt), trusted_at);
    Entity::delete_many()
        .filter(last_sign.lt(ago(KEPT_FOR)))
        .into()
}

fn is_live() -> Expr {
    col(Column::SeenAt).gt(ago(GONE_AFTER))
}

fn is_other_live_pod(own: PodId) -> Expr {
    Column::Id.ne(own).and(is_live())
}

/// The `trusted_at` of a pod for which continuity has never held.
fn never() -> Expr {
    literal(Time::UNIX_EPOCH)
}
