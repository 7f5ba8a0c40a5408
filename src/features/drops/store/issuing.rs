//! The statements that give out coupons: one read and one commit for each batch of claimants.

use sea_orm::{DbBackend, Statement, sea_query::ExprTrait};
use serde::Deserialize;

use super::{closes_after, is_unchanged, new_revision};
use crate::{
    clock::Time,
    db::{List, prelude::*},
    error::Result,
    features::drops::{
        entities::{claim, coupon_drop},
        model::{CouponDrop, DropId},
    },
    workspace::{Ctx, pods::continuity},
};

/// A drop's coupons at one instant, so a claimant who holds none here is not among the `issued`.
///
/// The lists come as JSON within one row, which costs far less than a row for each item.
#[derive(FromQueryResult)]
pub struct Snapshot {
    pub issued: i64,
    pub now: Time,
    /// The coupons of the claimants who were asked about.
    pub held: Json<Vec<HeldCoupon>>,
    /// In the order of giving out.
    pub next_codes: Json<Vec<String>>,
}

#[derive(Deserialize)]
pub struct HeldCoupon {
    pub claimant: String,
    pub place: i64,
    pub code: String,
}

/// Reads what `claimants` hold, and up to `codes_wanted` codes that are still to be won. `None` if
/// the drop has another revision by now.
pub async fn snapshot(
    db: &Conn,
    drop: &CouponDrop,
    claimants: &[&str],
    codes_wanted: usize,
) -> Result<Option<Snapshot>> {
    let request = SnapshotRequest {
        id: drop.id,
        revision: drop.revision,
        issued: drop.issued,
        claimants,
        codes_wanted,
    };
    let statement = request.into_statement(db.engine());
    db.fetch_optional("read who holds a coupon", statement.read_as())
        .await
}

/// Each raw statement with sample values, for the test that prepares them on every engine.
pub fn raw_statements(engine: DbBackend) -> Vec<Statement> {
    let sample = SnapshotRequest {
        id: DropId::random(),
        revision: 1,
        issued: 0,
        claimants: &["customer"],
        codes_wanted: 1,
    };
    vec![sample.into_statement(engine)]
}

struct SnapshotRequest<'a> {
    id: DropId,
    revision: i64,
    /// As last seen.
    issued: i64,
    claimants: &'a [&'a str],
    codes_wanted: usize,
}

/// The `LIMIT` keeps it one index lookup for each claimant, where a join might scan the claims.
const POSTGRES_SNAPSHOT: &str = "
    SELECT issued, (SELECT now FROM clock) AS now,
        (SELECT CAST(coalesce(json_agg(held), '[]') AS TEXT)
         FROM json_array_elements_text(CAST($3 AS JSON)) AS asked (name),
             LATERAL (SELECT claimant, slot - $4 AS place,
                          (SELECT code FROM codes WHERE codes.slot = claims.slot) AS code
                      FROM claims WHERE claimant = asked.name AND drop_id = $1 LIMIT 1) AS held
        ) AS held,
        (SELECT CAST(coalesce(json_agg(code ORDER BY slot), '[]') AS TEXT) FROM codes
         WHERE slot >= $4 + issued AND slot < $4 + least(issued + $5, quantity)
        ) AS next_codes
    FROM drops WHERE id = $1 AND revision = $2";

/// `CROSS JOIN` makes SQLite start from the claimants, and look each one up.
const SQLITE_SNAPSHOT: &str = "
    SELECT issued, (SELECT now FROM clock) AS now,
        (SELECT json_group_array(json_object('claimant', claimant, 'place', slot - ?4,
             'code', (SELECT code FROM codes WHERE codes.slot = claims.slot)))
         FROM json_each(?3) AS asked CROSS JOIN claims ON claimant = asked.value AND drop_id = ?1
        ) AS held,
        (SELECT json_group_array(code ORDER BY slot) FROM codes
         WHERE slot >= ?4 + issued AND slot < ?4 + min(issued + ?5, quantity)
        ) AS next_codes
    FROM drops WHERE id = ?1 AND revision = ?2";

impl SnapshotRequest<'_> {
    fn into_statement(self, engine: DbBackend) -> Statement {
        let sql = match engine {
            DbBackend::Postgres => planned_for_size(POSTGRES_SNAPSHOT, self.issued),
            _ => SQLITE_SNAPSHOT.to_owned(),
        };
        let values = [
            self.id.into(),
            self.revision.into(),
            Json(self.claimants).into(),
            self.id.slot(0).into(),
            (self.codes_wanted as i64).into(),
        ];
        Statement::from_sql_and_values(engine, sql, values)
    }
}

/// A planner hint: has PostgreSQL plan `sql` again each time that the claims have grown fourfold.
///
/// It keeps one plan for each statement's text. A plan made for a nearly empty table scans the
/// whole table, and a rush fills the table long before new statistics would replace that plan.
fn planned_for_size(sql: &str, claims: i64) -> String {
    let size_class = Ord::max(claims, 1).ilog(4);
    format!("/* size class {size_class} */{sql}")
}

/// Adds `winners` to the drop's count. The rest of a batch is committed only if this changes the
/// row, so every guard is here:
///
/// - the drop is as it was read, so the codes that were read are still the next ones;
/// - it has not closed meanwhile;
/// - the database is not waiting to be recovered from a failover;
/// - no winner has been erased since the opening.
pub fn count_winners(ctx: &Ctx, drop: &CouponDrop, winners: &[&str]) -> Write {
    let issued = drop.issued + winners.len() as i64;
    coupon_drop::Entity::update_many()
        .col_expr(coupon_drop::Column::Issued, issued.into())
        .col_expr(coupon_drop::Column::TouchedAt, now())
        .filter(is_unchanged(drop))
        .filter(closes_after(now()))
        .filter(continuity::holds(ctx))
        .filter(is_any_erased(&ctx.db, drop, winners).not())
        .into()
}

/// Gives `winners` the drop's next places, in order.
pub fn insert_claims(db: &Conn, drop: &CouponDrop, winners: &[&str]) -> Write {
    let first_slot = drop.id.slot(drop.issued);
    Insert::<claim::Entity>::from_select(db.list(winners))
        .set(claim::Column::Slot, List::index().add(first_slot))
        .set(claim::Column::DropId, drop.id)
        .set(claim::Column::Claimant, List::text())
        .set(claim::Column::WonAt, now())
        .into()
}

/// Moves the revision if one of `claimants` has been erased, so that every pod reads again who is
/// barred. Tells whether it did.
pub async fn revise_if_any_erased(
    db: &Conn,
    drop: &CouponDrop,
    claimants: &[&str],
) -> Result<bool> {
    let revise = new_revision()
        .filter(coupon_drop::Column::Id.eq(drop.id))
        .filter(is_any_erased(db, drop, claimants));
    Ok(db.execute("bar an erased claimant", revise).await? > 0)
}

fn is_any_erased(db: &Conn, drop: &CouponDrop, claimants: &[&str]) -> Expr {
    // An API customer whose id happens to be that of an erased person is someone else.
    if drop.channel.is_none() {
        return literal(false);
    }
    let mut erased = db.list(claimants);
    erased
        .expr(literal(1))
        .and_where(db.not_erased_since(List::text(), drop.opens_at).not());
    Expr::exists(erased)
}
